//! Seeded randomness that is the same on every platform.

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};

pub(crate) type Rng = rand::rngs::Xoshiro256PlusPlus;

/// A generator of its own for each purpose, so that one use never shifts another's numbers.
pub(crate) fn seeded(seed: u64, purpose: &str) -> Rng {
    let mix = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    Rng::seed_from_u64(purpose.bytes().fold(seed.wrapping_mul(0x9e37_79b9_7f4a_7c15), mix))
}

/// Box-Muller on libm, because the platform's `ln` and `cos` may round differently.
pub(crate) fn gaussian(rng: &mut Rng) -> f32 {
    let (radius, turn) = (1.0 - rng.random::<f64>(), rng.random::<f64>());
    ((-2.0 * libm::log(radius)).sqrt() * libm::cos(std::f64::consts::TAU * turn)) as f32
}

/// At most `limit` of the items, in their order.
pub(crate) fn sample(mut items: Vec<usize>, limit: usize, rng: &mut Rng) -> Vec<usize> {
    if items.len() > limit {
        items.shuffle(rng);
        items.truncate(limit);
        items.sort_unstable();
    }
    items
}
