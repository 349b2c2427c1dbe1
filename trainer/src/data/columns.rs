//! Which column holds what, and how a row's cells become a [`Record`].

use super::{Cause, Record, Taken};
use bstr::ByteSlice;
use std::path::Path;

const BEFORE_FIX: &str = "func_before";

macro_rules! fields {
    ($($field:ident $label:literal $doc:literal $names:expr,)*) => {
        /// What a column can hold.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Field {
            $(#[doc = $doc] $field,)*
        }

        impl Field {
            /// The usual names of its column, best first.
            pub fn names(self) -> &'static [&'static str] {
                match self {
                    $(Self::$field => &$names,)*
                }
            }
        }

        impl std::fmt::Display for Field {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(match self {
                    $(Self::$field => $label,)*
                })
            }
        }
    };
}

fields! {
    Code "code" "The function's source."
        [BEFORE_FIX, "func", "code", "function", "processed_func", "source_code"],
    Label "label" "Whether it is vulnerable."
        ["target", "vul", "is_vul", "label", "vulnerable", "is_vulnerable"],
    Project "project" "The project that it comes from." ["project", "repo_name"],
    Commit "commit" "The commit that fixed it, or its neighbours."
        ["commit_id", "commit_hash", "commit"],
    Cve "cve" "The CVE of that commit." ["cve", "cve_id"],
    Cwe "cwe" "The kind of weakness." ["cwe", "cwe_id", "cwe_ids"],
    Date "date" "When it was published." ["publish_date", "commit_date", "date"],
    Pair "pair" "Shared by a vulnerable function and its fix." ["pair_id"],
    Lineage "lineage" "Shared by generated functions from one template." ["lineage"],
    FlawLines "flaw lines" "The lines that the fix removed, counted from 1." ["flaw_lines"],
    Probability "probability" "A model's prediction." ["probability", "prob", "score", "prediction"],
    Flagged "flagged" "Its verdict." ["flagged"],
    Row "row" "The row that it is for." ["row"],
    Seed "seed" "The seed of the folds that it was made on." ["seed"],
    Fold "fold" "The fold that tests a row." ["fold"],
    Protocol "protocol" "The way of evaluating that the fold belongs to." ["protocol"],
    Model "model" "The model that a claim is about." ["model", "variant"],
    Metric "metric" "What is claimed to be measured." ["metric"],
    Value "value" "The claimed figure." ["value"],
}

/// What a file is read as.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Table {
    /// Functions with labels.
    #[default]
    Labelled,
    /// Functions.
    Functions,
    /// An outside model's predictions.
    Predictions,
    /// The folds of a report.
    Folds,
    /// Claimed results.
    Claims,
}

impl Table {
    /// Its fields, and how many of the first ones it must have.
    fn fields(self) -> (&'static [Field], usize) {
        use Field::*;
        match self {
            Self::Labelled => {
                (&[Code, Label, Project, Commit, Cve, Cwe, Date, Pair, Lineage, FlawLines], 2)
            }
            Self::Functions => (&[Code, Label], 1),
            Self::Predictions => (&[Probability, Flagged, Row, Seed, Label], 1),
            Self::Folds => (&[Fold, Row, Seed, Protocol, Label], 5),
            Self::Claims => (&[Value, Model, Metric], 3),
        }
    }
}

/// What to take from a file.
#[derive(Clone, Debug, Default)]
pub struct Columns {
    /// What the file is.
    pub table: Table,
    /// Names that replace the usual ones. Each must be in the file.
    pub named: Vec<(Field, String)>,
}

struct Cell {
    field: Field,
    name: String,
    required: bool,
    /// Whether the current row has this column, even if empty, and whether any row had.
    present: bool,
    seen: bool,
    taken: bool,
    value: Option<Vec<u8>>,
}

/// The current row's value for every column that could be of use, best names first.
pub(super) struct Cells {
    cells: Vec<Cell>,
    table: Table,
    /// ReVeal keeps each class in a file of its own.
    label_of_file: Option<bool>,
}

/// Letter case, spaces and punctuation do not tell columns apart.
pub(crate) fn letters(name: &[u8]) -> impl Iterator<Item = u8> {
    let significant = |byte: &&u8| !byte.is_ascii() || byte.is_ascii_alphanumeric();
    name.iter().filter(significant).map(u8::to_ascii_lowercase)
}

impl Cells {
    pub(super) fn new(columns: &Columns, path: &Path) -> Self {
        let cell = |field, name: &str, required| {
            let (present, seen, taken) = Default::default();
            Cell { field, name: name.into(), required, present, seen, taken, value: None }
        };
        let mut cells: Vec<_> =
            columns.named.iter().map(|(field, name)| cell(*field, name, true)).collect();
        for &field in columns.table.fields().0 {
            if columns.named.iter().all(|(named, _)| *named != field) {
                cells.extend(field.names().iter().map(|name| cell(field, name, false)));
            }
        }
        let stem = path.file_prefix().unwrap_or_default().as_encoded_bytes();
        let label_of_file = match &*letters(stem).collect::<Vec<_>>() {
            b"vulnerables" => Some(true),
            b"nonvulnerables" => Some(false),
            _ => None,
        };
        Self { cells, table: columns.table, label_of_file }
    }

    /// The cell for a column of this name, if it is wanted.
    pub(super) fn find(&self, name: &[u8]) -> Option<usize> {
        let exact = self.cells.iter().position(|cell| cell.name.as_bytes() == name);
        let alike = |cell: &Cell| letters(cell.name.as_bytes()).eq(letters(name));
        exact.or_else(|| self.cells.iter().position(alike))
    }

    pub(super) fn field(&self, cell: usize) -> Field {
        self.cells[cell].field
    }

    /// The field that every file of this kind has.
    pub(super) fn key(&self) -> Field {
        self.table.fields().0[0]
    }

    /// Whether a row cannot do without this cell.
    pub(super) fn is_needed(&self, cell: usize) -> bool {
        let ((fields, needed), cell) = (self.table.fields(), &self.cells[cell]);
        let is_given = cell.field == Field::Label && self.label_of_file.is_some();
        cell.required || (fields[..needed].contains(&cell.field) && !is_given)
    }

    pub(super) fn set(&mut self, cell: usize, value: Option<Vec<u8>>) -> Result<(), Cause> {
        let cell = &mut self.cells[cell];
        if std::mem::replace(&mut cell.present, true) {
            return Err(Cause::RepeatedColumn(cell.name.clone()));
        }
        (cell.seen, cell.value) = (true, value);
        Ok(())
    }

    /// Ends the row.
    pub(super) fn take(&mut self, line: u64) -> Result<Record, Cause> {
        // Only the best label column counts: another may mean something else.
        let label = self.cells.iter_mut().find(|cell| cell.field == Field::Label && cell.present);
        let vulnerable = match label {
            Some(cell) => {
                cell.taken = true;
                match parse_label(cell.value.as_deref().unwrap_or_default()) {
                    Err(_) if self.table == Table::Functions => None,
                    label => label?,
                }
            }
            None => self.label_of_file,
        };
        // Beside `func_before`, the `func` of a vulnerable row is the fixed function.
        let only_before_fix = vulnerable == Some(true)
            && self.cells.iter().any(|cell| cell.name == BEFORE_FIX && cell.present);
        let mut record = Record { line, vulnerable, ..Record::default() };
        for cell in self.cells.iter_mut().filter(|cell| cell.present) {
            cell.present = false;
            let Some(value) = cell.value.take() else { continue };
            if cell.field == Field::Code {
                let needed = record.code.as_ref().is_none_or(Vec::is_empty);
                if needed && (!only_before_fix || cell.name == BEFORE_FIX) {
                    cell.taken |= !value.is_empty();
                    record.code = Some(value);
                }
            } else if cell.field != Field::Label
                && !is_missing(value.trim_ascii())
                && record.metadata.iter().all(|(field, _)| *field != cell.field)
            {
                cell.taken = true;
                record.metadata.push((cell.field, value.trim_ascii().to_str_lossy().into()));
            }
        }
        Ok(record)
    }

    pub(super) fn missing(&self, field: Field) -> Cause {
        let names = self.cells.iter().filter(|cell| cell.field == field).map(|cell| &*cell.name);
        Cause::NoColumn { field, wanted: names.collect::<Vec<_>>().join(", ") }
    }

    /// Ends the file.
    pub(super) fn finish(&self) -> Result<Taken, Cause> {
        for (at, cell) in self.cells.iter().enumerate() {
            let seen = self.cells.iter().any(|other| other.field == cell.field && other.seen);
            if self.is_needed(at) && !seen {
                return Err(self.missing(cell.field));
            }
        }
        let taken = self.cells.iter().filter(|cell| cell.taken);
        Ok(taken.map(|cell| (cell.field, cell.name.clone())).collect())
    }
}

/// The ways that pandas, R and spreadsheets write "no value".
fn is_missing(value: &[u8]) -> bool {
    let marks = ["", "nan", "null", "none", "na", "n/a", "#n/a", "<na>"];
    marks.iter().any(|mark| value.eq_ignore_ascii_case(mark.as_bytes()))
}

pub(crate) fn parse_label(value: &[u8]) -> Result<Option<bool>, Cause> {
    let text = value.trim().to_str_lossy().to_lowercase();
    // A decimal comma cannot be a thousands mark in "1,0", but could be in "1,000".
    let number = if text.ends_with(",000") { None } else { text.replace(',', ".").parse().ok() };
    match (&*text, number) {
        _ if is_missing(text.as_bytes()) => Ok(None),
        ("true" | "yes", _) | (_, Some(1.0f64)) => Ok(Some(true)),
        ("false" | "no", _) | (_, Some(0.0)) => Ok(Some(false)),
        _ => Err(Cause::Label(value.to_str_lossy().chars().take(40).collect())),
    }
}
