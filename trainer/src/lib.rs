//! The host side of vulngate: data sets, fitting, evaluation and audits.
#![deny(unsafe_code, missing_docs)]

pub mod audit;
pub mod calibrate;
mod counterfactual;
pub mod data;
pub mod evaluation;
pub mod explain;
pub mod features;
mod fingerprint;
mod fit;
pub mod folds;
mod logistic;
mod network;
mod quantise;
mod random;
pub mod recipe;
pub mod report;
pub mod reproduce;
pub mod study;
pub mod surrogate;

pub use data::Example;
pub use evaluation::score_all;
pub use fit::{FitError, Fitted, Part, Partition, Prepared, fit};
pub use network::Network;
pub use recipe::Recipe;
pub use vulngate_host::Progress;
