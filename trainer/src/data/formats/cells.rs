//! One row's cells, which every format fills in the same way.

use crate::data::{Cause, Value};
use bstr::ByteSlice;

/// A table of embeddings has about a thousand.
const MAX_COLUMNS: usize = 4096;
/// How many of a file's names an error shows.
const NAMES_SHOWN: usize = 12;

/// A column that a reader has a use for.
pub(in crate::data) struct Wanted {
    pub holds: &'static str,
    /// Best first.
    pub names: Vec<String>,
    pub required: bool,
    /// Code must be a string, of any bytes.
    pub is_code: bool,
}

/// The place of one column's value in the current row.
#[derive(Default)]
pub(in crate::data) struct Slot {
    pub name: String,
    /// The name as the file spells it, once a row has had this column.
    pub spelling: Option<String>,
    /// Which wanted column it may be.
    pub wanted: Option<usize>,
    /// Whether the current row has this column, even if empty.
    pub present: bool,
    pub value: Option<Value>,
}

/// A slot for each name of each wanted column, in that order, and then for any others that are kept.
pub(in crate::data) struct Cells {
    /// A file is recognised by the first.
    wanted: Vec<Wanted>,
    pub slots: Vec<Slot>,
    pub keeps_all: bool,
    names_found: Vec<String>,
}

/// Letter case, spaces and punctuation do not tell names apart.
pub(crate) fn same_name(a: impl AsRef<[u8]>, b: impl AsRef<[u8]>) -> bool {
    fn letters(name: &[u8]) -> impl Iterator<Item = u8> {
        let significant = |byte: &&u8| !byte.is_ascii() || byte.is_ascii_alphanumeric();
        name.iter().filter(significant).map(u8::to_ascii_lowercase)
    }
    letters(a.as_ref()).eq(letters(b.as_ref()))
}

impl Cells {
    pub fn new(wanted: Vec<Wanted>, keeps_all: bool) -> Self {
        let slots = wanted.iter().enumerate().flat_map(|(at, column)| {
            let slot = move |name: &String| Slot {
                name: name.clone(),
                wanted: Some(at),
                ..Slot::default()
            };
            column.names.iter().map(slot)
        });
        Self { slots: slots.collect(), wanted, keeps_all, names_found: Vec::new() }
    }

    /// The slot of a wanted column of this name.
    pub(super) fn known(&self, name: &[u8]) -> Option<usize> {
        let wanted = || self.slots.iter().take_while(|slot| slot.wanted.is_some());
        let exact = wanted().position(|slot| slot.name.as_bytes() == name);
        exact.or_else(|| wanted().position(|slot| same_name(&slot.name, name)))
    }

    /// Whether this is the column that every file of its kind has.
    pub(super) fn is_key(&self, slot: usize) -> bool {
        self.slots[slot].wanted == Some(0)
    }

    pub(super) fn is_code(&self, slot: usize) -> bool {
        self.slots[slot].wanted.is_some_and(|at| self.wanted[at].is_code)
    }

    pub(super) fn is_required(&self, slot: usize) -> bool {
        self.slots[slot].wanted.is_some_and(|at| self.wanted[at].required)
    }

    /// The slot of a column that the file has, unless it is of no use.
    pub(super) fn find(&mut self, name: &[u8]) -> Result<Option<usize>, Cause> {
        let spelling = name.trim_ascii().to_str_lossy().into_owned();
        if self.names_found.len() < NAMES_SHOWN && !self.names_found.contains(&spelling) {
            self.names_found.push(spelling.clone());
        }
        let slot = match self.known(name).or_else(|| self.other(&spelling)) {
            Some(slot) => slot,
            None if !self.keeps_all => return Ok(None),
            None if self.slots.len() >= MAX_COLUMNS => {
                return Err(Cause::Value(format!("more than the limit of {MAX_COLUMNS} columns")));
            }
            None => {
                self.slots.push(Slot { name: spelling.clone(), ..Slot::default() });
                self.slots.len() - 1
            }
        };
        self.slots[slot].spelling.get_or_insert(spelling);
        Ok(Some(slot))
    }

    fn other(&self, name: &str) -> Option<usize> {
        self.slots.iter().position(|slot| slot.wanted.is_none() && slot.name == name)
    }

    /// The slot of each column of a header. Blank and repeated names are numbered, as pandas does.
    pub(super) fn find_all<'a>(
        &mut self,
        header: impl Iterator<Item = &'a [u8]>,
    ) -> Result<Vec<Option<usize>>, Cause> {
        let slots = header.enumerate().map(|(at, name)| match &*name.trim_ascii().to_str_lossy() {
            "" => self.find(format!("Unnamed: {at}").as_bytes()),
            name if self.other(name).is_some() => self.find(format!("{name}.{at}").as_bytes()),
            _ => self.find(name),
        });
        slots.collect()
    }

    pub(super) fn set(&mut self, slot: usize, value: Option<Value>) -> Result<(), Cause> {
        let slot = &mut self.slots[slot];
        if slot.present && slot.wanted.is_some() {
            return Err(Cause::RepeatedColumn(slot.name.clone()));
        }
        slot.present = true;
        slot.value = value;
        Ok(())
    }

    pub(super) fn clear(&mut self) {
        for slot in self.slots.iter_mut().filter(|slot| slot.present) {
            slot.present = false;
            slot.value = None;
        }
    }

    /// Fails if a required column has not been found.
    pub(super) fn check_required(&self) -> Result<(), Cause> {
        let is_found =
            |at| self.slots.iter().any(|slot| slot.wanted == Some(at) && slot.spelling.is_some());
        match self.wanted.iter().enumerate().find(|(at, column)| column.required && !is_found(*at))
        {
            None => Ok(()),
            Some((_, column)) => Err(Cause::NoColumn {
                holds: column.holds,
                wanted: column.names.clone(),
                found: self.names_found.iter().map(|name| shortened(name)).collect(),
            }),
        }
    }
}

fn shortened(name: &str) -> String {
    vulngate_host::text::excerpt(name.as_bytes(), 30)
}
