//! The security fixes that a function lacks.

use std::path::Path;
use vulngate_core::Function;

/// A fix that a function needs and does not have.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
pub struct MissingFix {
    /// The upstream project.
    pub project: String,
    /// The advisory, or else the commit.
    pub id: String,
    /// The commit that made it.
    pub commit: String,
    /// Where to read that commit.
    pub link: Option<String>,
}

/// Why signatures cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum SignatureError {
    /// Their file cannot be read.
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

/// The signatures that a scan looks for.
#[derive(Default)]
pub struct Fixes {}

impl Fixes {
    /// Those that ship with vulngate.
    pub fn builtin() -> Result<Self, SignatureError> {
        Ok(Self {})
    }

    /// Adds those of a file.
    pub fn read(&mut self, path: &Path) -> Result<(), SignatureError> {
        Ok(path.metadata().map(drop)?)
    }

    /// What they cover and how old they are, as a sentence.
    pub fn coverage(&self) -> String {
        "No fixes were looked for.".into()
    }

    /// The fixes that this function of `text` lacks.
    pub(crate) fn missing(&self, _: &Function<'_>, _text: &[u8]) -> Vec<MissingFix> {
        Vec::new()
    }
}
