//! Why a data file could not be read.

use std::path::{Path, PathBuf};

/// Why a data file could not be read.
#[derive(Debug, thiserror::Error)]
#[error("{}{}: {cause}", path.display(), line.map_or(String::new(), |line| format!(", line {line}")))]
pub struct DataError {
    /// The file.
    pub path: PathBuf,
    /// The line, or in Parquet the row, where the trouble is.
    pub line: Option<u64>,
    /// The trouble.
    pub cause: Cause,
}

impl DataError {
    pub(crate) fn value(path: &Path, line: Option<u64>, why: impl Into<String>) -> Self {
        Self { path: path.into(), line, cause: Cause::Value(why.into()) }
    }
}

/// What was wrong with a data file.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Cause {
    /// It could not be read or decompressed.
    #[error("{0}")]
    Io(#[from] std::io::Error),
    /// It is not valid Parquet.
    #[error("{0}")]
    Parquet(#[from] parquet::errors::ParquetError),
    /// It is in none of the formats.
    #[error(
        "not a table in CSV, JSON or Parquet{}; it begins \"{beginning}\"",
        seems.map_or(String::new(), |kind| format!(", but {kind}"))
    )]
    NotATable {
        /// What it is instead, if that is plain.
        seems: Option<&'static str>,
        /// Its first bytes, escaped.
        beginning: String,
    },
    /// A row is not valid in the file's format.
    #[error("broken row: {0}")]
    Syntax(String),
    /// It holds no rows.
    #[error("the file has no rows")]
    Empty,
    /// A column is missing.
    #[error("no {holds} column (looked for {}; found {})", wanted.join(", "), found.join(", "))]
    NoColumn {
        /// What the column should hold: for functions, a [`Field`](super::Field)'s name.
        holds: &'static str,
        /// The names that were tried.
        wanted: Vec<String>,
        /// The first of the names that the file has.
        found: Vec<String>,
    },
    /// Two columns have the same name.
    #[error("two columns are named {0:?}: rename or remove one")]
    RepeatedColumn(String),
    /// A row's values make no sense together.
    #[error("{0}")]
    Value(String),
    /// A label is neither yes nor no.
    #[error("the label {0:?} is not 0, 1, true or false")]
    Label(String),
}

/// A [`DataError`] that does not know its file yet.
pub(super) struct Failure {
    line: Option<u64>,
    cause: Cause,
}

impl Failure {
    pub(super) fn at(line: u64, cause: impl Into<Cause>) -> Self {
        Self { line: Some(line), cause: cause.into() }
    }

    pub(super) fn in_file(self, path: &Path) -> DataError {
        DataError { path: path.into(), line: self.line, cause: self.cause }
    }
}

impl<E: Into<Cause>> From<E> for Failure {
    fn from(cause: E) -> Self {
        Self { line: None, cause: cause.into() }
    }
}
