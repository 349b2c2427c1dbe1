//! The paper's training: plain gradient descent on all rows, with the SVD projections fixed.

use super::gradient::backward;
use super::initial::initial;
use crate::fit::error::{FitError, check_stop};
use crate::fit::features::Features;
use crate::fit::recipe::{Loss, Recipe};
use rayon::prelude::*;
use vulngate_core::WIDTH;
use vulngate_host::Progress;
use vulngate_host::float::{Input, Network, Vector, add_scaled, rows};

const EPOCHS: usize = 250;
const RATE: f32 = 0.25;
/// Rows whose gradients one task sums. Fixed, so that the sum is the same at any thread count.
const SHARD: usize = 512;
/// The rows of weights that are trained: all but the term projections.
const TRAINED: usize = rows::PROJECTION[0];

struct Row<'a> {
    input: &'a Input,
    /// The projections of its words and characters, which never change.
    text: [Vector; 2],
    target: f32,
    weight: f32,
}

pub(crate) fn train(
    features: &Features,
    inputs: &[Input],
    labels: &[bool],
    recipe: &Recipe,
    progress: &Progress,
) -> Result<Network, FitError> {
    let mut network = initial(features, recipe, "weights");
    let vulnerable = labels.iter().filter(|&&label| label).count() as f32;
    let total = labels.len() as f32;
    let all = inputs.par_iter().zip(labels).map(|(input, &label)| Row {
        input,
        text: [0, 1].map(|branch| network.project(branch, &input.0[branch])),
        target: label.into(),
        weight: if label { (total - vulnerable) / vulnerable / total } else { 1.0 / total },
    });
    let all: Vec<_> = all.collect();
    progress.stage("training", EPOCHS);
    for _ in 0..EPOCHS {
        check_stop(progress)?;
        let parts = all.par_chunks(SHARD).map(|shard| gradient(&network, shard, recipe.loss));
        for mut part in parts.collect::<Vec<_>>() {
            // The paper moves two output columns in opposite directions, and we keep their difference.
            let outputs = part[rows::OUTPUT..rows::SCALARS].as_flattened_mut();
            outputs.iter_mut().for_each(|slope| *slope *= 2.0);
            part[rows::SCALARS][rows::OUTPUT_BIAS] *= 2.0;
            for (weights, slopes) in network.weights.iter_mut().zip(&part) {
                add_scaled(weights, -RATE, slopes);
            }
        }
        progress.advance(1);
    }
    Ok(network)
}

#[multiversion::multiversion(targets("x86_64+avx2"))]
fn gradient(network: &Network, shard: &[Row<'_>], loss: Loss) -> Vec<Vector> {
    let mut sum = vec![[0.0; WIDTH]; TRAINED];
    for row in shard {
        let [words, characters] = row.text;
        let pass = network.forward([words, characters, network.project(2, &row.input.0[2])]);
        let slope = row.weight * loss.slope(pass.mix.logit, row.target);
        backward(network, row.input, &pass, slope, [false, false, true], &mut sum);
    }
    sum
}
