//! The softmax gate: from what the branches say to one logit, and back.

/// What the branches say, or the slopes of a loss in that.
#[derive(Clone, Copy, Default)]
pub struct Heads {
    /// Each branch's gate, as a logit.
    pub gates: [f32; 3],
    /// Each branch's own logit.
    pub outputs: [f32; 3],
}

/// The branches' outputs, weighed.
pub struct Mix {
    gates: [f32; 3],
    outputs: [f32; 3],
    bias: f32,
    /// Their weighted sum and the bias.
    pub logit: f32,
}

impl Mix {
    #[inline(always)]
    pub(super) fn new(Heads { gates, outputs }: Heads, bias: f32) -> Self {
        let top = gates[0].max(gates[1]).max(gates[2]);
        let powers = gates.map(|gate| libm::expf(gate - top));
        let sum = powers[0] + powers[1] + powers[2];
        let gates = powers.map(|power| power / sum);
        let fused = gates[0] * outputs[0] + gates[1] * outputs[1] + gates[2] * outputs[2];
        Self { gates, outputs, bias, logit: fused + bias }
    }

    /// A loss's slopes in the heads, given its slope in the logit.
    #[inline(always)]
    pub fn slopes(&self, slope: f32) -> Heads {
        let fused = self.logit - self.bias;
        let mut slopes = Heads::default();
        for branch in 0..3 {
            slopes.outputs[branch] = slope * self.gates[branch];
            slopes.gates[branch] = slopes.outputs[branch] * (self.outputs[branch] - fused);
        }
        slopes
    }
}
