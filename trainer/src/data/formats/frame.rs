//! One JSON object that holds a whole table, as pandas writes it.
//!
//! Its entries are rows, as in Big-Vul's JSON; or columns, which is pandas' default; or the rows
//! are its `data`. Only the first kind can be streamed.

use super::json::{self, Rows};
use super::limits::Meter;
use super::source::Text;
use super::{Cells, Emit, Failure};
use indexmap::IndexMap;
use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;
use std::fmt;

/// The items of an object by key, or of an array by position.
type Items = IndexMap<String, Box<RawValue>>;

/// Whether the object at the start holds only objects and arrays, as far as `head` shows. A row of
/// JSON Lines has at least its code beside those.
pub(super) fn is_frame(head: &[u8]) -> bool {
    let mut rest = head;
    let mut entries = 0;
    loop {
        // Past the brace or the comma, the key and the colon.
        let Some(after_key) = rest.get(1..).and_then(after_value) else { return entries > 0 };
        let value = after_key.get(1..).unwrap_or_default().trim_ascii_start();
        if !matches!(value, [b'{' | b'[', ..]) {
            return false;
        }
        entries += 1;
        match after_value(value) {
            Some(after @ [b',', ..]) => rest = after,
            _ => return true,
        }
    }
}

fn after_value(json: &[u8]) -> Option<&[u8]> {
    let mut values = serde_json::Deserializer::from_slice(json).into_iter::<de::IgnoredAny>();
    values.next()?.ok()?;
    Some(json[values.byte_offset()..].trim_ascii_start())
}

pub(super) fn read(
    text: Text,
    meter: &Meter,
    cells: &mut Cells,
    emit: &mut Emit<'_>,
) -> Result<(), Failure> {
    let mut rows = Rows::new(cells, emit);
    let mut parser = json::document(text);
    let parsed = parser.deserialize_map(Entries { rows: &mut rows, meter });
    rows.finish(parsed.and_then(|()| parser.end()))
}

struct Entries<'a, 'r, 'e> {
    rows: &'a mut Rows<'r, 'e>,
    meter: &'a Meter,
}

impl<'de> Visitor<'de> for Entries<'_, '_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object of rows or of columns")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let Self { rows, meter } = self;
        let Some(name) = map.next_key::<String>()? else { return Ok(()) };
        let first = map.next_value_seed(Entry(meter))?;
        let is_key = |key: &String| {
            rows.cells.known(key.as_bytes()).is_some_and(|slot| rows.cells.is_key(slot))
        };
        if name.parse::<u64>().is_ok() || first.keys().any(is_key) {
            named_row(rows, first)?;
            while map.next_key::<de::IgnoredAny>()?.is_some() {
                map.next_value_seed(rows.object())?;
                rows.end_row()?;
            }
            return Ok(());
        }
        let mut entries = IndexMap::from([(name, first)]);
        while let Some(name) = map.next_key()? {
            entries.insert(name, map.next_value_seed(Entry(meter))?);
        }
        let holds_rows = |data: &Items| data.values().all(|row| row.get().starts_with(['{', '[']));
        if entries.get("data").is_some_and(holds_rows) {
            from_data(rows, entries).map_err(de::Error::custom)
        } else {
            from_columns(rows, entries)
        }
    }
}

fn named_row<E: de::Error>(
    rows: &mut Rows<'_, '_>,
    row: impl IntoIterator<Item = (impl AsRef<str>, Box<RawValue>)>,
) -> Result<(), E> {
    for (name, value) in row {
        if let Some(slot) = rows.cells.find(name.as_ref().as_bytes()).map_err(E::custom)? {
            rows.cells.set(slot, json::value(value)).map_err(E::custom)?;
        }
    }
    rows.end_row()
}

/// The rows are objects, or arrays in the order of `columns`.
fn from_data(
    rows: &mut Rows<'_, '_>,
    mut entries: IndexMap<String, Items>,
) -> serde_json::Result<()> {
    let names = entries.swap_remove("columns").unwrap_or_default().into_values();
    let names: Vec<String> =
        names.map(|name| serde_json::from_str(name.get())).collect::<Result<_, _>>()?;
    for row in entries.swap_remove("data").unwrap_or_default().into_values() {
        if row.get().starts_with('[') {
            named_row(rows, names.iter().zip(serde_json::from_str::<Vec<_>>(row.get())?))?;
        } else {
            named_row(rows, serde_json::from_str::<Items>(row.get())?)?;
        }
    }
    Ok(())
}

fn from_columns<E: de::Error>(
    rows: &mut Rows<'_, '_>,
    mut columns: IndexMap<String, Items>,
) -> Result<(), E> {
    let index = columns.values().flat_map(Items::keys);
    let index: Vec<_> = index.collect::<indexmap::IndexSet<_>>().into_iter().cloned().collect();
    for key in index {
        let row = columns.iter_mut();
        named_row(rows, row.filter_map(|(name, column)| Some((name, column.swap_remove(&key)?))))?;
    }
    Ok(())
}

/// Reads the items of one entry. Each counts as a row against the limit on a row's size.
struct Entry<'a>(&'a Meter);

impl<'de> DeserializeSeed<'de> for Entry<'_> {
    type Value = Items;

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<Items, D::Error> {
        parser.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Entry<'_> {
    type Value = Items;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a row or a column")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Items, A::Error> {
        let mut items = Items::new();
        while let Some((key, value)) = map.next_entry()? {
            self.0.end_item(items.len()).map_err(de::Error::custom)?;
            items.insert(key, value);
        }
        Ok(items)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Items, A::Error> {
        let mut items = Items::new();
        while let Some(value) = list.next_element()? {
            self.0.end_item(items.len()).map_err(de::Error::custom)?;
            items.insert(items.len().to_string(), value);
        }
        Ok(items)
    }
}
