//! A file's functions.

use crate::git::{GitError, ObjectId, Repository};
use bstr::BString;
use std::ops::Range;
use vulngate_host::source::{decode, qualified_name};

/// A function's name and place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Function {
    /// With its scopes, as a scan gives it.
    pub name: String,
    /// The line of its first specifier, from 1.
    pub start_line: u32,
    /// The line of its last brace.
    pub end_line: u32,
    /// Its offsets in [`Outline::text`].
    pub bytes: Range<usize>,
}

/// A source file, split.
#[derive(Clone, Debug, Default)]
pub struct Outline {
    /// The whole file, decoded as a scan would.
    pub text: Vec<u8>,
    /// In order.
    pub functions: Vec<Function>,
}

/// A function as one revision has it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Version {
    /// Its file, from the repository's top.
    pub path: BString,
    /// That file's contents.
    pub blob: ObjectId,
    /// With its scopes, as a scan gives it.
    pub name: String,
    /// From its first specifier to its last brace.
    pub text: BString,
}

impl Outline {
    /// Splits decoded text.
    pub fn new(text: Vec<u8>) -> Self {
        let mut functions = Vec::new();
        vulngate_core::definitions(&text, &mut |found| {
            functions.push(Function {
                name: qualified_name(&found, &text),
                start_line: found.start_line,
                end_line: found.end_line,
                bytes: found.bytes,
            });
        });
        Self { text, functions }
    }

    /// Reads and splits a blob, unless it is missing or is not text.
    pub fn read(repository: &Repository, blob: ObjectId) -> Result<Option<Self>, GitError> {
        Ok(repository.blob(blob)?.and_then(Self::decode).map(Self::new))
    }

    /// A blob's text, if it is text.
    pub(crate) fn decode(blob: Vec<u8>) -> Option<Vec<u8>> {
        decode(&blob[..], blob.len() as u64, None).ok()
    }

    /// The text of one of its functions.
    pub fn code(&self, function: &Function) -> &[u8] {
        &self.text[function.bytes.clone()]
    }

    pub(crate) fn version(&self, function: &Function, path: &[u8], blob: ObjectId) -> Version {
        let text = self.code(function).into();
        Version { path: path.into(), blob, name: function.name.clone(), text }
    }
}
