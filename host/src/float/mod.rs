//! A model in floating point: what the trainer fits, and what the explainer differentiates.
//!
//! Every sum has a fixed order and nothing is fused, so results do not depend on the vector width.

mod gate;
mod input;
mod network;
mod stored;
mod vector;

pub use gate::{Heads, Mix};
pub use input::{Input, Sparse, frequency, normalise, structure};
pub use network::{Network, Pass, rows};
pub use stored::{to_fixed, to_real};
pub use vector::{Vector, add_scaled, dot};
