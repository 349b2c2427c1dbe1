//! The security fixes that a function lacks.
//!
//! ```
//! use vulngate_scan::fixes::Signatures;
//!
//! let code = b"int twice(int n) { return 2 * n; }";
//! let mut tokens = Vec::new();
//! vulngate_core::code_tokens(code, &mut tokens);
//! assert_eq!(Signatures::builtin()?.missing(&tokens, code), []);
//! # Ok::<(), vulngate_scan::fixes::FormatError>(())
//! ```

pub mod build;
mod coverage;
mod fix;
mod format;
mod project;
mod signatures;
mod statements;

pub use coverage::Coverage;
pub use fix::MissingFix;
pub use format::{FormatError, MAGIC, MAX_BYTES, VERSION};
pub use project::Project;
pub use signatures::Signatures;

use std::io::Read;
use std::path::Path;
use vulngate_core::Function;

/// Why signatures cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum SignatureError {
    /// Their file cannot be read.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// It is damaged, or holds something else.
    #[error(transparent)]
    Format(#[from] FormatError),
}

impl Signatures {
    /// Reads a file.
    pub fn read(path: &Path) -> Result<Self, SignatureError> {
        let mut file = Vec::new();
        std::fs::File::open(path)?.take(MAX_BYTES as u64 + 1).read_to_end(&mut file)?;
        Ok(Self::from_bytes(&file)?)
    }
}

/// The signatures that a scan looks for.
#[derive(Default)]
pub struct Fixes {
    sets: Vec<Signatures>,
}

impl Fixes {
    /// Those that ship with vulngate.
    pub fn builtin() -> Result<Self, SignatureError> {
        Ok(Self { sets: vec![Signatures::builtin()?] })
    }

    /// Adds those of a file.
    pub fn read(&mut self, path: &Path) -> Result<(), SignatureError> {
        self.sets.push(Signatures::read(path)?);
        Ok(())
    }

    /// What they cover and how old they are, as a sentence.
    pub fn coverage(&self) -> String {
        let coverage = Coverage::of(self.sets.iter().flat_map(Signatures::projects));
        format!("Looked for {coverage}, and for no others. `vulngate inspect --fixes` lists them.")
    }

    /// The fixes that this function of `text` lacks, each once.
    pub(crate) fn missing(&self, function: &Function<'_>, text: &[u8]) -> Vec<MissingFix> {
        let sets = self.sets.iter();
        let mut missing: Vec<_> = sets.flat_map(|set| set.missing(function.tokens, text)).collect();
        // An advisory may take several commits, and two files may cover one project.
        missing.sort_by(|one, other| one.id.cmp(&other.id));
        missing.dedup_by(|next, first| next.id == first.id);
        missing
    }
}
