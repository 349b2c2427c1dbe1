//! The softmax gate: from what the branches say to one logit, and back.

use super::{Network, rows, vectors};

/// For each branch, its gate's logit before the bias, and its output. Also the loss's slopes in them.
#[derive(Clone, Copy, Default)]
pub(crate) struct Heads {
    pub gates: [f32; 3],
    pub outputs: [f32; 3],
}

/// The branches' outputs, weighed.
pub(crate) struct Mix {
    gates: [f32; 3],
    outputs: [f32; 3],
    bias: f32,
    pub logit: f32,
}

impl Network {
    /// The closure holds copies and has no branch, so that a loop over rows can be vectorised.
    /// `exp` must give 0 for negative infinity.
    #[inline(always)]
    pub(super) fn mixer(&self, exp: impl Fn(f32) -> f32) -> impl Fn(Heads) -> Mix {
        let scalars = vectors(&self.weights)[rows::SCALARS];
        let [x, y, z] =
            [0, 1, 2].map(|at| if self.branches[at] { scalars[at] } else { f32::NEG_INFINITY });
        let bias = scalars[3];
        #[inline(always)]
        move |Heads { gates: [a, b, c], outputs }| {
            let [a, b, c] = [a + x, b + y, c + z];
            let top = a.max(b).max(c);
            let [a, b, c] = [exp(a - top), exp(b - top), exp(c - top)];
            let sum = a + b + c;
            let gates = [a / sum, b / sum, c / sum];
            let fused = gates[0] * outputs[0] + gates[1] * outputs[1] + gates[2] * outputs[2];
            Mix { gates, outputs, bias, logit: fused + bias }
        }
    }
}

impl Mix {
    /// The loss's slopes in the heads, given its slope in the logit.
    #[inline(always)]
    pub(crate) fn slopes(&self, slope: f32) -> Heads {
        let (fused, mut slopes) = (self.logit - self.bias, Heads::default());
        for branch in 0..3 {
            slopes.outputs[branch] = slope * self.gates[branch];
            slopes.gates[branch] = slopes.outputs[branch] * (self.outputs[branch] - fused);
        }
        slopes
    }
}

/// The exponential to within a few units in the last place, in plain arithmetic that vectorises.
/// It is 0 below -87, and stops growing at 87.
#[inline(always)]
pub(super) fn vector_exp(x: f32) -> f32 {
    // Adding this rounds to a whole number, which is left in the lowest bits.
    const ROUND: f32 = 12_582_912.0;
    const LN_2: [f32; 2] = [0.693_359_4, -2.121_944_4e-4];
    let bounded = x.clamp(-87.0, 87.0);
    let shifted = bounded * std::f32::consts::LOG2_E + ROUND;
    let rest = bounded - (shifted - ROUND) * LN_2[0] - (shifted - ROUND) * LN_2[1];
    let mut series = 1.0 / 720.0;
    for factorial in [120.0, 24.0, 6.0, 2.0, 1.0, 1.0] {
        series = series * rest + 1.0 / factorial;
    }
    let power_of_two = f32::from_bits(shifted.to_bits().wrapping_add(127) << 23);
    if x < -87.0 { 0.0 } else { series * power_of_two }
}
