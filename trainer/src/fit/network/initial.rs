//! Where the weights start.

use crate::fit::features::Features;
use crate::fit::recipe::{Fusion, Recipe};
use crate::random;
use std::ops::Range;
use vulngate_core::WIDTH;
use vulngate_host::float::{Network, rows};

const DEVIATION: f32 = 0.1;

/// SVD projections, and Gaussian weights elsewhere.
pub(crate) fn initial(features: &Features, recipe: &Recipe, purpose: &str) -> Network {
    let gated = recipe.fusion == Fusion::Gate;
    let mut rng = random::seeded(recipe.seed, purpose);
    let mut weights = vec![[0.0; WIDTH]; rows::ALL];
    let mut draw = |part: Range<usize>, deviation: f32| {
        weights[part].as_flattened_mut().fill_with(|| deviation * random::gaussian(&mut rng));
    };
    draw(rows::PROJECTION[2]..rows::PROJECTION[2] + recipe.counts.len(), DEVIATION);
    if gated {
        draw(rows::GATE..rows::OUTPUT, DEVIATION);
    }
    // One output row stands for the difference of the paper's two, so it varies twice as much.
    draw(rows::OUTPUT..rows::SCALARS, DEVIATION * std::f32::consts::SQRT_2);
    for (vocabulary, first) in features.vocabularies.iter().zip(rows::PROJECTION) {
        weights[first..][..vocabulary.terms.len()].copy_from_slice(&vocabulary.projection);
    }
    let width = recipe.size.width();
    weights.iter_mut().for_each(|row| row[width..].fill(0.0));
    Network {
        weights,
        width,
        rectified: recipe.rectified,
        gated,
        own_outputs: recipe.fusion == Fusion::Concatenate,
        branches: recipe.branches,
    }
}
