//! From counts to a score: TF-IDF, the three projections, the gate and the output, in integers.

use crate::fixed::{divide, ln, rescale, softmax, square_root};
use crate::model::format::TermBranch;
use crate::model::i32s;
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

/// The output of one branch, in units of 2^-16.
pub type Projection = [i32; WIDTH];

/// What the branches have added to the three gates' logits, and each branch's own logit.
#[derive(Clone, Copy, Debug, Default)]
pub struct Fusion {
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
        let mut projection = [0; WIDTH];
        crate::vectorised(
            #[inline(always)]
            || {
                for branch in 0..3 {
                    self.project(branch, terms, tally, &mut projection);
                    self.add_branch(branch, &projection, fusion);
                }
            },
        );
    }

    /// Weighs and projects the counts of the word (0), character (1) or structural (2) branch.
    #[inline(always)]
    pub fn project(&self, branch: usize, terms: &TermCounts, tally: &Tally, out: &mut Projection) {
        *out = [0; WIDTH];
        let tables = if branch == 0 { &self.contents.words } else { &self.contents.characters };
        match (terms.get(branch), self.highest_idf.get(branch)) {
            (Some(counts), Some(&highest_idf)) => {
                self.project_terms(tables, highest_idf, counts, out)
            }
            _ => self.project_structure(tally, out),
        }
    }

    /// Passes one branch's projection through the gate's and the output's weights.
    #[cfg_attr(feature = "std", inline(always))]
    #[cfg_attr(not(feature = "std"), inline(never))]
    pub fn add_branch(&self, branch: usize, projection: &Projection, fusion: &mut Fusion) {
        let weights = self.contents.head.weights.as_chunks::<2>().0.as_chunks::<4>().0;
        let (Some(weights), Some(output)) =
            (weights.as_chunks::<WIDTH>().0.get(branch), fusion.outputs.get_mut(branch))
        else {
            return;
        };
        let floor = if self.contents.rectified { 0 } else { i32::MIN };
        let mut sums = [fusion.gating[0], fusion.gating[1], fusion.gating[2], *output];
        for (&value, weights) in projection.iter().zip(weights) {
            // In units of 2^-12, so that it usually fits 16 bits.
            let value = ((value.max(floor) >> 3) + 1) >> 1;
            if cfg!(feature = "std") || value != 0 {
                sums.iter_mut()
                    .zip(weights)
                    .for_each(|(sum, &weight)| *sum += wide_product(value, weight));
            }
        }
        [fusion.gating[0], fusion.gating[1], fusion.gating[2], *output] = sums;
    }

    /// The softmax gate, the output and the calibration.
    #[inline(never)]
    pub fn fuse(&self, fusion: &Fusion) -> Score {
        let (head, shift) =
            (self.contents.head.scalars(), self.contents.head.shift.wrapping_sub(4));
        let mut logits = [0; 3];
        for ((logit, &sum), bias) in logits.iter_mut().zip(&fusion.gating).zip(head.bias) {
            *logit = rescale(sum, shift, bias);
        }
        let (gates, mut fused) = (softmax(logits), 0);
        for (gate, &sum) in gates.iter().zip(&fusion.outputs) {
            fused += i64::from(gate.0) * i64::from(rescale(sum, shift, 0));
        }
        let raw = rescale(fused, 16, head.bias[3]);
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
        highest_idf: u16,
        counts: &[u16; TERMS],
        sums: &mut [i32; WIDTH],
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
        let (idf, rows) = (branch.idf.as_chunks().0, branch.rows.as_chunks().0);
        let mut squares = 0u64;
        for_each_nonzero(
            counts,
            #[cfg_attr(feature = "std", inline(always))]
            |term, count| {
                let (Some(&idf), Some(&gain), Some(row)) =
                    (idf.get(term), branch.gains.get(term), rows.get(term))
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
        for (sum, bias) in sums.iter_mut().zip(i32s(branch.bias)) {
            *sum = rescale(i64::from(*sum) * factor, 24, bias);
        }
    }

    #[cfg_attr(feature = "std", inline(always))]
    #[cfg_attr(not(feature = "std"), inline(never))]
    fn project_structure(&self, tally: &Tally, sums: &mut [i32; WIDTH]) {
        let branch = &self.contents.structure;
        // Weights up to this keep the sums of all rows below 2^31.
        let limit = divide((1 << 24) - 1, branch.counts.len() as u32);
        let rows = i32s(branch.gains).zip(branch.rows.as_chunks().0);
        for (count, (gain, row)) in self.counts().zip(rows) {
            let value = tally.get(count);
            if value != 0 {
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
        for (sum, bias) in sums.iter_mut().zip(i32s(branch.bias)) {
            *sum = (*sum >> 2).saturating_add(bias);
        }
    }
}

#[cfg(feature = "std")]
#[inline(always)]
fn add_row(sums: &mut Projection, row: &[u8; WIDTH], weight: i32) {
    // Read first: once inlined, the compiler must fear that the sums overlap the row, and stays scalar.
    let products = row.map(|entry| weight * i32::from(entry as i8));
    sums.iter_mut().zip(products).for_each(|(sum, product)| *sum += product);
}

/// Unrolled by hand, because a build that is optimised for size would not do it.
#[cfg(not(feature = "std"))]
#[inline(never)]
fn add_row(sums: &mut Projection, row: &[u8; WIDTH], weight: i32) {
    macro_rules! add {
        ($sums:ident, $row:ident, $($at:literal)*) => { $($sums[$at] += weight * i32::from($row[$at] as i8);)* };
    }
    for (sums, row) in sums.as_chunks_mut::<16>().0.iter_mut().zip(row.as_chunks::<16>().0) {
        add!(sums, row, 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
    }
}

/// In 32 bits where that is exact, because a device has no 64-bit multiplier.
#[inline(always)]
fn wide_product(value: i32, weight: [u8; 2]) -> i64 {
    let weight = i16::from_le_bytes(weight);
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
    for (at, four @ [a, b, c, d]) in counts.as_chunks().0.iter().enumerate() {
        if a | b | c | d != 0 {
            visit_four(4 * at, four, &mut visit);
        }
    }
}

/// Kept apart so that the loop over zeros has the registers to itself.
#[cfg(not(feature = "std"))]
#[inline(never)]
fn visit_four(first: usize, counts: &[u16; 4], visit: &mut impl FnMut(usize, u16)) {
    for (at, &count) in counts.iter().enumerate() {
        if count != 0 {
            visit(first + at, count);
        }
    }
}
