//! Truncated SVD through the Gram matrix, which at 400 terms is small enough to solve exactly.

use super::Input;
use crate::FitError;
use linfa_linalg::eigh::{EigSort, EighInto};
use ndarray::Array2;
use rayon::prelude::*;
use vulngate_core::WIDTH;

/// A fixed number of parts, summed in order, gives the same bits at any thread count.
const PARTS: usize = 8;

/// The leading singular values, and their right singular vectors as columns.
pub(super) fn truncated_svd(
    inputs: &[Input],
    branch: usize,
    terms: usize,
) -> Result<(Vec<f64>, Array2<f32>), FitError> {
    let mut vectors = Array2::zeros((terms, WIDTH));
    if terms == 0 {
        return Ok((Vec::new(), vectors));
    }
    let parts = inputs.par_chunks(inputs.len().div_ceil(PARTS).max(1)).map(|part| {
        let mut lower = vec![0.0; terms * terms];
        for entries in part.iter().map(|input| &input.0[branch]) {
            for (at, &(row, value)) in entries.iter().enumerate() {
                let sums = &mut lower[usize::from(row) * terms..][..terms];
                for &(column, other) in &entries[..=at] {
                    sums[usize::from(column)] += f64::from(value) * f64::from(other);
                }
            }
        }
        lower
    });
    let parts: Vec<_> = parts.collect();
    let gram = Array2::from_shape_fn((terms, terms), |(row, column)| {
        parts.iter().map(|lower| lower[row.max(column) * terms + row.min(column)]).sum::<f64>()
    });
    let (squares, all) = gram.eigh_into().map_err(|_| FitError::Numeric)?.sort_eig_desc();
    for (mut to, from) in vectors.columns_mut().into_iter().zip(all.columns()) {
        // A vector's sign is arbitrary: make its largest entry positive.
        let largest = from.fold(0.0f64, |top, &x| if x.abs() > top.abs() { x } else { top });
        to.assign(&from.mapv(|x| (x * largest.signum()) as f32));
    }
    Ok((squares.iter().take(WIDTH).map(|square| square.max(0.0).sqrt()).collect(), vectors))
}
