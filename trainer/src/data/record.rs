//! How a row's cells become a function and what is known about it.

use super::field::BEFORE_FIX;
use super::formats::{self, Cells, Input, Slot, Wanted, same_name};
use super::{Cause, DataError, Field, Value, parse_label};
use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::path::Path;
use vulngate_host::source::source_lines;

/// What a file is read as.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Table {
    /// Functions with labels.
    #[default]
    Labelled,
    /// The same with every other column, and the file's checksum: all that an audit looks at.
    Whole,
    /// Functions.
    Functions,
}

/// What to take from a file.
#[derive(Clone, Debug, Default)]
pub struct Columns {
    /// What the file is.
    pub table: Table,
    /// Names that replace the usual ones. Each must be in the file.
    pub named: Vec<(Field, String)>,
}

impl Columns {
    pub(super) fn name_of(&self, field: Field) -> Option<&String> {
        self.named.iter().find(|(named, _)| *named == field).map(|(_, name)| name)
    }
}

/// The columns that a file's rows were taken from.
pub type Taken = BTreeSet<(Field, String)>;

/// One row of a file, as it stands.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Record {
    /// The line where it starts; in a JSON document or Parquet, its number.
    pub line: u64,
    /// The function before any fix. Never blank.
    pub code: Option<Vec<u8>>,
    /// Its label.
    pub vulnerable: Option<bool>,
    /// Its identifier, if a column was named for that.
    pub id: Option<Value>,
    /// What else is known about it.
    pub metadata: Vec<(Field, Box<str>)>,
}

pub(super) fn lookup(metadata: &[(Field, Box<str>)], field: Field) -> Option<&str> {
    metadata.iter().find(|(known, _)| *known == field).map(|(_, value)| &**value)
}

/// Hands each row of a file to `visit`, in order, until it breaks.
pub fn read(
    path: &Path,
    columns: &Columns,
    mut visit: impl FnMut(Record) -> ControlFlow<()>,
) -> Result<Taken, DataError> {
    let (mut recorder, mut cells) = Recorder::new(columns, path);
    let input = Input::File { is_kept: columns.table != Table::Functions };
    formats::read(path, input, &mut cells, |slots, line| Ok(visit(recorder.take(slots, line)?)))?;
    Ok(recorder.taken(&cells.slots))
}

/// Makes the records of one file.
pub(super) struct Recorder {
    /// What each slot of a wanted column holds.
    fields: Vec<Field>,
    /// Whether any row's value came from it.
    is_taken: Vec<bool>,
    needs_label: bool,
    /// ReVeal keeps each class in a file of its own.
    label_of_file: Option<bool>,
}

impl Recorder {
    pub(super) fn new(columns: &Columns, path: &Path) -> (Self, Cells) {
        let label_of_file = match path.file_prefix().unwrap_or_default().as_encoded_bytes() {
            stem if same_name(stem, "vulnerables") => Some(true),
            stem if same_name(stem, "non-vulnerables") => Some(false),
            _ => None,
        };
        let needs_label = columns.table != Table::Functions;
        let mut fields =
            if needs_label { Field::USUAL } else { &[Field::Code, Field::Label] }.to_vec();
        // Where every column is kept, the identifier is found among those.
        if columns.table != Table::Whole && columns.name_of(Field::Id).is_some() {
            fields.push(Field::Id);
        }
        let is_named = |name: &str| {
            columns
                .named
                .iter()
                .any(|(field, named)| fields.contains(field) && same_name(named, name))
        };
        let wanted = |&field: &Field| {
            let usual = field.names().iter().filter(|name| !is_named(name));
            let named = columns.name_of(field);
            let is_label_needed = field == Field::Label && needs_label && label_of_file.is_none();
            Wanted {
                holds: field.name(),
                names: match named {
                    Some(name) => vec![name.clone()],
                    None => usual.map(|&name| name.into()).collect(),
                },
                required: named.is_some() || field == Field::Code || is_label_needed,
                is_code: field == Field::Code,
            }
        };
        let cells = Cells::new(fields.iter().map(wanted).collect(), columns.table == Table::Whole);
        let fields: Vec<_> =
            cells.slots.iter().flat_map(|slot| slot.wanted).map(|at| fields[at]).collect();
        let is_taken = vec![false; fields.len()];
        (Self { fields, is_taken, needs_label, label_of_file }, cells)
    }

    /// Takes the code and the label out of the slots, and leaves the rest there.
    pub(super) fn take(&mut self, slots: &mut [Slot], line: u64) -> Result<Record, Cause> {
        let vulnerable = self.label(slots)?;
        let mut record = Record { line, vulnerable, ..Record::default() };
        // Beside `func_before`, the `func` of a vulnerable row is the fixed function.
        let only_before_fix = vulnerable == Some(true)
            && slots
                .iter()
                .any(|slot| slot.present && slot.name == BEFORE_FIX && slot.wanted.is_some());
        for ((slot, &field), is_taken) in slots.iter_mut().zip(&self.fields).zip(&mut self.is_taken)
        {
            let Some(value) = &slot.value else { continue };
            match field {
                Field::Label => continue,
                Field::Id => record.id = slot.value.take(),
                Field::Code => {
                    let is_fix = only_before_fix && slot.name != BEFORE_FIX;
                    if is_fix || record.code.is_some() || value.bytes().trim_ascii().is_empty() {
                        continue;
                    }
                    record.code = slot.value.take().map(Value::into_bytes);
                }
                _ => match value.text() {
                    Some(text) if lookup(&record.metadata, field).is_none() => {
                        record.metadata.push((field, text.into()));
                    }
                    _ => continue,
                },
            }
            *is_taken = true;
        }
        if let Some(lines) = linevul_flaw_lines(&record) {
            record.metadata.push((Field::FlawLines, lines.into()));
        }
        Ok(record)
    }

    /// Only the best label column counts: another may mean something else.
    fn label(&mut self, slots: &mut [Slot]) -> Result<Option<bool>, Cause> {
        let is_label = |&at: &usize| self.fields[at] == Field::Label && slots[at].present;
        let Some(at) = (0..self.fields.len()).find(is_label) else { return Ok(self.label_of_file) };
        self.is_taken[at] = true;
        match slots[at].value.take().map_or(Ok(None), |value| parse_label(value.bytes())) {
            Err(_) if !self.needs_label => Ok(None),
            label => label,
        }
    }

    /// What a slot's values were taken as.
    pub(super) fn taken_as(&self, slot: usize) -> Option<Field> {
        self.fields.get(slot).copied().filter(|_| self.is_taken[slot])
    }

    pub(super) fn taken(&self, slots: &[Slot]) -> Taken {
        let taken = |(at, slot): (usize, &Slot)| Some((self.taken_as(at)?, slot.name.clone()));
        slots.iter().enumerate().filter_map(taken).collect()
    }
}

/// LineVul numbers the lines of its own copy of the code, so their text has the last word.
fn linevul_flaw_lines(record: &Record) -> Option<String> {
    let get = |field| lookup(&record.metadata, field);
    if get(Field::FlawLines).is_some() || get(Field::FlawIndices).or(get(Field::FlawText)).is_none()
    {
        return None;
    }
    let indices = get(Field::FlawIndices).unwrap_or_default().split([',', ' ', '[', ']']);
    let by_index: BTreeSet<_> =
        indices.filter_map(|index| index.parse::<f64>().ok()).map(|index| index as usize).collect();
    let texts = get(Field::FlawText).unwrap_or_default().split("/~/").map(str::trim);
    let texts: BTreeSet<_> = texts.filter(|text| !text.is_empty()).map(str::as_bytes).collect();
    let lines = source_lines(record.code.as_ref()?).enumerate();
    let by_text: BTreeSet<_> =
        lines.filter(|(_, line)| texts.contains(line.trim_ascii())).map(|(at, _)| at).collect();
    let agreed = &by_index & &by_text;
    let flawed = [agreed, by_text, by_index].into_iter().find(|lines| !lines.is_empty())?;
    Some(
        flawed
            .iter()
            .map(|index| index.saturating_add(1).to_string())
            .collect::<Vec<_>>()
            .join(" "),
    )
}
