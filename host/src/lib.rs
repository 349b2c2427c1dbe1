//! What vulngate's host-side crates share.
#![deny(unsafe_code, missing_docs)]

pub mod c_array;
pub mod float;
pub mod output;
mod progress;
pub mod source;
pub mod text;

pub use progress::{Progress, Step};
