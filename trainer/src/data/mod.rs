//! The one reader of data sets: JSON Lines, JSON arrays, delimited text and Parquet, plain or
//! compressed. It streams, and keeps only the columns that it knows a use for.

mod columns;
mod dataset;
mod delimited;
mod example;
pub(crate) mod fingerprint;
pub mod folds;
mod json;
mod limits;
mod nan;
mod parquet;
mod source;

pub use columns::{Columns, Field, Table};
pub(crate) use columns::{letters, parse_label};
pub use dataset::{Dataset, Row, Source};
pub use example::Example;
pub(crate) use example::labels;

use columns::Cells;
use limits::Meter;
use source::Text;
use std::collections::BTreeSet;
use std::ops::ControlFlow;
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

/// What was wrong with a data file.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Cause {
    /// It could not be read or decompressed.
    #[error("{0}")]
    Io(#[from] std::io::Error),
    /// It is not valid Parquet.
    #[error("{0}")]
    Parquet(#[from] ::parquet::errors::ParquetError),
    /// A row is not valid in the file's format.
    #[error("broken row: {0}")]
    Syntax(String),
    /// It holds no rows.
    #[error("the file has no rows")]
    Empty,
    /// A column is missing.
    #[error("no {field} column (looked for {wanted}){}", if *field <= Field::Pair { format!(": name it with --{field}-column") } else { String::new() })]
    NoColumn {
        /// What the column should hold.
        field: Field,
        /// The names that were tried.
        wanted: String,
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

struct Failure(Option<u64>, Cause);

impl<E: Into<Cause>> From<E> for Failure {
    fn from(cause: E) -> Self {
        Self(None, cause.into())
    }
}

/// One row of a file, as it stands.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Record {
    /// The line where it starts; in a JSON array or Parquet, its number.
    pub line: u64,
    /// The function before any fix.
    pub code: Option<Vec<u8>>,
    /// Its label.
    pub vulnerable: Option<bool>,
    /// What else is known about it.
    pub metadata: Vec<(Field, Box<str>)>,
}

impl Record {
    /// One item of its metadata.
    pub fn get(&self, field: Field) -> Option<&str> {
        lookup(&self.metadata, field)
    }
}

fn lookup(metadata: &[(Field, Box<str>)], field: Field) -> Option<&str> {
    metadata.iter().find(|(known, _)| *known == field).map(|(_, value)| &**value)
}

/// Reads a whole small file through `parse`, whose complaints become errors about its lines.
pub(crate) fn read_table<T>(
    path: &Path,
    table: Table,
    parse: impl Fn(&Record) -> Result<T, String>,
) -> Result<Vec<T>, DataError> {
    let (mut rows, mut failure) = (Vec::new(), None);
    read(path, &Columns { table, named: Vec::new() }, |record| {
        match parse(&record) {
            Ok(row) => rows.push(row),
            Err(why) => failure = Some((record.line, why)),
        }
        if failure.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    })?;
    failure.map_or(Ok(rows), |(line, why)| {
        Err(DataError { path: path.into(), line: Some(line), cause: Cause::Value(why) })
    })
}

/// The columns that a file's rows were taken from.
pub type Taken = BTreeSet<(Field, String)>;

/// Takes a row's cells and its line.
type Emit<'a> = dyn FnMut(&mut Cells, u64) -> Result<ControlFlow<()>, Failure> + 'a;

/// Hands each row of a file to `visit`, in order, until it breaks.
pub fn read(
    path: &Path,
    columns: &Columns,
    mut visit: impl FnMut(Record) -> ControlFlow<()>,
) -> Result<Taken, DataError> {
    let mut cells = Cells::new(columns, path);
    let (meter, mut first_line) = (Meter::new(path, columns.table), None);
    let emit: &mut Emit<'_> = &mut |cells, line| {
        first_line.get_or_insert(line);
        meter.end_row().map_err(|error| Failure(Some(line), error.into()))?;
        Ok(visit(cells.take(line).map_err(|cause| Failure(Some(line), cause))?))
    };
    let outcome = dispatch(path, &meter, &mut cells, emit).and_then(|()| match first_line {
        None => Err(Cause::Empty.into()),
        line => cells.finish().map_err(|cause| Failure(line, cause)),
    });
    outcome.map_err(|Failure(line, cause)| DataError { path: path.into(), line, cause })
}

fn dispatch(
    path: &Path,
    meter: &Meter,
    cells: &mut Cells,
    emit: &mut Emit<'_>,
) -> Result<(), Failure> {
    let text = Text::open(path, meter.clone())?;
    if text.head().starts_with(b"PAR1") {
        return parquet::read(path, meter, cells, emit);
    }
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let is_named_json = name.split('.').skip(1).any(|part| matches!(part, "json" | "jsonl"));
    match text.head().trim_ascii_start() {
        [] => Ok(()),
        [b'{', ..] => json::read_lines(text, cells, emit),
        [b'[', rest @ ..] if matches!(rest.trim_ascii_start(), [b'{' | b']', ..]) => {
            json::read_array(text, cells, emit)
        }
        // Then the message is about the first line's JSON, not about a missing header.
        _ if is_named_json => json::read_lines(text, cells, emit),
        _ => delimited::read(text, cells, emit),
    }
}
