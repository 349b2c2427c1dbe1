//! The paper: its synthetic data, its published figures, and their reproduction.

mod lead;
mod page;
mod published;
mod reproduction;
pub mod surrogate;

pub use reproduction::{Reproduction, ReproductionError, Settings};
