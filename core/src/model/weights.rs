//! Where each weight lies in the tables. Whatever reads or writes weights goes through here.

use super::format::{Contents, Head, TermBranch};
use super::i32s;

/// One of the network's three branches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Branch {
    /// Words and pairs of words.
    Words,
    /// Character n-grams.
    Characters,
    /// Structural counts.
    Structure,
}

impl Branch {
    /// In the order of the gates and of the head's weights.
    pub const ALL: [Self; 3] = [Self::Words, Self::Characters, Self::Structure];
}

/// What one term or count adds to its branch's outputs, for each unit of its value.
#[derive(Clone, Copy, Debug)]
pub struct Row<'a> {
    /// What an entry of 1 stands for, in units of 2^-32. Below 2^40.
    pub step: u64,
    /// An `i8` for each output.
    pub entries: &'a [u8],
}

/// How one output of a branch enters the head, in units of 2^-[`shift`](Head::shift).
#[derive(Clone, Copy, Debug)]
pub struct HeadWeights {
    /// Its weight in each gate's logit.
    pub gates: [i16; 3],
    /// Its weight in its branch's own logit.
    pub output: i16,
}

impl HeadWeights {
    /// Its size in the table.
    pub const BYTES: usize = 8;

    /// Those of one branch, in the head's table of a model that is `width` wide.
    #[inline(always)]
    pub(crate) fn of(table: &[u8], branch: Branch, width: usize) -> &[[u8; Self::BYTES]] {
        entries(table, branch as usize, Self::BYTES * width).unwrap_or_default().as_chunks().0
    }

    #[inline(always)]
    pub(crate) fn from_bytes(&[a0, a1, b0, b1, c0, c1, d0, d1]: &[u8; Self::BYTES]) -> Self {
        let read = |low, high| i16::from_le_bytes([low, high]);
        Self { gates: [read(a0, a1), read(b0, b1), read(c0, c1)], output: read(d0, d1) }
    }

    /// As the table holds it.
    pub fn bytes(self) -> impl Iterator<Item = u8> {
        self.gates.into_iter().chain([self.output]).flat_map(i16::to_le_bytes)
    }
}

/// The single numbers of a [`Head`], in units of 2^-16.
#[derive(Clone, Copy, Debug, Default)]
pub struct Scalars {
    /// Added to each gate's logit.
    pub gate_biases: [i32; 3],
    /// Added to the gated sum of the branches' logits.
    pub output_bias: i32,
    /// The calibrated logit is `slope * logit + offset`.
    pub slope: i32,
    /// See `slope`.
    pub offset: i32,
    /// The lowest calibrated logit that is flagged.
    pub threshold: i32,
}

impl Scalars {
    /// Its size in the table.
    pub const BYTES: usize = 4 * 7;

    #[inline(always)]
    pub(crate) fn read(table: &[u8]) -> Self {
        let at = |index| i32_at(table, index);
        Self {
            gate_biases: [at(0), at(1), at(2)],
            output_bias: at(3),
            slope: at(4),
            offset: at(5),
            threshold: at(6),
        }
    }

    /// As the table holds it.
    pub fn bytes(self) -> impl Iterator<Item = u8> {
        let rest = [self.output_bias, self.slope, self.offset, self.threshold];
        self.gate_biases.into_iter().chain(rest).flat_map(i32::to_le_bytes)
    }
}

impl Head<'_> {
    /// Reads its single numbers.
    pub fn scalars(&self) -> Scalars {
        Scalars::read(self.scalars)
    }
}

/// Entry `index` of a table of `i32`.
#[cfg_attr(feature = "std", inline(always))]
#[cfg_attr(not(feature = "std"), inline(never))]
pub(crate) fn i32_at(table: &[u8], index: usize) -> i32 {
    table.as_chunks().0.get(index).map_or(0, |&bytes| i32::from_le_bytes(bytes))
}

/// Row `at` of a projection that is `width` wide.
#[inline(always)]
pub(crate) fn entries(rows: &[u8], at: usize, width: usize) -> Option<&[u8]> {
    rows.get(at.wrapping_mul(width)..)?.get(..width)
}

impl<'a> Contents<'a> {
    /// The number of outputs of each branch.
    #[inline(always)]
    pub fn width(&self) -> usize {
        self.structure.bias.len() / 4
    }

    /// A branch's vocabulary, if it has one.
    #[inline(always)]
    pub fn terms(&self, branch: Branch) -> Option<&TermBranch<'a>> {
        match branch {
            Branch::Words => Some(&self.words),
            Branch::Characters => Some(&self.characters),
            Branch::Structure => None,
        }
    }

    /// The row of a branch's term or count, if it has so many.
    #[inline(always)]
    pub fn row(&self, branch: Branch, at: usize) -> Option<Row<'a>> {
        let (step, rows) = match self.terms(branch) {
            Some(terms) => (u64::from(*terms.gains.get(at)?) * u64::from(terms.scale), terms.rows),
            None => {
                let gain = self.structure.gains.as_chunks().0.get(at)?;
                (u32::from_le_bytes(*gain).into(), self.structure.rows)
            }
        };
        Some(Row { step, entries: entries(rows, at, self.width())? })
    }

    /// What is added to each of a branch's outputs, in units of 2^-16.
    #[inline(always)]
    pub fn biases(&self, branch: Branch) -> impl Iterator<Item = i32> + use<'a> {
        i32s(self.terms(branch).map_or(self.structure.bias, |terms| terms.bias))
    }

    /// How each of a branch's outputs enters the head.
    #[inline(always)]
    pub fn head_weights(&self, branch: Branch) -> impl Iterator<Item = HeadWeights> + use<'a> {
        HeadWeights::of(self.head.weights, branch, self.width()).iter().map(HeadWeights::from_bytes)
    }
}
