//! The default training: several teachers learn from the labels, and one student from their mean.
//!
//! Vulnerability labels are noisy, so each network overfits in its own way. The mean of a few is
//! clearly better than any one, and a student of the same small size keeps most of that gain.

use super::adamw::{Course, steps};
use super::{Network, rows};
use crate::features::{Features, Input};
use crate::recipe::Loss;
use crate::{Example, Progress, Recipe, counterfactual, fit, knob, random};
use ndarray::s;
use rayon::prelude::*;

/// Functions up to this long carry the counterfactual statements.
const HOST_BYTES: usize = 1500;
const PAIRS: usize = 4000;

pub(crate) fn train(
    features: &Features,
    inputs: &[Input],
    examples: &[Example<'_>],
    recipe: &Recipe,
    progress: &Progress,
) -> Network {
    let (labels, pairs) = (&fit::labels(examples), &pair_inputs(features, examples, recipe.seed));
    let vulnerable = labels.iter().filter(|&&label| label).count() as f32;
    let train = |course: &Course<'_>, name: &str| {
        let mut network = Network::initial(features, recipe, name);
        // TF-IDF rows have unit norm, which leaves their projections small beside the counts'.
        network
            .weights
            .slice_mut(s![rows::PROJECTION[0].., ..])
            .map_inplace(|weight| *weight *= 3.0);
        network.weights[[rows::SCALARS, 3]] =
            libm::logf(vulnerable / (labels.len() as f32 - vulnerable));
        course.run(network, &mut random::seeded(recipe.seed, &format!("{name} batches")), progress)
    };
    let count = knob("TEACH", 6.0) as usize;
    let steps = |e: f32| steps(e as usize, inputs.len());
    let loss = Loss {
        label_smoothing: recipe.loss.label_smoothing.max(knob("SMOOTH", 0.01)),
        ..recipe.loss
    };
    let teaching = Course {
        inputs,
        labels,
        pairs,
        loss,
        steps: steps(knob("EPOCHS", 24.0)),
        weight_decay: knob("WD", 0.03),
        dropout: knob("DROP", 0.3),
        noise: knob("NOISE", 0.2),
        teachers: &[],
    };
    progress.stage("training the teachers", count * teaching.steps);
    let teachers: Vec<_> = (0..count)
        .into_par_iter()
        .map(|number| train(&teaching, &format!("teacher {number}")))
        .collect();
    let learning = Course {
        teachers: &teachers,
        steps: steps(knob("SEPOCHS", 24.0)),
        weight_decay: knob("SWD", 0.003),
        dropout: knob("SDROP", 0.2),
        noise: knob("SNOISE", 0.2),
        ..teaching
    };
    progress.stage("training the student", learning.steps);
    train(&learning, "student")
}

fn pair_inputs(features: &Features, examples: &[Example<'_>], seed: u64) -> Vec<[Input; 2]> {
    let hosts: Vec<_> = examples
        .iter()
        .map(|example| example.code)
        .filter(|code| code.len() < HOST_BYTES)
        .collect();
    let texts = counterfactual::pairs(&hosts, PAIRS, seed);
    let twins: Vec<_> =
        texts.iter().flatten().map(|code| Example { code, vulnerable: false }).collect();
    features.transform(&twins).as_chunks().0.to_vec()
}
