//! From counts to a score: TF-IDF, the three projections, the gate and the output, in integers.

use crate::fixed::{divide, ln, rescale, softmax, square_root};
use crate::model::tables::{Start, Tables, Terms};
use crate::model::weights::{entries, i32_at};
use crate::model::{Branch, HeadWeights, Scalars};
use crate::{Count, Fraction, Logit, Model, TERMS, Tally, TermCounts, WIDTH};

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

/// Structural weights that add up to no more keep the sums of their rows below 2^31.
const WEIGHTS_LIMIT: u64 = (1 << 24) - 1;

/// What the branches have added to the three gates' logits, and each branch's own logit.
#[derive(Clone, Copy, Debug, Default)]
struct Fusion {
    /// Each product is below 2^43, so 96 of them fit.
    gating: [i64; 3],
    outputs: [i64; 3],
}

impl Model<'_> {
    /// Scores a function from its counts.
    #[inline]
    pub fn judge(&self, terms: &TermCounts, tally: &Tally) -> Score {
        let mut fusion = Fusion::default();
        let tables = &self.tables;
        // A host has room for a copy of the loops for each width, which fill its vectors. A device
        // saves stack on a small model.
        match tables.width {
            4 => tables.add_branches::<4>(terms, tally, &mut fusion),
            #[cfg(feature = "std")]
            8 => tables.add_branches::<8>(terms, tally, &mut fusion),
            #[cfg(feature = "std")]
            16 => tables.add_branches::<16>(terms, tally, &mut fusion),
            _ => tables.add_branches::<WIDTH>(terms, tally, &mut fusion),
        }
        tables.fuse(&fusion)
    }
}

// A host inlines each step into vector code. A device keeps them apart, so that its stack holds
// one at a time. Each `sums` has an entry for each of a branch's outputs.
impl Tables<'_> {
    #[inline(never)]
    fn add_branches<const ROOM: usize>(
        &self,
        terms: &TermCounts,
        tally: &Tally,
        fusion: &mut Fusion,
    ) {
        crate::vectorised(
            #[inline(always)]
            || {
                for &branch in &Branch::ALL {
                    let mut sums = [0; ROOM];
                    let width = if cfg!(feature = "std") { ROOM } else { self.width.into() };
                    let Some(sums) = sums.get_mut(..width) else { return };
                    if let Some((vocabulary, counts)) =
                        self.terms(branch).zip(terms.get(branch as usize))
                    {
                        let squares = self.project_terms(vocabulary, counts, sums);
                        self.scale(sums, normaliser(squares, vocabulary.scale), vocabulary.bias);
                    } else {
                        self.project_structure(tally, sums);
                        self.scale(sums, 1 << 22, self.count_bias);
                    }
                    self.add_branch(branch, sums, fusion);
                }
            },
        );
    }

    /// Multiplies the sums by `factor`, which is in units of 2^-24, and adds their biases.
    #[cfg_attr(feature = "std", inline(always))]
    #[cfg_attr(not(feature = "std"), inline(never))]
    fn scale(&self, sums: &mut [i32], factor: i64, biases: Start) {
        let biases = self.at(biases).as_chunks().0.get(..sums.len());
        for (sum, &bias) in sums.iter_mut().zip(biases.unwrap_or_default()) {
            *sum = rescale(i64::from(*sum) * factor, 24, i32::from_le_bytes(bias));
        }
    }

    /// Passes a branch's outputs, in units of 2^-16, through the gate's and the output's weights.
    #[cfg_attr(feature = "std", inline(always))]
    #[cfg_attr(not(feature = "std"), inline(never))]
    fn add_branch(&self, branch: Branch, values: &[i32], fusion: &mut Fusion) {
        let Some(output) = fusion.outputs.get_mut(branch as usize) else { return };
        let floor = if self.rectified { 0 } else { i32::MIN };
        let weights = HeadWeights::of(self.at(self.head_weights), branch, values.len());
        for (&value, weights) in values.iter().zip(weights) {
            // In units of 2^-12.
            let value = ((value.max(floor) >> 3) + 1) >> 1;
            if cfg!(feature = "std") || value != 0 {
                let weights = HeadWeights::from_bytes(weights);
                let [first, second, third] = &mut fusion.gating;
                add_product(first, value, weights.gates[0]);
                add_product(second, value, weights.gates[1]);
                add_product(third, value, weights.gates[2]);
                add_product(output, value, weights.output);
            }
        }
    }

    /// The softmax gate, the output and the calibration.
    #[inline(never)]
    fn fuse(&self, fusion: &Fusion) -> Score {
        let head = || Scalars::read(self.at(self.scalars));
        let shift = self.shift.wrapping_sub(4);
        let mut logits = head().gate_biases;
        for (logit, &sum) in logits.iter_mut().zip(&fusion.gating) {
            *logit = rescale(sum, shift, *logit);
        }
        let gates = softmax(&logits);
        let mut fused = 0;
        for (gate, &sum) in gates.iter().zip(&fusion.outputs) {
            fused += i64::from(gate.0) * i64::from(rescale(sum, shift, 0));
        }
        let raw = rescale(fused, 16, head().output_bias);
        let logit = Logit(rescale(i64::from(raw) * i64::from(head().slope), 16, head().offset));
        let flagged = logit.0 >= head().threshold;
        Score { logit, probability: logit.probability(), flagged, gates }
    }

    /// Below 2^16 either way: `1 + ln(65535)` is 12.1, in units of 2^-12.
    #[inline]
    fn frequency(&self, count: u16) -> u32 {
        if self.logarithmic { (1 << 12) + ln(count.into()) } else { count.into() }
    }

    /// Returns the sum of the squares of the TF-IDF values.
    #[cfg_attr(feature = "std", inline(always))]
    #[cfg_attr(not(feature = "std"), inline(never))]
    fn project_terms(
        &self,
        vocabulary: &Terms<'_>,
        counts: &[u16; TERMS],
        sums: &mut [i32],
    ) -> u64 {
        // The L2 norm cancels any common factor, so values are scaled to below 2^15.
        // Logarithms span so little that their worst case costs only three bits.
        let most = if self.logarithmic {
            49_600
        } else {
            counts.iter().fold(0, |most, &count| most.max(count))
        };
        let highest = u32::from(most) * u32::from(vocabulary.highest_idf);
        let shift = 17u32.saturating_sub(highest.leading_zeros());
        let idf = self.at(vocabulary.idf).as_chunks().0;
        let gains = self.at(vocabulary.gains).get(..vocabulary.len.into()).unwrap_or_default();
        let rows = self.at(vocabulary.rows);
        let mut squares = 0u64;
        for_each_nonzero(
            counts,
            #[inline(always)]
            |term, count| {
                let (Some(&idf), Some(&gain), Some(row)) =
                    (idf.get(term), gains.get(term), entries(rows, term, sums.len()))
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
        squares
    }

    /// The sums are in units of 2^-18.
    #[cfg_attr(feature = "std", inline(always))]
    #[cfg_attr(not(feature = "std"), inline(never))]
    fn project_structure(&self, tally: &Tally, sums: &mut [i32]) {
        let ids = self.at(self.counts).get(..self.count_len.into()).unwrap_or_default();
        for (at, &id) in ids.iter().enumerate() {
            let value = tally.of_id(id);
            if value != 0
                && let Some(row) = entries(self.at(self.count_rows), at, sums.len())
            {
                let gain = u64::from(i32_at(self.at(self.count_gains), at) as u32);
                let doubled = match self.logarithmic {
                    true => (u64::from(ln(value.saturating_add(1))) * gain) >> 25,
                    false => (u64::from(value) * gain) >> 13,
                };
                let mut weight = (doubled + 1) >> 1;
                // Few weights are large enough to need the division.
                if weight > WEIGHTS_LIMIT / Count::ALL.len() as u64 {
                    weight = weight.min(divide(WEIGHTS_LIMIT, self.count_len.into()));
                }
                add_row(sums, row, weight as i32);
            }
        }
    }
}

/// A branch's scale over the L2 norm of its values.
///
/// `squares` is below 2^39. A sum is at most 2^12 times the norm (Cauchy-Schwarz, with room for
/// rounding), and this factor at most 2^48 over the norm, so their product fits.
#[cfg_attr(feature = "std", inline(always))]
#[cfg_attr(not(feature = "std"), inline(never))]
fn normaliser(squares: u64, scale: u32) -> i64 {
    divide(u64::from(scale) << 24, square_root(squares << 16)) as i64
}

#[cfg(feature = "std")]
#[inline(always)]
fn add_row(sums: &mut [i32], row: &[u8], weight: i32) {
    // Read first: once inlined, the compiler must fear that the sums overlap the row, and stays scalar.
    let mut products = [0; WIDTH];
    products.iter_mut().zip(row).for_each(|(to, &entry)| *to = weight * i32::from(entry as i8));
    sums.iter_mut().zip(products).for_each(|(sum, product)| *sum += product);
}

/// Unrolled by hand, because a build that is optimised for size would not do it.
#[cfg(not(feature = "std"))]
#[inline(never)]
fn add_row(sums: &mut [i32], row: &[u8], weight: i32) {
    for (sums, row) in sums.as_chunks_mut::<4>().0.iter_mut().zip(row.as_chunks::<4>().0) {
        sums[0] += weight * i32::from(row[0] as i8);
        sums[1] += weight * i32::from(row[1] as i8);
        sums[2] += weight * i32::from(row[2] as i8);
        sums[3] += weight * i32::from(row[3] as i8);
    }
}

#[cfg_attr(feature = "std", inline(always))]
#[cfg_attr(not(feature = "std"), inline(never))]
fn add_product(sum: &mut i64, value: i32, weight: i16) {
    let weight = i32::from(weight);
    *sum += if cfg!(feature = "std") {
        i64::from(value) * i64::from(weight)
    } else {
        // A device has no 64-bit multiplier.
        (i64::from((value >> 16) * weight) << 16) + i64::from((value & 0xffff) * weight)
    };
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
