//! The gated fusion: its logit, and its slopes in the branches.

use super::gate::{Heads, Mix};
use super::input::Input;
use super::vector::{Vector, add_scaled, dot};
use vulngate_core::WIDTH;

/// All weights are rows of one matrix, so that an optimiser is one loop. These are its parts.
pub mod rows {
    use vulngate_core::{Count, TERMS};

    /// Three biases, one per branch.
    pub const BIAS: usize = 0;
    /// For each gate, a row per branch.
    pub const GATE: usize = 3;
    /// A row per branch. Unless they are concatenated, the branches share the first.
    pub const OUTPUT: usize = 12;
    /// The three gates' biases, and then the output's.
    pub const SCALARS: usize = 15;
    /// The column of the output's bias there.
    pub const OUTPUT_BIAS: usize = 3;
    /// Where each branch's projection starts. Those of the terms come last.
    pub const PROJECTION: [usize; 3] = [16 + Count::ALL.len(), 16 + Count::ALL.len() + TERMS, 16];
    /// The number of rows.
    pub const ALL: usize = PROJECTION[1] + TERMS;
}

/// A trained or training network.
#[derive(Clone)]
pub struct Network {
    /// As [`rows`] lays them out.
    pub weights: Vec<Vector>,
    /// How many outputs of each branch are in use. The weights of the others are zero, and stay so.
    pub width: usize,
    /// Whether each branch ends in a ReLU.
    pub rectified: bool,
    /// Whether the gate is trained. If not, its weights stay zero, and it averages.
    pub gated: bool,
    /// Whether each branch has output weights of its own.
    pub own_outputs: bool,
    /// Which branches take part.
    pub branches: [bool; 3],
}

/// What a backward pass needs from the forward one.
pub struct Pass {
    /// The branches' outputs.
    pub hidden: [Vector; 3],
    /// What the gate made of them.
    pub mix: Mix,
}

impl Network {
    /// The uncalibrated logit of one input.
    #[inline(always)]
    pub fn logit(&self, input: &Input) -> f32 {
        self.pass(input).mix.logit
    }

    /// The whole forward pass.
    #[inline(always)]
    pub fn pass(&self, input: &Input) -> Pass {
        self.forward(self.project_all(input))
    }

    /// Each branch's projection, before any ReLU.
    #[inline(always)]
    pub fn project_all(&self, Input(entries): &Input) -> [Vector; 3] {
        [self.project(0, &entries[0]), self.project(1, &entries[1]), self.project(2, &entries[2])]
    }

    /// One branch's.
    #[inline(always)]
    pub fn project(&self, branch: usize, entries: &[(u16, f32)]) -> Vector {
        if !self.branches[branch] {
            return [0.0; WIDTH];
        }
        let projection = &self.weights[rows::PROJECTION[branch]..];
        let mut sum = self.weights[rows::BIAS + branch];
        for &(at, value) in entries {
            add_scaled(&mut sum, value, &projection[usize::from(at)]);
        }
        sum
    }

    /// The row of a branch's output weights, and the factor on it. Concatenation is an average
    /// with the factor undone.
    #[inline(always)]
    pub fn output(&self, branch: usize) -> (usize, f32) {
        if self.own_outputs { (rows::OUTPUT + branch, 3.0) } else { (rows::OUTPUT, 1.0) }
    }

    /// From the projections to the logit.
    #[inline(always)]
    pub fn forward(&self, mut hidden: [Vector; 3]) -> Pass {
        if self.rectified {
            hidden.as_flattened_mut().iter_mut().for_each(|value| *value = value.max(0.0));
        }
        let weights = &self.weights[..=rows::SCALARS];
        let mut heads = Heads { gates: [f32::NEG_INFINITY; 3], outputs: [0.0; 3] };
        for branch in (0..3).filter(|&branch| self.branches[branch]) {
            let gate = &weights[rows::GATE + 3 * branch..][..3];
            heads.gates[branch] = dot(gate, &hidden) + weights[rows::SCALARS][branch];
            let (row, factor) = self.output(branch);
            heads.outputs[branch] = factor * dot(&weights[row..=row], &hidden[branch..=branch]);
        }
        Pass { mix: Mix::new(heads, weights[rows::SCALARS][rows::OUTPUT_BIAS]), hidden }
    }

    /// A loss's slope in one branch's projection, given its slopes in the heads.
    #[inline(always)]
    pub fn branch_slope(&self, pass: &Pass, heads: &Heads, branch: usize) -> Vector {
        let (row, factor) = self.output(branch);
        let mut slopes = [0.0; WIDTH];
        add_scaled(&mut slopes, heads.outputs[branch] * factor, &self.weights[row]);
        for (gate, slope) in heads.gates.into_iter().enumerate() {
            add_scaled(&mut slopes, slope, &self.weights[rows::GATE + 3 * gate + branch]);
        }
        if self.rectified {
            for (slope, &value) in slopes.iter_mut().zip(&pass.hidden[branch]) {
                *slope = if value > 0.0 { *slope } else { 0.0 };
            }
        }
        slopes
    }
}
