//! From counts to a score: TF-IDF, the three projections, the gate and the output, in integers.

use crate::fixed::{ln, saturate, softmax};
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

/// The outputs of the word, character and structural branches, in units of 2^-16.
pub type Branches = [[i32; WIDTH]; 3];

impl Model<'_> {
    /// The first half of scoring: each branch's counts, weighted and projected.
    pub fn project(&self, terms: &TermCounts, tally: &Tally) -> Branches {
        let mut branches = [[0; WIDTH]; 3];
        let [words, characters, structure] = &mut branches;
        self.project_terms(&self.contents.words, self.highest_idf[0], &terms[0], words);
        self.project_terms(&self.contents.characters, self.highest_idf[1], &terms[1], characters);
        self.project_structure(tally, structure);
        branches
    }

    /// The second half: the gate, the output and the calibration.
    #[inline(never)]
    pub fn fuse(&self, branches: &Branches) -> Score {
        let head = &self.contents.head;
        let floor = if self.contents.rectified { 0 } else { i32::MIN };
        let weights = head.weights.as_chunks::<8>().0.as_chunks::<WIDTH>().0;
        // Each product is below 2^46, so 96 of them fit.
        let (mut gating, mut outputs) = ([0i64; 3], [0i64; 3]);
        for ((values, weights), output) in branches.iter().zip(weights).zip(&mut outputs) {
            for (&value, &[a, b, c, d, e, f, g, h]) in values.iter().zip(weights) {
                let value = value.max(floor);
                if cfg!(feature = "std") || value != 0 {
                    gating[0] += wide_product(value, [a, b]);
                    gating[1] += wide_product(value, [c, d]);
                    gating[2] += wide_product(value, [e, f]);
                    *output += wide_product(value, [g, h]);
                }
            }
        }
        let rescale = |sum: i64, bias: i32| saturate((sum >> (head.shift & 31)) + i64::from(bias));
        let ([a, b, c], [x, y, z, output_bias]) = (gating, head.bias);
        let gates = softmax([rescale(a, x), rescale(b, y), rescale(c, z)]);
        let shares = gates.iter().zip(outputs);
        let fused: i64 = shares.map(|(g, sum)| i64::from(g.0) * i64::from(rescale(sum, 0))).sum();
        let raw = saturate((fused >> 16) + i64::from(output_bias));
        let scaled = (i64::from(raw) * i64::from(head.slope)) >> 16;
        let logit = Logit(saturate(scaled + i64::from(head.offset)));
        Score { logit, probability: logit.probability(), flagged: logit >= self.threshold(), gates }
    }

    /// Below 2^16 either way: `1 + ln(65535)` is 12.1, in units of 2^-12.
    #[inline]
    fn frequency(&self, count: u16) -> u32 {
        if self.contents.logarithmic { (1 << 12) + ln(count.into()) } else { count.into() }
    }

    #[inline(never)]
    fn project_terms(
        &self,
        branch: &TermBranch<'_>,
        highest_idf: u16,
        counts: &[u16; TERMS],
        sums: &mut [i32; WIDTH],
    ) {
        // The L2 norm cancels any common factor, so values are scaled to just below 2^15.
        let most = counts.iter().fold(0, |most, &count| most.max(count));
        let highest = self.frequency(most) * u32::from(highest_idf);
        let shift = 17u32.saturating_sub(highest.leading_zeros());
        let (idf, rows) = (branch.idf.as_chunks().0, branch.rows.as_chunks().0);
        let mut squares = 0u64;
        for_each_nonzero(counts, |term, count| {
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
        });
        // `squares` is below 2^39. A sum is at most 2^12 times the norm (Cauchy-Schwarz, with room
        // for rounding), and the factor at most 2^48 over the norm, so their product fits.
        let norm = (squares << 16).isqrt();
        let factor = (u64::from(branch.scale) << 24).checked_div(norm).unwrap_or(0) as i64;
        for (sum, bias) in sums.iter_mut().zip(i32s(branch.bias)) {
            *sum = saturate(((i64::from(*sum) * factor) >> 24) + i64::from(bias));
        }
    }

    #[inline(never)]
    fn project_structure(&self, tally: &Tally, sums: &mut [i32; WIDTH]) {
        let branch = &self.contents.structure;
        // Weights up to this keep the sums of all rows below 2^31.
        let limit = (1u32 << 24).saturating_sub(1) / (branch.counts.len() as u32).max(1);
        let rows = i32s(branch.gains).zip(branch.rows.as_chunks().0);
        for (count, (gain, row)) in self.counts().zip(rows) {
            let value = tally.get(count);
            if value != 0 {
                // Either way the weight is in units of 2^-18.
                let (value, shift) = match self.contents.logarithmic {
                    true => (ln(value.saturating_add(1)), 26),
                    false => (value, 14),
                };
                let weight = (((u64::from(value) * u64::from(gain as u32)) >> (shift - 1)) + 1) / 2;
                add_row(sums, row, weight.min(limit.into()) as i32);
            }
        }
        for (sum, bias) in sums.iter_mut().zip(i32s(branch.bias)) {
            *sum = (*sum >> 2).saturating_add(bias);
        }
    }
}

#[inline(always)]
fn add_row(sums: &mut [i32; WIDTH], row: &[u8; WIDTH], weight: i32) {
    for (sum, &entry) in sums.iter_mut().zip(row) {
        *sum += weight * i32::from(entry as i8);
    }
}

/// The exact product, from two 32-bit ones where there is no 64-bit multiplier.
#[inline(always)]
fn wide_product(value: i32, weight: [u8; 2]) -> i64 {
    let weight = i32::from(i16::from_le_bytes(weight));
    if cfg!(feature = "std") {
        return i64::from(value) * i64::from(weight);
    }
    (i64::from((value >> 16) * weight) << 16) + i64::from((value & 0xffff) * weight)
}

/// Most counts are zero, in no pattern that a branch predictor could learn.
#[inline(always)]
fn for_each_nonzero(counts: &[u16; TERMS], mut visit: impl FnMut(usize, u16)) {
    #[cfg(feature = "std")]
    for (first, group) in (0..).step_by(64).zip(counts.chunks(64)) {
        let mut present = 0u64;
        for (at, eight) in (0..).step_by(8).zip(group.as_chunks::<8>().0) {
            let zeros = wide::i16x8::from_array(eight.map(|n| n as i16)).simd_eq(wide::i16x8::ZERO);
            present |= u64::from(!zeros.to_bitmask() & 0xff) << at;
        }
        while let Some(&count) = group.get(present.trailing_zeros() as usize) {
            visit(first + present.trailing_zeros() as usize, count);
            present &= present - 1;
        }
    }
    #[cfg(not(feature = "std"))]
    for (term, &count) in counts.iter().enumerate() {
        if count != 0 {
            visit(term, count);
        }
    }
}
