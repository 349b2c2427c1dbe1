//! A column that is kept as it is, for an audit to examine and to pass on.

use super::{Field, Value};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

/// A file's column. Each distinct value is held once: Big-Vul repeats a commit's whole patch in
/// each of its rows, which is most of its 11 GB.
#[derive(Clone, Debug, Default)]
pub struct Column {
    /// As the file spells it.
    pub name: String,
    /// What it was taken as, if anything.
    pub field: Option<Field>,
    values: IndexSet<Value, FxBuildHasher>,
    /// Each row's place in `values`.
    places: Vec<u32>,
}

/// The place of no value.
const NONE: u32 = u32::MAX;

impl Column {
    /// The value in the row with this [`Row::number`](super::Row::number).
    pub fn get(&self, number: usize) -> Option<&Value> {
        self.values.get_index(*self.places.get(number)? as usize)
    }

    /// Rows must come in order.
    pub(super) fn set(&mut self, number: usize, value: Value) {
        self.places.resize(number, NONE);
        self.places.push(self.values.insert_full(value).0 as u32);
    }

    pub(super) fn is_blank(&self) -> bool {
        self.values.iter().all(|value| value.bytes().trim_ascii().is_empty())
    }

    /// Whether its name ends in one of these ways, and each of so many rows has a value of its own.
    pub(super) fn identifies(&self, rows: usize, endings: &[&str]) -> bool {
        let name = self.name.to_lowercase();
        let is_named_so = endings.iter().any(|ending| name.ends_with(ending));
        is_named_so && self.field.is_none() && self.values.len() == rows
    }
}
