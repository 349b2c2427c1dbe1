//! Labelled functions in memory.

use super::example::Example;
use super::fingerprint::fingerprints;
use super::formats::{self, Frame, Input, Slot, same_name};
use super::record::{Recorder, lookup};
use super::{Cause, Column, Columns, DataError, Field, Record, Table, Taken, Value, pairs};
use rayon::prelude::*;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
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
    /// How many rows precede it there, usable or not.
    pub number: usize,
    /// What else is known about it.
    pub metadata: Vec<(Field, Box<str>)>,
}

impl Row {
    /// One item of its metadata.
    pub fn get(&self, field: Field) -> Option<&str> {
        lookup(&self.metadata, field)
    }

    /// Its code and label.
    pub fn example(&self) -> Example<'_> {
        Example { code: &self.code, vulnerable: self.vulnerable }
    }
}

/// A row without code or without a label.
#[derive(Clone, Copy, Debug)]
pub struct Unusable {
    /// [`Field::Code`], or else [`Field::Label`].
    pub lacks: Field,
    /// Its label.
    pub vulnerable: Option<bool>,
    /// Its line.
    pub line: u64,
    /// How many rows precede it in its file.
    pub number: usize,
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
    /// The other rows.
    pub unusable: Vec<Unusable>,
    /// Whether adjacent rows were taken as pairs.
    pub has_adjacent_pairs: bool,
    /// With [`Table::Whole`], the SHA-256 of the file.
    pub sha256: Option<[u8; 32]>,
    /// With [`Table::Whole`], every column but the code and the label.
    pub others: Vec<Column>,
}

impl Source {
    /// The lines of the rows that are left out for lack of this.
    pub fn lines_without(&self, field: Field) -> Vec<u64> {
        self.unusable.iter().filter(|row| row.lacks == field).map(|row| row.line).collect()
    }

    /// The identifier of the row with this number, if the file has a column of them.
    pub fn id(&self, number: usize) -> Option<&Value> {
        let (_, name) = self.columns.iter().find(|(field, _)| *field == Field::Id)?;
        self.others.iter().find(|column| column.name == *name)?.get(number)
    }

    /// Finds the column of identifiers among the others: by `name`, or else by its looks.
    fn find_id(&mut self, name: Option<&String>) -> Result<(), Cause> {
        let rows = self.rows + self.unusable.len();
        let ending_in =
            |endings| self.others.iter().find(|column| column.identifies(rows, endings));
        let found = match name {
            Some(name) => self.others.iter().find(|column| same_name(name, &column.name)),
            // The index that pandas adds is the last resort.
            None => ending_in(&["id", "idx"][..]).or_else(|| ending_in(&["index", "unnamed: 0"])),
        };
        match (found, name) {
            (Some(column), _) => self.columns.extend([(Field::Id, column.name.clone())]),
            (None, None) => {}
            (None, Some(name)) => {
                let found = self.others.iter().map(|column| column.name.clone()).collect();
                let wanted = vec![name.clone()];
                return Err(Cause::NoColumn { holds: Field::Id.name(), wanted, found });
            }
        }
        Ok(())
    }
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
        paths.iter().try_for_each(|path| data.add(path, Input::File { is_kept: true }, columns))?;
        Ok(data)
    }

    /// Takes tables in memory as it would files of these names. A row's line is its number, from 1.
    pub fn from_frames(
        frames: impl IntoIterator<Item = (PathBuf, Frame)>,
        columns: &Columns,
    ) -> Result<Self, DataError> {
        let mut data = Self::default();
        for (name, frame) in frames {
            data.add(&name, Input::Memory(frame), columns)?;
        }
        Ok(data)
    }

    fn add(&mut self, path: &Path, input: Input, columns: &Columns) -> Result<(), DataError> {
        let (mut recorder, mut cells) = Recorder::new(columns, path);
        let mut source = Source { path: path.into(), ..Source::default() };
        let first_row = self.rows.len();
        let is_whole = columns.table == Table::Whole;
        let sha256 = formats::read(path, input, &mut cells, |slots, line| {
            let record = recorder.take(slots, line)?;
            let number = source.rows + source.unusable.len();
            if is_whole {
                keep(slots, number, &mut source.others);
            }
            self.push(record, number, &mut source);
            Ok(ControlFlow::Continue(()))
        })?;
        source.sha256 = sha256;
        source.columns = recorder.taken(&cells.slots);
        let rows_in_file = source.rows + source.unusable.len();
        source.has_adjacent_pairs = pairs::pair_adjacent(&mut self.rows[first_row..], rows_in_file);
        if is_whole {
            source.others = named(source.others, cells.slots, &recorder);
            let found = source.find_id(columns.name_of(Field::Id));
            found.map_err(|cause| DataError { path: path.into(), line: None, cause })?;
        }
        self.sources.push(source);
        Ok(())
    }

    fn push(&mut self, record: Record, number: usize, source: &mut Source) {
        let Record { line, code, vulnerable, metadata, .. } = record;
        let unusable = |lacks| Unusable { lacks, vulnerable, line, number };
        match (code, vulnerable) {
            (None, _) => source.unusable.push(unusable(Field::Code)),
            (_, None) => source.unusable.push(unusable(Field::Label)),
            (Some(code), Some(vulnerable)) => {
                source.rows += 1;
                let source = self.sources.len();
                self.rows.push(Row {
                    code: code.into(),
                    vulnerable,
                    source,
                    line,
                    number,
                    metadata,
                });
            }
        }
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

/// Moves what is left in each slot to its column.
fn keep(slots: &mut [Slot], number: usize, columns: &mut Vec<Column>) {
    columns.resize_with(slots.len(), Column::default);
    for (slot, column) in slots.iter_mut().zip(columns) {
        if let Some(value) = slot.value.take() {
            column.set(number, value);
        }
    }
}

/// Of the slots' columns, those that the file has and that the code and the label did not empty.
fn named(columns: Vec<Column>, slots: Vec<Slot>, recorder: &Recorder) -> Vec<Column> {
    let named =
        columns.into_iter().zip(slots).enumerate().filter_map(|(at, (mut column, slot))| {
            column.name = slot.spelling?;
            column.field = recorder.taken_as(at);
            let is_emptied =
                matches!(column.field, Some(Field::Code | Field::Label)) && column.is_blank();
            (!is_emptied).then_some(column)
        });
    named.collect()
}
