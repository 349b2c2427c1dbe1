//! The gated fusion in floating point, with its gradients.
//!
//! Every sum has a fixed order and nothing is fused, so results do not depend on the vector width.

mod adamw;
pub(crate) mod distil;
pub(crate) mod full_batch;
mod gate;
mod loss;
#[cfg(test)]
mod tests;

use crate::features::{Features, Input};
use crate::recipe::{Fusion, Optimiser};
use crate::{Recipe, random};
pub(crate) use gate::{Heads, Mix};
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
    pub hidden: [Vector; 3],
    pub mix: Mix,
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
            rectified: recipe.optimiser == Optimiser::Distilled,
            gated: recipe.fusion == Fusion::Gate,
            own_outputs: recipe.fusion == Fusion::Concatenate,
            branches: recipe.branches,
        }
    }

    /// The uncalibrated logit of one input.
    pub fn logit(&self, input: &Input) -> f32 {
        self.forward(self.project_all(input)).mix.logit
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
        if self.rectified {
            hidden.as_flattened_mut().iter_mut().for_each(|value| *value = value.max(0.0));
        }
        Pass { mix: self.mixer(libm::expf)(self.heads(&hidden)), hidden }
    }

    /// The part that is linear in the branches' vectors.
    #[inline(always)]
    fn heads(&self, hidden: &[Vector; 3]) -> Heads {
        let (weights, mut heads) = (&vectors(&self.weights)[..=rows::SCALARS], Heads::default());
        for branch in (0..3).filter(|&branch| self.branches[branch]) {
            heads.gates[branch] = dot(&weights[rows::GATE + 3 * branch..][..3], hidden);
            let (row, factor) = self.output(branch);
            heads.outputs[branch] = factor * dot(&weights[row..=row], &hidden[branch..=branch]);
        }
        heads
    }

    /// Adds the gradient of the weights that `heads` reads.
    #[inline(always)]
    fn add_head_gradient(&self, hidden: &[Vector; 3], slopes: &Heads, gradient: &mut [Vector]) {
        for branch in 0..3 {
            let (row, factor) = self.output(branch);
            add_scaled(&mut gradient[row], slopes.outputs[branch] * factor, &hidden[branch]);
            if self.gated {
                for (sums, hidden) in gradient[rows::GATE + 3 * branch..].iter_mut().zip(hidden) {
                    add_scaled(sums, slopes.gates[branch], hidden);
                }
            }
        }
    }

    /// Adds the gradient of the biases that `mixer` reads.
    #[inline(always)]
    fn add_bias_gradient(&self, slope: f32, slopes: &Heads, gradient: &mut [Vector]) {
        gradient[rows::SCALARS][3] += slope;
        if self.gated {
            gradient[rows::SCALARS]
                .iter_mut()
                .zip(slopes.gates)
                .for_each(|(sum, slope)| *sum += slope);
        }
    }

    /// The loss's slope in one branch's projected vector, given its slopes in the heads.
    #[inline(always)]
    pub(crate) fn branch_slope(
        &self,
        hidden: &[Vector; 3],
        heads: &Heads,
        branch: usize,
    ) -> Vector {
        let (weights, (row, factor)) = (vectors(&self.weights), self.output(branch));
        let mut slopes = [0.0; WIDTH];
        add_scaled(&mut slopes, heads.outputs[branch] * factor, &weights[row]);
        for (gate, slope) in heads.gates.into_iter().enumerate() {
            add_scaled(&mut slopes, slope, &weights[rows::GATE + 3 * gate + branch]);
        }
        if self.rectified {
            for (slope, &value) in slopes.iter_mut().zip(&hidden[branch]) {
                *slope = if value > 0.0 { *slope } else { 0.0 };
            }
        }
        slopes
    }

    /// Adds the gradient of every weight, given the loss's slope in the logit.
    #[inline(always)]
    pub(crate) fn backward(&self, input: &Input, pass: &Pass, slope: f32, gradient: &mut [Vector]) {
        let heads = pass.mix.slopes(slope);
        self.add_bias_gradient(slope, &heads, gradient);
        self.add_head_gradient(&pass.hidden, &heads, gradient);
        for branch in (0..3).filter(|&branch| self.branches[branch]) {
            let slopes = self.branch_slope(&pass.hidden, &heads, branch);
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
