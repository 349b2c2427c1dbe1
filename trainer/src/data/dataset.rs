//! Labelled functions in memory.

use super::example::Example;
use super::fingerprint::fingerprints;
use super::{Columns, DataError, Field, Record, Taken, read};
use rayon::prelude::*;
use std::ops::ControlFlow;
use std::path::PathBuf;
use vulngate_host::source::fingerprint;

/// A row that has both code and a label.
#[derive(Clone, Debug, Default)]
pub struct Row {
    /// The function before any fix.
    pub code: Box<[u8]>,
    /// Its label.
    pub vulnerable: bool,
    /// Its file, as an index into [`Dataset::sources`].
    pub source: usize,
    /// Its line there.
    pub line: u64,
    /// What else is known about it.
    pub metadata: Vec<(Field, Box<str>)>,
}

impl Row {
    /// One item of its metadata.
    pub fn get(&self, field: Field) -> Option<&str> {
        super::lookup(&self.metadata, field)
    }

    /// Its code and label.
    pub fn example(&self) -> Example<'_> {
        Example { code: &self.code, vulnerable: self.vulnerable }
    }
}

/// What was taken from one file, and what was not.
#[derive(Clone, Debug, Default)]
pub struct Source {
    /// The file.
    pub path: PathBuf,
    /// The columns used.
    pub columns: Taken,
    /// The number of usable rows.
    pub rows: usize,
    /// The lines of the rows left out for having no code.
    pub without_code: Vec<u64>,
    /// The lines of the rows left out for having no label.
    pub without_label: Vec<u64>,
}

/// The rows of one or more files, in order.
#[derive(Clone, Debug, Default)]
pub struct Dataset {
    /// The usable rows.
    pub rows: Vec<Row>,
    /// The files.
    pub sources: Vec<Source>,
}

impl Dataset {
    /// Reads whole files.
    pub fn read(paths: &[PathBuf], columns: &Columns) -> Result<Self, DataError> {
        let mut data = Self::default();
        for (index, path) in paths.iter().enumerate() {
            let mut source = Source { path: path.clone(), ..Source::default() };
            source.columns = read(path, columns, |Record { line, code, vulnerable, metadata }| {
                match (code.filter(|code| !code.trim_ascii().is_empty()), vulnerable) {
                    (None, _) => source.without_code.push(line),
                    (_, None) => source.without_label.push(line),
                    (Some(code), Some(vulnerable)) => {
                        let code = code.into();
                        data.rows.push(Row { code, vulnerable, source: index, line, metadata });
                        source.rows += 1;
                    }
                }
                ControlFlow::Continue(())
            })?;
            data.sources.push(source);
        }
        Ok(data)
    }

    /// The rows whose code `other` does not have, comments and white space aside.
    pub fn rows_not_in(&self, other: &Self) -> Vec<&Row> {
        let seen: rustc_hash::FxHashSet<_> = fingerprints(&other.examples()).into_iter().collect();
        self.rows
            .par_iter()
            .filter(|row| seen.is_empty() || !seen.contains(&fingerprint(&row.code)))
            .collect()
    }

    /// Every row's code and label.
    pub fn examples(&self) -> Vec<Example<'_>> {
        self.rows.iter().map(Row::example).collect()
    }
}
