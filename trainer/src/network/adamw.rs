//! AdamW on small batches of noisy inputs, with a running average of the weights.

use super::{Network, rows, vectors_mut};
use crate::Progress;
use crate::features::Input;
use crate::logistic::sigmoid;
use crate::random::Rng;
use crate::recipe::Loss;
use ndarray::{Array2, Zip};
use rand::Rng as _;
use rand::seq::{IndexedRandom, SliceRandom};

const RATE: f32 = 3e-3;
pub(super) const BATCH: usize = 256;
/// Counterfactual pairs per batch, their weight against a row, and the gap in logits asked of them.
const PAIRS: usize = 4;
const PAIR_WEIGHT: f32 = 0.3;
const PAIR_MARGIN: f32 = 1.0;
/// The standard deviation of the noise added to each standardised count.
const NOISE: f32 = 0.2;
/// The share of the running average that each step keeps.
const AVERAGING: f32 = 0.998;

/// A course keeps its network after one in so many of its steps.
pub(super) const STAGES: [usize; 5] = [16, 8, 4, 2, 1];

/// How one network is trained.
pub(super) struct Course<'a> {
    pub inputs: &'a [Input],
    pub labels: &'a [bool],
    /// One pass, as places in `inputs`.
    pub rows: &'a [usize],
    /// Each is flawed and then fixed.
    pub pairs: &'a [[Input; 2]],
    pub loss: Loss,
    pub steps: usize,
    pub weight_decay: f32,
    /// The share of terms left out of each row.
    pub dropout: f32,
    /// If any, their mean logit replaces the labels.
    pub teachers: &'a [Network],
}

#[inline(always)]
pub(super) fn mean_logit(networks: &[Network], input: &Input) -> f32 {
    let mut sum = 0.0;
    for network in networks {
        sum += network.forward(network.project_all(input)).mix.logit;
    }
    sum / networks.len() as f32
}

impl Course<'_> {
    /// The network after each of `STAGES` of the steps.
    pub(super) fn run(
        &self,
        mut network: Network,
        rng: &mut Rng,
        progress: &Progress,
    ) -> Vec<Network> {
        let mut stages = Vec::new();
        let mut optimiser = Optimiser::new(&network, self.weight_decay);
        let (mut order, mut gradient) = (Vec::new(), Array2::zeros(network.weights.dim()));
        for step in 1..=self.steps {
            if order.is_empty() {
                order.extend(self.rows);
                order.shuffle(rng);
            }
            let batch = order.split_off(order.len().saturating_sub(BATCH));
            gradient.fill(0.0);
            add_gradient(self, &network, &batch, rng, &mut gradient);
            update(&mut optimiser, &mut network.weights, &gradient, step as f32);
            while STAGES.get(stages.len()).is_some_and(|part| step >= self.steps / part) {
                stages.push(Network { weights: optimiser.average.clone(), ..network });
            }
            progress.advance(1);
        }
        stages
    }

    #[inline(always)]
    fn perturb(&self, Input(from): &Input, Input(to): &mut Input, rng: &mut Rng) {
        let (limit, scale) = ((self.dropout * 256.0) as u8, 1.0 / (1.0 - self.dropout));
        // A uniform byte has a standard deviation of 73.9.
        let step = NOISE / 73.9;
        for (branch, (from, to)) in from.iter().zip(to).enumerate() {
            to.resize(from.len(), (0, 0.0));
            let mut len = 0;
            for group in from.chunks(8) {
                for (&(at, value), dice) in group.iter().zip(rng.next_u64().to_le_bytes()) {
                    let is_count = branch == 2;
                    to[len] = (
                        at,
                        if is_count {
                            value + step * (f32::from(dice) - 127.5)
                        } else {
                            value * scale
                        },
                    );
                    len += usize::from(is_count || dice >= limit);
                }
            }
            to.truncate(len);
        }
    }
}

#[multiversion::multiversion(targets("x86_64+avx2"))]
fn add_gradient(
    course: &Course,
    network: &Network,
    batch: &[usize],
    rng: &mut Rng,
    gradient: &mut Array2<f32>,
) {
    let (gradient, mut input) = (vectors_mut(gradient), Input::default());
    for &row in batch {
        course.perturb(&course.inputs[row], &mut input, rng);
        let pass = network.forward(network.project_all(&input));
        let slope = match course.teachers {
            [] => course.loss.slope(pass.mix.logit, course.labels[row].into()),
            teachers => {
                Loss::default().slope(pass.mix.logit, sigmoid(mean_logit(teachers, &input)))
            }
        };
        network.backward(&input, &pass, slope / BATCH as f32, gradient);
    }
    for _ in 0..PAIRS {
        let Some([flawed, fixed]) = course.pairs.choose(rng) else { break };
        let (higher, lower) = (
            network.forward(network.project_all(flawed)),
            network.forward(network.project_all(fixed)),
        );
        // A soft hinge.
        let slope = PAIR_WEIGHT * sigmoid(4.0 * (PAIR_MARGIN - higher.mix.logit + lower.mix.logit))
            / BATCH as f32;
        network.backward(flawed, &higher, -slope, gradient);
        network.backward(fixed, &lower, slope, gradient);
    }
}

struct Optimiser {
    mean: Array2<f32>,
    square: Array2<f32>,
    average: Array2<f32>,
    decay: Array2<f32>,
}

impl Optimiser {
    fn new(network: &Network, decay: f32) -> Self {
        let (zeros, shape) = (Array2::zeros(network.weights.dim()), network.weights.dim());
        // Only the projections decay.
        let decay =
            Array2::from_shape_fn(shape, |(row, _)| if row > rows::SCALARS { decay } else { 0.0 });
        Self { mean: zeros.clone(), square: zeros, average: network.weights.clone(), decay }
    }
}

#[multiversion::multiversion(targets("x86_64+avx2"))]
fn update(optimiser: &mut Optimiser, weights: &mut Array2<f32>, gradient: &Array2<f32>, step: f32) {
    let unbias = [0.9, 0.999].map(|memory| 1.0 / (1.0 - libm::powf(memory, step)));
    let keep = AVERAGING.min(step / (step + 4.0));
    let Optimiser { mean, square, average, decay } = optimiser;
    let all = Zip::from(weights).and(gradient).and(mean).and(square).and(average).and(&*decay);
    all.for_each(|weight, &slope, mean, square, average, &decay| {
        // The tiny terms keep an idle weight's moments from becoming slow subnormals.
        *mean = 0.9 * *mean + 0.1 * slope + 1e-30;
        *square = 0.999 * *square + 0.001 * slope * slope + 1e-30;
        *weight -=
            RATE * (*mean * unbias[0] / ((*square * unbias[1]).sqrt() + 1e-8) + decay * *weight);
        *average = keep * *average + (1.0 - keep) * *weight;
    });
}
