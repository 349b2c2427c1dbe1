//! The source files that are sent to the board.

use anyhow::{Context, Result, ensure};
use std::path::PathBuf;

const EXTENSIONS: [&str; 7] = ["c", "h", "cc", "cpp", "cxx", "hh", "hpp"];

pub struct Source {
    pub path: PathBuf,
    pub text: Vec<u8>,
}

/// The files among `roots` and the C and C++ files below them; the sample if there are no roots.
pub fn read(roots: &[PathBuf]) -> Result<Vec<Source>> {
    if roots.is_empty() {
        let text = include_bytes!("../../sample.c").into();
        return Ok(vec![Source { path: "sample.c".into(), text }]);
    }
    let mut sources = Vec::new();
    for entry in roots.iter().flat_map(|root| walkdir::WalkDir::new(root).sort_by_file_name()) {
        let entry = entry?;
        let extension = entry.path().extension().unwrap_or_default();
        let is_source = EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known));
        if entry.path().is_file() && (is_source || entry.depth() == 0) {
            let path = entry.into_path();
            let text = std::fs::read(&path).with_context(|| path.display().to_string())?;
            sources.push(Source { path, text });
        }
    }
    ensure!(!sources.is_empty(), "no C or C++ source file found");
    Ok(sources)
}

/// A whole file or one function, as the board gets it.
pub struct Input<'a> {
    /// The file's path, and a function's line.
    pub place: String,
    pub text: &'a [u8],
}

impl Source {
    pub fn whole(&self) -> Input<'_> {
        let place = self.path.as_os_str().as_encoded_bytes().escape_ascii().to_string();
        Input { place, text: &self.text }
    }

    pub fn functions(&self) -> Vec<Input<'_>> {
        let Input { place, text } = self.whole();
        let mut functions = Vec::new();
        vulngate_core::definitions(text, &mut |at| {
            functions.push(Input { place: format!("{place}:{}", at.line), text: &text[at.bytes] });
        });
        functions
    }
}
