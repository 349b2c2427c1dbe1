//! Clean splits as JSON Lines, with every column that their rows came with.

use crate::data::{BEFORE_FIX, Column, Dataset, Field, Row, Source, Value, pairs, same_name};
use indexmap::IndexMap;
use std::borrow::Cow;
use std::io::{self, Write};

/// Writes rows so that they are read back as they were meant, with no names given.
pub(super) struct Writer<'a> {
    data: &'a Dataset,
    /// Each row's pair, if several files have pairs: each numbers its own.
    pairs: Option<Vec<usize>>,
    layouts: Vec<Layout<'a>>,
}

/// How one file's rows are written, after their code and label.
struct Layout<'a> {
    /// What no column of a usual name holds. These are written under their first usual names.
    added: Vec<Field>,
    /// The file's own columns, and what they are called here.
    columns: Vec<(String, &'a Column)>,
}

impl<'a> Layout<'a> {
    fn of(source: &'a Source, renumbers_pairs: bool) -> Self {
        let is_usual =
            |name: &str, field: Field| field.names().iter().any(|it| same_name(it, name));
        let is_found_again = |field| {
            let mut columns = source.others.iter();
            columns.any(|column| column.field == Some(field) && is_usual(&column.name, field))
        };
        let taken = source.columns.iter().map(|(field, _)| *field);
        let taken = taken.filter(|field| !matches!(field, Field::Code | Field::Label | Field::Id));
        let mut added: Vec<_> =
            taken.chain(source.has_adjacent_pairs.then_some(Field::Pair)).collect();
        added.retain(|&field| !is_found_again(field) || (field == Field::Pair && renumbers_pairs));
        added.dedup();
        let ours = added.iter().map(|field| field.names()[0]).chain([BEFORE_FIX, CODE, LABEL]);
        let named =
            |column: &'a Column| match ours.clone().any(|name| same_name(name, &column.name)) {
                true => (format!("original_{}", column.name), column),
                false => (column.name.clone(), column),
            };
        let columns = source.others.iter().map(named).collect();
        Self { added, columns }
    }
}

const CODE: &str = "func";
const LABEL: &str = "target";

impl<'a> Writer<'a> {
    pub(super) fn new(data: &'a Dataset) -> Self {
        let paired = data.rows.iter().filter(|row| row.get(Field::Pair).is_some());
        let files: rustc_hash::FxHashSet<_> = paired.map(|row| row.source).collect();
        let pairs = (files.len() > 1).then(|| pairs::groups(&data.rows));
        let layouts = data.sources.iter().map(|file| Layout::of(file, pairs.is_some())).collect();
        Self { data, pairs, layouts }
    }

    pub(super) fn write(&self, out: &mut dyn Write, rows: &[usize]) -> io::Result<()> {
        for &at in rows {
            serde_json::to_writer(&mut *out, &self.record(at, &self.data.rows[at]))?;
            writeln!(out)?;
        }
        Ok(())
    }

    fn record(&self, at: usize, row: &Row) -> IndexMap<&str, Option<Cow<'_, Value>>> {
        let number = |number: usize| Value::Json(number.to_string());
        let mut record = IndexMap::new();
        record.insert(CODE, Some(Cow::Owned(Value::Text(row.code.to_vec()))));
        record.insert(LABEL, Some(Cow::Owned(number(row.vulnerable.into()))));
        let layout = &self.layouts[row.source];
        for &field in &layout.added {
            let value = row.get(field).map(|text| match &self.pairs {
                Some(pairs) if field == Field::Pair => number(pairs[at]),
                _ => Value::Text(text.into()),
            });
            record.insert(field.names()[0], value.map(Cow::Owned));
        }
        for (name, column) in &layout.columns {
            record.entry(name).or_insert(column.get(row.number).map(Cow::Borrowed));
        }
        record
    }
}
