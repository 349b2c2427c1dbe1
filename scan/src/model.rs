//! A model that owns its bytes.

use std::borrow::Cow;
use std::io::Read;
use std::path::Path;
use vulngate_core::model::format::MAX_BYTES;
use vulngate_core::{BUILTIN_MODEL, IndexedModel, Model, ModelError};

self_cell::self_cell!(
    struct Loaded {
        owner: Cow<'static, [u8]>,
        #[covariant]
        dependent: IndexedModel,
    }
);

/// Why a model file cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    /// It cannot be read.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// It is no model, or a damaged one.
    #[error(transparent)]
    Model(#[from] ModelError),
}

/// A checked model with its index, which borrows nothing.
pub struct OwnedModel(Loaded);

impl OwnedModel {
    /// The model that ships with vulngate.
    pub fn builtin() -> Result<Self, ModelError> {
        Self::from_bytes(BUILTIN_MODEL)
    }

    /// Checks and indexes the bytes of a model file.
    pub fn from_bytes(bytes: impl Into<Cow<'static, [u8]>>) -> Result<Self, ModelError> {
        Loaded::try_new(bytes.into(), |bytes| Model::from_bytes(bytes).map(IndexedModel::new))
            .map(Self)
    }

    /// Reads a model file.
    pub fn read(path: &Path) -> Result<Self, LoadError> {
        let mut bytes = Vec::new();
        // Far past any format's size, so that a later release's model is still recognised.
        std::fs::File::open(path)?.take(100 * MAX_BYTES as u64).read_to_end(&mut bytes)?;
        Ok(Self::from_bytes(bytes)?)
    }

    /// The model, ready to score.
    pub fn indexed(&self) -> &IndexedModel<'_> {
        self.0.borrow_dependent()
    }

    /// The bytes of its file.
    pub fn bytes(&self) -> &[u8] {
        self.0.borrow_owner()
    }
}
