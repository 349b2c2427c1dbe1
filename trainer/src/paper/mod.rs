//! The paper: its synthetic data, its published figures, and their reproduction.

mod page;
mod published;
mod reproduction;
pub mod surrogate;

pub use reproduction::{Reproduction, Settings};
