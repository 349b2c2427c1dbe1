//! Arithmetic on one row of weights.

use vulngate_core::WIDTH;

/// A branch's output, or a row of weights.
pub type Vector = [f32; WIDTH];

/// Adds a multiple of `vector` to `sum`.
#[inline(always)]
pub fn add_scaled(sum: &mut Vector, scale: f32, vector: &Vector) {
    for (sum, value) in sum.iter_mut().zip(vector) {
        *sum += scale * value;
    }
}

/// The sum of the products of all entries.
#[inline(always)]
pub fn dot(left: &[Vector], right: &[Vector]) -> f32 {
    let mut sums = [0.0; 8];
    let left = left.as_flattened().as_chunks::<8>().0;
    let right = right.as_flattened().as_chunks::<8>().0;
    for (left, right) in left.iter().zip(right) {
        sums = std::array::from_fn(|lane| sums[lane] + left[lane] * right[lane]);
    }
    let halves: [f32; 4] = std::array::from_fn(|lane| sums[lane] + sums[lane + 4]);
    (halves[0] + halves[2]) + (halves[1] + halves[3])
}
