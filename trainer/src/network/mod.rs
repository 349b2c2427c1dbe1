//! The gated fusion in floating point, with its gradients.
//!
//! Every sum has a fixed order and nothing is fused, so results do not depend on the vector width.

mod adamw;
pub(crate) mod distil;
pub(crate) mod full_batch;
mod loss;
#[cfg(test)]
mod tests;

use crate::features::{Features, Input};
use crate::recipe::Fusion;
use crate::{Recipe, random};
use ndarray::{Array2, s};
use vulngate_core::{Count, TERMS, WIDTH};

pub(crate) type Vector = [f32; WIDTH];

/// All weights are rows of one matrix, so that an optimiser is one loop. These are its parts.
pub(crate) mod rows {
    use super::{Count, TERMS};

    /// Three biases, one per branch.
    pub(crate) const BIAS: usize = 0;
    /// For each gate, a row per branch.
    pub(crate) const GATE: usize = 3;
    /// A row per branch. Unless they are concatenated, the branches share the first.
    pub(crate) const OUTPUT: usize = 12;
    /// The three gates' biases and the output's.
    pub(crate) const SCALARS: usize = 15;
    /// Where each branch's projection starts.
    pub(crate) const PROJECTION: [usize; 3] =
        [16 + Count::ALL.len(), 16 + Count::ALL.len() + TERMS, 16];
    pub(crate) const ALL: usize = PROJECTION[1] + TERMS;
}

/// A trained or training network.
#[derive(Clone)]
pub struct Network {
    pub(crate) weights: Array2<f32>,
    pub(crate) rectified: bool,
    /// Whether the gate is trained. If not, its weights stay zero, and it averages.
    pub(crate) gated: bool,
    /// Whether each branch has output weights of its own.
    pub(crate) own_outputs: bool,
    pub(crate) branches: [bool; 3],
}

/// What the backward pass needs from the forward one.
pub(crate) struct Pass {
    hidden: [Vector; 3],
    pub gates: [f32; 3],
    outputs: [f32; 3],
    pub logit: f32,
}

#[inline(always)]
pub(crate) fn vectors(matrix: &Array2<f32>) -> &[Vector] {
    matrix.as_slice().unwrap_or_default().as_chunks().0
}

#[inline(always)]
pub(crate) fn vectors_mut(matrix: &mut Array2<f32>) -> &mut [Vector] {
    matrix.as_slice_mut().unwrap_or_default().as_chunks_mut().0
}

#[inline(always)]
pub(crate) fn add_scaled(sum: &mut Vector, scale: f32, vector: &Vector) {
    for (sum, value) in sum.iter_mut().zip(vector) {
        *sum += scale * value;
    }
}

#[inline(always)]
pub(crate) fn dot(left: &[Vector], right: &[Vector]) -> f32 {
    let mut sums = [0.0; 8];
    let (left, right) =
        (left.as_flattened().as_chunks::<8>(), right.as_flattened().as_chunks::<8>());
    for (left, right) in left.0.iter().zip(right.0) {
        sums = std::array::from_fn(|lane| sums[lane] + left[lane] * right[lane]);
    }
    let halves: [f32; 4] = std::array::from_fn(|lane| sums[lane] + sums[lane + 4]);
    (halves[0] + halves[2]) + (halves[1] + halves[3])
}

impl Network {
    /// SVD projections, and Gaussian weights elsewhere.
    pub(crate) fn initial(features: &Features, recipe: &Recipe, purpose: &str) -> Self {
        let mut rng = random::seeded(recipe.seed, purpose);
        let mut weights = Array2::zeros((rows::ALL, WIDTH));
        let structure = rows::PROJECTION[2]..rows::PROJECTION[2] + recipe.counts.len();
        let gate =
            rows::GATE..if recipe.fusion == Fusion::Gate { rows::OUTPUT } else { rows::GATE };
        // One output row stands for the difference of the paper's two, so it varies twice as much.
        let output = (rows::OUTPUT..rows::SCALARS, 0.1 * std::f32::consts::SQRT_2);
        for (part, deviation) in [(structure, 0.1), (gate, 0.1), output] {
            weights
                .slice_mut(s![part, ..])
                .map_inplace(|w| *w = deviation * random::gaussian(&mut rng));
        }
        for (vocabulary, first) in features.vocabularies.iter().zip(rows::PROJECTION) {
            let part = first..first + vocabulary.terms.len();
            weights.slice_mut(s![part, ..]).assign(&vocabulary.projection);
        }
        Self {
            weights,
            rectified: recipe.rectified,
            gated: recipe.fusion == Fusion::Gate,
            own_outputs: recipe.fusion == Fusion::Concatenate,
            branches: recipe.branches,
        }
    }

    /// The uncalibrated logit of one input.
    pub fn logit(&self, input: &Input) -> f32 {
        self.forward(self.project_all(input)).logit
    }

    #[inline(always)]
    pub(crate) fn project_all(&self, Input(entries): &Input) -> [Vector; 3] {
        [self.project(0, &entries[0]), self.project(1, &entries[1]), self.project(2, &entries[2])]
    }

    #[inline(always)]
    pub(crate) fn project(&self, branch: usize, entries: &[(u16, f32)]) -> Vector {
        if !self.branches[branch] {
            return [0.0; WIDTH];
        }
        let weights = vectors(&self.weights);
        let (mut sum, projection) =
            (weights[rows::BIAS + branch], &weights[rows::PROJECTION[branch]..]);
        for &(at, value) in entries {
            add_scaled(&mut sum, value, &projection[usize::from(at)]);
        }
        sum
    }

    /// The row of a branch's output weights, and the factor on it. Concatenation is an average
    /// with the factor undone.
    #[inline(always)]
    pub(crate) fn output(&self, branch: usize) -> (usize, f32) {
        if self.own_outputs { (rows::OUTPUT + branch, 3.0) } else { (rows::OUTPUT, 1.0) }
    }

    #[inline(always)]
    pub(crate) fn forward(&self, mut hidden: [Vector; 3]) -> Pass {
        let weights = &vectors(&self.weights)[..=rows::SCALARS];
        if self.rectified {
            hidden.as_flattened_mut().iter_mut().for_each(|value| *value = value.max(0.0));
        }
        let (mut gates, mut outputs) = ([f32::NEG_INFINITY; 3], [0.0; 3]);
        for branch in (0..3).filter(|&branch| self.branches[branch]) {
            let gating = &weights[rows::GATE + 3 * branch..][..3];
            gates[branch] = dot(gating, &hidden) + weights[rows::SCALARS][branch];
            let (row, factor) = self.output(branch);
            outputs[branch] = factor * dot(&weights[row..=row], &hidden[branch..=branch]);
        }
        let top = gates[0].max(gates[1]).max(gates[2]);
        let powers = gates.map(|gate| if gate == top { 1.0 } else { libm::expf(gate - top) });
        let gates = powers.map(|power| power / (powers[0] + powers[1] + powers[2]));
        let fused = gates[0] * outputs[0] + gates[1] * outputs[1] + gates[2] * outputs[2];
        Pass { hidden, gates, outputs, logit: fused + weights[rows::SCALARS][3] }
    }

    /// The loss's slope in each gate's logit, given its slope in the output's.
    #[inline(always)]
    pub(crate) fn gate_slopes(&self, pass: &Pass, slope: f32) -> [f32; 3] {
        let fused = pass.logit - vectors(&self.weights)[rows::SCALARS][3];
        std::array::from_fn(|gate| slope * pass.gates[gate] * (pass.outputs[gate] - fused))
    }

    /// Adds the gradient of the gate and the output, and returns `gate_slopes`.
    #[inline(always)]
    pub(crate) fn backward(&self, pass: &Pass, slope: f32, gradient: &mut [Vector]) -> [f32; 3] {
        let gating = self.gate_slopes(pass, slope);
        gradient[rows::SCALARS][3] += slope;
        for branch in 0..3 {
            let (row, factor) = self.output(branch);
            let share = slope * pass.gates[branch];
            add_scaled(&mut gradient[row], share * factor, &pass.hidden[branch]);
            if self.gated {
                gradient[rows::SCALARS][branch] += gating[branch];
                for (sums, hidden) in
                    gradient[rows::GATE + 3 * branch..].iter_mut().zip(&pass.hidden)
                {
                    add_scaled(sums, gating[branch], hidden);
                }
            }
        }
        gating
    }

    /// The loss's slope in one branch's projected vector.
    #[inline(always)]
    pub(crate) fn branch_slope(
        &self,
        pass: &Pass,
        slope: f32,
        gating: [f32; 3],
        branch: usize,
    ) -> Vector {
        let (weights, (row, factor)) = (vectors(&self.weights), self.output(branch));
        let mut slopes = [0.0; WIDTH];
        add_scaled(&mut slopes, slope * pass.gates[branch] * factor, &weights[row]);
        for (gate, slope) in gating.into_iter().enumerate() {
            add_scaled(&mut slopes, slope, &weights[rows::GATE + 3 * gate + branch]);
        }
        if self.rectified {
            for (slope, &value) in slopes.iter_mut().zip(&pass.hidden[branch]) {
                *slope = if value > 0.0 { *slope } else { 0.0 };
            }
        }
        slopes
    }

    /// Adds the gradient of every weight.
    #[inline(always)]
    pub(crate) fn backward_all(
        &self,
        input: &Input,
        pass: &Pass,
        slope: f32,
        gradient: &mut [Vector],
    ) {
        let gating = self.backward(pass, slope, gradient);
        for branch in (0..3).filter(|&branch| self.branches[branch]) {
            let slopes = self.branch_slope(pass, slope, gating, branch);
            add_projection_gradient(branch, &input.0[branch], &slopes, gradient);
        }
    }
}

#[inline(always)]
fn add_projection_gradient(
    branch: usize,
    entries: &[(u16, f32)],
    slopes: &Vector,
    gradient: &mut [Vector],
) {
    add_scaled(&mut gradient[rows::BIAS + branch], 1.0, slopes);
    let projection = &mut gradient[rows::PROJECTION[branch]..];
    for &(at, value) in entries {
        add_scaled(&mut projection[usize::from(at)], value, slopes);
    }
}
