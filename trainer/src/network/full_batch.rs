//! The paper's training: plain gradient descent on all rows, with the SVD projections fixed.
//!
//! Without ReLUs the heads are linear in 71 or so features: the two projected texts, the counts and
//! a constant. So the network is run once for each feature, and a row costs only weighted sums.

use super::gate::vector_exp;
use super::{Heads, Network, add_scaled, rows, vectors, vectors_mut};
use crate::features::{Features, Input};
use crate::recipe::Loss;
use crate::{Progress, Recipe};
use ndarray::{Array2, s};
use rayon::prelude::*;
use std::array::from_fn;
use vulngate_core::WIDTH;

const EPOCHS: usize = 250;
const RATE: f32 = 0.25;
/// Rows whose gradients one task sums. Fixed, so that the sum is the same at any thread count.
const SHARD: usize = 256;
/// Rows whose sums stay in registers together.
const LANES: usize = 16;
/// The rows that are trained: all but the term projections.
const TRAINED: usize = rows::PROJECTION[0];

/// One value for each row of a shard.
type Column = [[f32; LANES]; SHARD / LANES];
const ZEROS: Column = [[0.0; LANES]; SHARD / LANES];

/// Rows past the last have no weight.
pub(super) struct Shard {
    features: Vec<Column>,
    targets: Column,
    weights: Column,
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
    let rows = labels.len() as f32;
    let class_weights = [1.0 / rows, (rows - vulnerable) / vulnerable / rows];
    let shards = inputs.par_chunks(SHARD).zip(labels.par_chunks(SHARD));
    let shards: Vec<_> = shards.map(|rows| Shard::new(&network, rows, class_weights)).collect();
    progress.stage("training", EPOCHS);
    for _ in 0..EPOCHS {
        let mut sum = gradient(&network, &shards, recipe.loss);
        // The paper moves two output columns in opposite directions, and we keep their difference.
        sum.slice_mut(s![rows::OUTPUT..rows::SCALARS, ..]).map_inplace(|slope| *slope *= 2.0);
        sum[[rows::SCALARS, 3]] *= 2.0;
        network.weights.slice_mut(s![..TRAINED, ..]).scaled_add(-RATE, &sum);
        progress.advance(1);
    }
    network
}

fn branch_of(feature: usize) -> usize {
    (feature / WIDTH).min(2)
}

/// The row of weights behind a structural feature. The constant comes first, and stands for the bias.
fn structural_row(feature: usize) -> Option<usize> {
    let at = feature.checked_sub(2 * WIDTH)?;
    Some(at.checked_sub(1).map_or(rows::BIAS + 2, |count| rows::PROJECTION[2] + count))
}

pub(super) fn gradient(network: &Network, shards: &[Shard], loss: Loss) -> Array2<f32> {
    // The branches' vectors when one feature is 1 and the others 0.
    let unit = |feature| {
        let mut hidden = [[0.0; WIDTH]; 3];
        match structural_row(feature) {
            _ if !network.branches[branch_of(feature)] => {}
            Some(row) => hidden[2] = vectors(&network.weights)[row],
            None => hidden.as_flattened_mut()[feature] = 1.0,
        }
        hidden
    };
    let units: Vec<_> = (0..shards[0].features.len()).map(unit).collect();
    let coefficients: Vec<_> = units.iter().map(|hidden| network.heads(hidden)).collect();
    let parts: Vec<_> =
        shards.par_iter().map(|shard| slopes(shard, network, &coefficients, loss)).collect();

    let mut sum = Array2::zeros((TRAINED, WIDTH));
    let gradient = vectors_mut(&mut sum);
    for (feature, hidden) in units.iter().enumerate() {
        let (branch, mut heads) = (branch_of(feature), Heads::default());
        let total = |head: usize| parts.iter().map(|(_, sums)| sums[feature][head]).sum();
        (heads.gates, heads.outputs[branch]) = ([0, 1, 2].map(total), total(3));
        network.add_head_gradient(hidden, &heads, gradient);
        if feature == 2 * WIDTH {
            network.add_bias_gradient(parts.iter().map(|part| part.0).sum(), &heads, gradient);
        }
        if let Some(row) = structural_row(feature).filter(|_| network.branches[2]) {
            add_scaled(&mut gradient[row], 1.0, &network.branch_slope(hidden, &heads, 2));
        }
    }
    sum
}

impl Shard {
    pub(super) fn new(
        network: &Network,
        (inputs, labels): (&[Input], &[bool]),
        class_weights: [f32; 2],
    ) -> Self {
        let features = vec![ZEROS; 2 * WIDTH + 1 + inputs[0].0[2].len()];
        let mut shard = Self { features, targets: ZEROS, weights: ZEROS };
        for (row, (Input(entries), &label)) in inputs.iter().zip(labels).enumerate() {
            let text =
                [0, 1].into_iter().flat_map(|branch| network.project(branch, &entries[branch]));
            let values = text.chain([1.0]).chain(entries[2].iter().map(|&(_, count)| count));
            shard
                .features
                .iter_mut()
                .zip(values)
                .for_each(|(column, value)| column.as_flattened_mut()[row] = value);
            shard.targets.as_flattened_mut()[row] = label.into();
            shard.weights.as_flattened_mut()[row] = class_weights[usize::from(label)];
        }
        shard
    }
}

/// For each branch, a column of its gate's logits and one of its outputs; or the slopes in them.
type HeadColumns = [[Column; 3]; 2];

/// The loss's slope in the output's bias, and in each feature's coefficients: those of the three
/// gates, and that of its own branch's output.
#[multiversion::multiversion(targets("x86_64+avx2"))]
fn slopes(
    shard: &Shard,
    network: &Network,
    coefficients: &[Heads],
    loss: Loss,
) -> (f32, Vec<[f32; 4]>) {
    let mut heads = weighted_sums(&shard.features, coefficients);
    // Spelled out, the usual loss compiles to a loop of its own, which has no call and vectorises.
    let in_logits = match loss.focal_gamma {
        0.0 => turn_to_slopes(&mut heads, shard, network, Loss { focal_gamma: 0.0, ..loss }),
        _ => turn_to_slopes(&mut heads, shard, network, loss),
    };
    let ([[a, b, c], outputs], mut products) =
        (&heads, vec![[[0.0; LANES]; 4]; coefficients.len()]);
    for (feature, (products, column)) in products.iter_mut().zip(&shard.features).enumerate() {
        let mut sums = [[0.0; LANES]; 4];
        for (at, values) in column.iter().enumerate() {
            for (sums, slopes) in sums.iter_mut().zip([a, b, c, &outputs[branch_of(feature)]]) {
                *sums = from_fn(|lane| sums[lane] + values[lane] * slopes[at][lane]);
            }
        }
        *products = sums;
    }
    let totals = products.iter().map(|sums| sums.map(|lanes| lanes.iter().sum()));
    (in_logits.as_flattened().iter().sum(), totals.collect())
}

#[inline(always)]
fn weighted_sums(features: &[Column], coefficients: &[Heads]) -> HeadColumns {
    let mut heads = [[ZEROS; 3]; 2];
    for at in 0..SHARD / LANES {
        let mut sums = [[0.0; LANES]; 4];
        for (branch, own) in
            [0..WIDTH, WIDTH..2 * WIDTH, 2 * WIDTH..features.len()].into_iter().enumerate()
        {
            sums[3] = [0.0; LANES];
            for (column, Heads { gates: [a, b, c], outputs }) in
                features[own.clone()].iter().zip(&coefficients[own])
            {
                for (sums, scale) in sums.iter_mut().zip([a, b, c, &outputs[branch]]) {
                    *sums = from_fn(|lane| sums[lane] + scale * column[at][lane]);
                }
            }
            heads[1][branch][at] = sums[3];
        }
        heads[0].iter_mut().zip(sums).for_each(|(gate, sums)| gate[at] = sums);
    }
    heads
}

/// Replaces each row's heads with the loss's slopes in them, and returns those in the logits.
#[inline(always)]
fn turn_to_slopes(heads: &mut HeadColumns, shard: &Shard, network: &Network, loss: Loss) -> Column {
    let (mix, mut in_logits) = (network.mixer(vector_exp), ZEROS);
    let [[a, b, c], [x, y, z]] = heads;
    let [a, b, c, x, y, z, slope] =
        [a, b, c, x, y, z, &mut in_logits].map(|column| &mut column.as_flattened_mut()[..SHARD]);
    let (weights, targets) = (shard.weights.as_flattened(), shard.targets.as_flattened());
    for row in 0..SHARD {
        let mixed =
            mix(Heads { gates: [a[row], b[row], c[row]], outputs: [x[row], y[row], z[row]] });
        slope[row] = weights[row] * loss.slope_with(mixed.logit, targets[row], vector_exp);
        Heads { gates: [a[row], b[row], c[row]], outputs: [x[row], y[row], z[row]] } =
            mixed.slopes(slope[row]);
    }
    in_logits
}
