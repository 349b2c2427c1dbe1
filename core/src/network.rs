//! From counts to a score: TF-IDF, the three projections, the gate and the output, in integers.

use crate::fixed::{divide, ln, rescale, softmax, square_root};
use crate::model::format::TermBranch;
use crate::model::weights::entries;
use crate::model::{Branch, i32s};
use crate::{Fraction, Logit, Model, TERMS, Tally, TermCounts, WIDTH};

/// What a model makes of one function.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Score {
    /// Calibrated log odds that the function is vulnerable. Rank by this.
    pub logit: Logit,
    /// The same as a probability.
    pub probability: Fraction,
    /// Whether the logit reaches the model's threshold.
    pub flagged: bool,
    /// The weights of the word, character and structural branches. They add up to one.
    pub gates: [Fraction; 3],
}

/// How many of a branch's outputs are worked out together. A device has no stack for more, and
/// takes a wider model in two passes.
const LANES: usize = if cfg!(feature = "std") { WIDTH } else { 16 };

/// Outputs of one branch, in units of 2^-16.
type Projection = [i32; LANES];

/// The outputs that one pass works out: from `first` on, of a projection that is `width` wide.
#[derive(Clone, Copy)]
struct Pass {
    width: usize,
    first: usize,
}

impl Pass {
    /// Its part of a row, and whatever the row has after that.
    #[inline(always)]
    fn row(self, rows: &[u8], at: usize) -> Option<&[u8]> {
        entries(rows, at, self.width)?.get(self.first..)
    }

    #[inline(always)]
    fn biases(self, table: &[u8]) -> impl Iterator<Item = i32> {
        i32s(table.get(4 * self.first..).unwrap_or_default())
    }
}

/// What the branches have added to the three gates' logits, and each branch's own logit.
#[derive(Clone, Copy, Debug, Default)]
struct Fusion {
    /// Each product is below 2^43, so 96 of them fit.
    gating: [i64; 3],
    outputs: [i64; 3],
}

impl Model<'_> {
    /// Scores a function from its counts. One branch at a time keeps a device's stack small.
    #[inline]
    pub fn judge(&self, terms: &TermCounts, tally: &Tally) -> Score {
        let mut fusion = Fusion::default();
        self.add_branches(terms, tally, &mut fusion);
        self.fuse(&fusion)
    }

    #[inline(never)]
    fn add_branches(&self, terms: &TermCounts, tally: &Tally, fusion: &mut Fusion) {
        let width = self.contents.width();
        crate::vectorised(
            #[inline(always)]
            || match width {
                // A host has room for a copy of the loops for each width, which fill its vectors.
                #[cfg(feature = "std")]
                WIDTH => self.add_branches_of(WIDTH, terms, tally, fusion),
                #[cfg(feature = "std")]
                16 => self.add_branches_of(16, terms, tally, fusion),
                #[cfg(feature = "std")]
                8 => self.add_branches_of(8, terms, tally, fusion),
                #[cfg(feature = "std")]
                4 => self.add_branches_of(4, terms, tally, fusion),
                _ => self.add_branches_of(width, terms, tally, fusion),
            },
        );
    }

    #[inline(always)]
    fn add_branches_of(
        &self,
        width: usize,
        terms: &TermCounts,
        tally: &Tally,
        fusion: &mut Fusion,
    ) {
        for branch in Branch::ALL {
            let mut pass = Pass { width, first: 0 };
            while pass.first < width {
                let mut sums = [0; LANES];
                let at = branch as usize;
                match (self.contents.terms(branch), terms.get(at), self.highest_idf.get(at)) {
                    (Some(tables), Some(counts), Some(&highest_idf)) => {
                        self.project_terms(tables, pass, highest_idf, counts, &mut sums);
                    }
                    _ => self.project_structure(pass, tally, &mut sums),
                }
                self.add_branch(branch, pass.first, &sums, fusion);
                pass.first += LANES;
            }
        }
    }

    /// Passes a branch's outputs, from `first` on, through the gate's and the output's weights.
    #[cfg_attr(feature = "std", inline(always))]
    #[cfg_attr(not(feature = "std"), inline(never))]
    fn add_branch(&self, branch: Branch, first: usize, values: &Projection, fusion: &mut Fusion) {
        let Some(output) = fusion.outputs.get_mut(branch as usize) else { return };
        let floor = if self.contents.rectified { 0 } else { i32::MIN };
        for (&value, weights) in values.iter().zip(self.contents.head_weights_from(branch, first)) {
            // In units of 2^-12, so that it usually fits 16 bits.
            let value = ((value.max(floor) >> 3) + 1) >> 1;
            if cfg!(feature = "std") || value != 0 {
                for (sum, weight) in fusion.gating.iter_mut().zip(weights.gates) {
                    *sum += wide_product(value, weight);
                }
                *output += wide_product(value, weights.output);
            }
        }
    }

    /// The softmax gate, the output and the calibration.
    #[inline(never)]
    fn fuse(&self, fusion: &Fusion) -> Score {
        let head = self.contents.head.scalars();
        let shift = self.contents.head.shift.wrapping_sub(4);
        let mut logits = [0; 3];
        for ((logit, &sum), bias) in logits.iter_mut().zip(&fusion.gating).zip(head.gate_biases) {
            *logit = rescale(sum, shift, bias);
        }
        let gates = softmax(logits);
        let mut fused = 0;
        for (gate, &sum) in gates.iter().zip(&fusion.outputs) {
            fused += i64::from(gate.0) * i64::from(rescale(sum, shift, 0));
        }
        let raw = rescale(fused, 16, head.output_bias);
        let logit = Logit(rescale(i64::from(raw) * i64::from(head.slope), 16, head.offset));
        Score { logit, probability: logit.probability(), flagged: logit.0 >= head.threshold, gates }
    }

    /// Below 2^16 either way: `1 + ln(65535)` is 12.1, in units of 2^-12.
    #[inline]
    fn frequency(&self, count: u16) -> u32 {
        if self.contents.logarithmic { (1 << 12) + ln(count.into()) } else { count.into() }
    }

    #[cfg_attr(feature = "std", inline(always))]
    #[cfg_attr(not(feature = "std"), inline(never))]
    fn project_terms(
        &self,
        branch: &TermBranch<'_>,
        pass: Pass,
        highest_idf: u16,
        counts: &[u16; TERMS],
        sums: &mut Projection,
    ) {
        // The L2 norm cancels any common factor, so values are scaled to below 2^15.
        // Logarithms span so little that their worst case costs only three bits.
        let most = if self.contents.logarithmic {
            49_600
        } else {
            counts.iter().fold(0, |most, &count| most.max(count))
        };
        let highest = u32::from(most) * u32::from(highest_idf);
        let shift = 17u32.saturating_sub(highest.leading_zeros());
        let idf = branch.idf.as_chunks().0;
        let mut squares = 0u64;
        for_each_nonzero(
            counts,
            #[inline(always)]
            |term, count| {
                let (Some(&idf), Some(&gain), Some(row)) =
                    (idf.get(term), branch.gains.get(term), pass.row(branch.rows, term))
                else {
                    return;
                };
                let value = (self.frequency(count) * u32::from(u16::from_le_bytes(idf))) >> shift;
                squares += u64::from(value * value);
                // 400 rows of at most 2^15 * 2^7 stay below 2^31.
                let weight = ((value * u32::from(gain) + 128) >> 8) as i16;
                add_row(sums, row, weight.into());
            },
        );
        // `squares` is below 2^39. A sum is at most 2^12 times the norm (Cauchy-Schwarz, with room
        // for rounding), and the factor at most 2^48 over the norm, so their product fits.
        let norm = square_root(squares << 16);
        let factor = divide(u64::from(branch.scale) << 24, norm) as i64;
        for (sum, bias) in sums.iter_mut().zip(pass.biases(branch.bias)) {
            *sum = rescale(i64::from(*sum) * factor, 24, bias);
        }
    }

    #[cfg_attr(feature = "std", inline(always))]
    #[cfg_attr(not(feature = "std"), inline(never))]
    fn project_structure(&self, pass: Pass, tally: &Tally, sums: &mut Projection) {
        let branch = &self.contents.structure;
        // Weights up to this keep the sums of all rows below 2^31.
        let limit = divide((1 << 24) - 1, branch.counts.len() as u32);
        for (at, (count, gain)) in self.counts().zip(i32s(branch.gains)).enumerate() {
            let value = tally.get(count);
            if value != 0
                && let Some(row) = pass.row(branch.rows, at)
            {
                // Either way the weight is in units of 2^-18.
                let (value, shift) = match self.contents.logarithmic {
                    true => (ln(value.saturating_add(1)), 26),
                    false => (value, 14),
                };
                let weight =
                    (((u64::from(value) * u64::from(gain as u32)) >> (shift - 1)) + 1) >> 1;
                add_row(sums, row, weight.min(limit) as i32);
            }
        }
        for (sum, bias) in sums.iter_mut().zip(pass.biases(branch.bias)) {
            *sum = (*sum >> 2).saturating_add(bias);
        }
    }
}

#[cfg(feature = "std")]
#[inline(always)]
fn add_row(sums: &mut Projection, row: &[u8], weight: i32) {
    // Read first: once inlined, the compiler must fear that the sums overlap the row, and stays scalar.
    let mut products = [0; WIDTH];
    products.iter_mut().zip(row).for_each(|(to, &entry)| *to = weight * i32::from(entry as i8));
    sums.iter_mut().zip(products).for_each(|(sum, product)| *sum += product);
}

/// Unrolled by hand, because a build that is optimised for size would not do it.
#[cfg(not(feature = "std"))]
#[inline(never)]
fn add_row(sums: &mut Projection, row: &[u8], weight: i32) {
    for (sums, row) in sums.as_chunks_mut::<4>().0.iter_mut().zip(row.as_chunks::<4>().0) {
        sums[0] += weight * i32::from(row[0] as i8);
        sums[1] += weight * i32::from(row[1] as i8);
        sums[2] += weight * i32::from(row[2] as i8);
        sums[3] += weight * i32::from(row[3] as i8);
    }
}

/// In 32 bits where that is exact, because a device has no 64-bit multiplier.
#[inline(always)]
fn wide_product(value: i32, weight: i16) -> i64 {
    match i16::try_from(value) {
        Ok(small) if !cfg!(feature = "std") => (i32::from(small) * i32::from(weight)).into(),
        _ => i64::from(value) * i64::from(weight),
    }
}

/// Most counts are zero.
#[inline(always)]
fn for_each_nonzero(counts: &[u16; TERMS], mut visit: impl FnMut(usize, u16)) {
    #[cfg(feature = "std")]
    {
        use crate::index::for_each_at_least;
        let (groups, rest) = counts.as_chunks::<64>();
        for (first, group) in (0..).step_by(64).zip(groups) {
            for_each_at_least(
                group,
                1,
                #[inline(always)]
                |at, count| visit(first + at, count),
            );
        }
        if let Some(last) = rest.first_chunk::<{ TERMS % 64 }>() {
            for_each_at_least(
                last,
                1,
                #[inline(always)]
                |at, count| visit(TERMS - last.len() + at, count),
            );
        }
    }
    #[cfg(not(feature = "std"))]
    {
        let mut rest = from_nonzero(counts);
        while let [count, tail @ ..] = rest {
            visit(TERMS - rest.len(), *count);
            rest = from_nonzero(tail);
        }
    }
}

/// Kept apart so that the loop over zeros has the registers to itself.
#[cfg(not(feature = "std"))]
#[inline(never)]
fn from_nonzero(mut counts: &[u16]) -> &[u16] {
    while let [0, 0, 0, 0, rest @ ..] = counts {
        counts = rest;
    }
    while let [0, rest @ ..] = counts {
        counts = rest;
    }
    counts
}
