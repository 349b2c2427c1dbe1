//! The paper's training: plain gradient descent on all rows, with the SVD projections fixed.

use super::{Network, Vector, add_projection_gradient, rows, vectors_mut};
use crate::features::{Features, Input};
use crate::recipe::Loss;
use crate::{Progress, Recipe};
use ndarray::{Array2, s};
use rayon::prelude::*;
use vulngate_core::WIDTH;

const EPOCHS: usize = 250;
const RATE: f32 = 0.25;
/// Rows whose gradients one task sums. Fixed, so that the sum is the same at any thread count.
const SHARD: usize = 1024;
/// The rows that are trained: all but the term projections.
const TRAINED: usize = rows::PROJECTION[0];

struct Row<'a> {
    text: [Vector; 2],
    structure: &'a [(u16, f32)],
    target: f32,
    weight: f32,
}

pub(crate) fn train(
    features: &Features,
    inputs: &[Input],
    labels: &[bool],
    recipe: &Recipe,
    progress: &Progress,
) -> Network {
    let mut network = Network::initial(features, recipe, "weights");
    let vulnerable = labels.iter().filter(|&&label| label).count() as f32;
    let class_weight = (labels.len() as f32 - vulnerable) / vulnerable;
    // Copied together, because every epoch reads them in order.
    let counts: Vec<_> = inputs.iter().flat_map(|input| input.0[2].iter().copied()).collect();
    let width = recipe.counts.len();
    let data = inputs.par_iter().zip(labels).enumerate().map(|(at, (input, &label))| Row {
        text: [0, 1].map(|branch| network.project(branch, &input.0[branch])),
        structure: &counts[at * width..][..width],
        target: label.into(),
        weight: if label { class_weight } else { 1.0 } / labels.len() as f32,
    });
    let data: Vec<_> = data.collect();
    progress.stage("training", EPOCHS);
    for _ in 0..EPOCHS {
        let shards = data.par_chunks(SHARD).map(|shard| gradient(&network, shard, recipe.loss));
        let shards: Vec<_> = shards.collect();
        let mut sum = shards.iter().fold(Array2::zeros((TRAINED, WIDTH)), |sum, shard| sum + shard);
        // The paper moves two output columns in opposite directions, and we keep their difference.
        sum.slice_mut(s![rows::OUTPUT..rows::SCALARS, ..]).map_inplace(|slope| *slope *= 2.0);
        sum[[rows::SCALARS, 3]] *= 2.0;
        network.weights.slice_mut(s![..TRAINED, ..]).scaled_add(-RATE, &sum);
        progress.advance(1);
    }
    network
}

#[multiversion::multiversion(targets("x86_64+avx2"))]
fn gradient(network: &Network, shard: &[Row], loss: Loss) -> Array2<f32> {
    let mut sum = Array2::zeros((TRAINED, WIDTH));
    let gradient = vectors_mut(&mut sum);
    for row in shard {
        let pass = network.forward([row.text[0], row.text[1], network.project(2, row.structure)]);
        let slope = row.weight * loss.slope(pass.logit, row.target);
        let gating = network.backward(&pass, slope, gradient);
        let slopes = network.branch_slope(&pass, slope, gating, 2);
        add_projection_gradient(2, row.structure, &slopes, gradient);
    }
    sum
}
