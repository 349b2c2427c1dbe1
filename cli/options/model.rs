//! The choice of a model.

use anyhow::{Context, Result};
use clap::Args;
use std::io::Read;
use std::path::PathBuf;
use vulngate_core::model::format::MAX_BYTES;
use vulngate_core::{BUILTIN_MODEL, IndexedModel, Model};

#[derive(Args)]
pub struct ModelOption {
    /// A model written by `train` [default: the built-in one]
    #[arg(long, value_name = "FILE")]
    pub model: Option<PathBuf>,
}

impl ModelOption {
    /// The model and its file's bytes, which last as long as the program.
    pub fn load(&self) -> Result<(Model<'static>, &'static [u8])> {
        let Some(path) = &self.model else {
            return Ok((Model::builtin().context("the built-in model")?, BUILTIN_MODEL));
        };
        let load = || {
            let mut bytes = Vec::new();
            // Far past any format's size, so that a later release's model is still recognised.
            std::fs::File::open(path)?.take(100 * MAX_BYTES as u64).read_to_end(&mut bytes)?;
            let bytes = &*bytes.leak();
            anyhow::Ok((Model::from_bytes(bytes)?, bytes))
        };
        load().with_context(|| path.display().to_string())
    }

    pub fn indexed(&self) -> Result<IndexedModel<'static>> {
        Ok(IndexedModel::new(self.load()?.0))
    }
}
