//! Truncated SVD through the Gram matrix, which at 400 terms is small enough to solve exactly.

use crate::fit::FitError;
use linfa_linalg::eigh::{EigSort, EighInto};
use ndarray::Array2;
use rayon::prelude::*;
use vulngate_core::{TERMS, WIDTH};
use vulngate_host::float::{Input, Vector};

/// A fixed number of parts, summed in order, gives the same bits at any thread count.
const PARTS: usize = 8;
/// Sums that stay in registers together, and rows that stay in the cache together.
const TILE: usize = 40;
const BLOCK: usize = 64;

type Dense = [[f64; TILE]; TERMS / TILE];

/// The leading singular values, and their right singular vectors as columns.
pub(super) fn truncated_svd(
    inputs: &[Input],
    branch: usize,
    terms: usize,
) -> Result<(Vec<f64>, Vec<Vector>), FitError> {
    let mut vectors = vec![[0.0; WIDTH]; terms];
    if terms == 0 {
        return Ok((Vec::new(), vectors));
    }
    let parts = inputs.par_chunks(inputs.len().div_ceil(PARTS).max(1)).map(|part| {
        let mut lower = vec![[[0.0; TILE]; TERMS / TILE]; terms];
        part.chunks(BLOCK).for_each(|block| add_products(block, branch, &mut lower));
        lower
    });
    let parts: Vec<_> = parts.collect();
    let gram = Array2::from_shape_fn((terms, terms), |(row, column)| {
        parts
            .iter()
            .map(|lower| lower[row.max(column)].as_flattened()[row.min(column)])
            .sum::<f64>()
    });
    let (squares, all) = gram.eigh_into().map_err(|_| FitError::Numeric)?.sort_eig_desc();
    for (column, from) in (0..WIDTH).zip(all.columns()) {
        // A vector's sign is arbitrary: make its largest entry positive.
        let largest = from.fold(0.0f64, |top, &x| if x.abs() > top.abs() { x } else { top });
        for (row, x) in vectors.iter_mut().zip(from) {
            row[column] = (x * largest.signum()) as f32;
        }
    }
    Ok((squares.iter().take(WIDTH).map(|square| square.max(0.0).sqrt()).collect(), vectors))
}

/// Adds some rows' products to the tiles on and below the diagonal, in the rows' order.
#[multiversion::multiversion(targets("x86_64+avx2"))]
fn add_products(block: &[Input], branch: usize, lower: &mut [Dense]) {
    let mut dense: Vec<Dense> = vec![[[0.0; TILE]; TERMS / TILE]; block.len()];
    // For each term, a bit for each row that has it.
    let mut holders = [0u64; TERMS];
    for (at, (input, row)) in block.iter().zip(&mut dense).enumerate() {
        for &(term, value) in &input.0[branch] {
            row.as_flattened_mut()[usize::from(term)] = value.into();
            holders[usize::from(term)] |= 1 << at;
        }
    }
    for tile in 0..TERMS / TILE {
        for (term, sums) in lower.iter_mut().enumerate().skip(tile * TILE) {
            let (mut sum, mut left) = (sums[tile], holders[term]);
            while left != 0 {
                let row = &dense[left.trailing_zeros() as usize];
                let value = row.as_flattened()[term];
                sum.iter_mut().zip(&row[tile]).for_each(|(sum, other)| *sum += value * other);
                left &= left - 1;
            }
            sums[tile] = sum;
        }
    }
}
