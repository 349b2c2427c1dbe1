//! Options that several commands share.

mod columns;
mod history;
mod model;
mod recipe;
mod setup;
mod study;
mod threshold;

pub use columns::*;
pub use history::*;
pub use model::*;
pub use recipe::*;
pub use setup::*;
pub use study::*;
pub use threshold::*;

use std::path::PathBuf;

pub fn list(paths: &[PathBuf]) -> String {
    paths.iter().map(|path| path.display().to_string()).collect::<Vec<_>>().join(", ")
}

/// Parses a number in a closed range.
pub fn within(low: f64, high: f64) -> impl Fn(&str) -> Result<f64, String> + Clone {
    move |text| {
        let number = text.parse().ok().filter(|number| (low..=high).contains(number));
        number.ok_or_else(|| format!("expected a number from {low} to {high}"))
    }
}
