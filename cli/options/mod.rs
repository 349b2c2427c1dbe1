//! Options that several commands share.

mod columns;
mod history;
mod model;
mod recipe;
mod study;
mod threshold;

pub use columns::*;
pub use history::*;
pub use model::*;
pub use recipe::*;
pub use study::*;
pub use threshold::*;

use anyhow::{Result, ensure};
use std::path::{Path, PathBuf};

pub fn list(paths: &[PathBuf]) -> String {
    paths.iter().map(|path| path.display().to_string()).collect::<Vec<_>>().join(", ")
}

pub fn refuse_overwrite(output: &Path, inputs: &[PathBuf]) -> Result<()> {
    let existing = output.canonicalize().ok();
    let is_input =
        existing.is_some() && inputs.iter().any(|input| input.canonicalize().ok() == existing);
    ensure!(
        !is_input,
        "{} is an input and would be overwritten: write elsewhere",
        output.display()
    );
    Ok(())
}

/// Parses a number in a closed range.
pub fn within(low: f64, high: f64) -> impl Fn(&str) -> Result<f64, String> + Clone {
    move |text| {
        let number = text.parse().ok().filter(|number| (low..=high).contains(number));
        number.ok_or_else(|| format!("expected a number from {low} to {high}"))
    }
}
