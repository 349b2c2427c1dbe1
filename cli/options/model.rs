//! The choice of a model.

use anyhow::{Context, Result};
use clap::Args;
use std::path::{Path, PathBuf};
use vulngate_scan::OwnedModel;

#[derive(Args)]
pub struct ModelOption {
    /// A model written by `train` [default: the built-in one]
    #[arg(long, value_name = "FILE")]
    pub model: Option<PathBuf>,
}

impl ModelOption {
    pub fn load(&self) -> Result<OwnedModel> {
        load_model(self.model.as_deref())
    }
}

/// The built-in model, unless a file is named.
pub fn load_model(path: Option<&Path>) -> Result<OwnedModel> {
    match path {
        Some(path) => OwnedModel::read(path).with_context(|| path.display().to_string()),
        None => OwnedModel::builtin().context("the built-in model"),
    }
}
