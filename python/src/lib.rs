//! The native half of the Python package. It converts values, and leaves all logic to the crates.
#![deny(unsafe_code)]

mod calls;
mod convert;
mod jobs;
mod model;

/// Use it through the `vulngate` package.
#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::calls::Error;
    #[pymodule_export]
    use crate::jobs::{audit, fit, main, scan};
    #[pymodule_export]
    use crate::model::Model;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
