//! JSON Lines, and one JSON array of objects.

use super::columns::{Cells, Field};
use super::nan::{Place, WithoutNan};
use super::source::Text;
use super::{Cause, Emit, Failure};
use bstr::Finder;
use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::Value;
use std::fmt;
use std::io::{BufRead, BufReader};
use std::ops::ControlFlow;

pub(super) fn read_lines(
    text: Text,
    cells: &mut Cells,
    emit: &mut Emit<'_>,
) -> Result<(), Failure> {
    let mut input = BufReader::with_capacity(1 << 17, text);
    let (mut buffer, mut keys, nan) = (Vec::new(), Vec::new(), Finder::new("NaN"));
    for line in 1.. {
        buffer.clear();
        if input.read_until(b'\n', &mut buffer).map_err(|e| Failure(Some(line), e.into()))? == 0 {
            break;
        }
        if nan.find(&buffer).is_some() {
            Place::default().blank_out(&mut buffer);
        }
        // Several objects share a "line" where lines end in a lone CR, or files were joined.
        let mut parser = serde_json::Deserializer::from_slice(buffer.trim_ascii_end());
        while parser.end().is_err() {
            let object = Object { cells, keys: &mut keys }.deserialize(&mut parser);
            object.map_err(|error| syntax(line, &error))?;
            if emit(cells, line)?.is_break() {
                return Ok(());
            }
        }
    }
    Ok(())
}

pub(super) fn read_array(
    text: Text,
    cells: &mut Cells,
    emit: &mut Emit<'_>,
) -> Result<(), Failure> {
    let mut parser =
        serde_json::Deserializer::from_reader(BufReader::new(WithoutNan(text, Place::default())));
    let mut stopped = None;
    let parsed = parser.deserialize_seq(Array { cells, emit, stopped: &mut stopped });
    let parsed = parsed.and_then(|()| parser.end());
    stopped.unwrap_or_else(|| parsed.map_err(|error| syntax(error.line() as u64, &error)))
}

fn syntax(line: u64, error: &serde_json::Error) -> Failure {
    let message = error.to_string();
    let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
    let cause: String = cause.chars().take(200).collect();
    Failure(
        Some(line),
        Cause::Syntax(format!("invalid JSON at column {}: {cause}", error.column())),
    )
}

struct Array<'a, 'e> {
    cells: &'a mut Cells,
    emit: &'a mut Emit<'e>,
    /// Why the array was left before its end.
    stopped: &'a mut Option<Result<(), Failure>>,
}

impl<'de> Visitor<'de> for Array<'_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an array of objects")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut rows: A) -> Result<(), A::Error> {
        let (mut number, mut keys) = (0, Vec::new());
        while rows.next_element_seed(Object { cells: self.cells, keys: &mut keys })?.is_some() {
            number += 1;
            let outcome = (self.emit)(self.cells, number);
            if !matches!(outcome, Ok(ControlFlow::Continue(()))) {
                *self.stopped = Some(outcome.map(drop));
                break;
            }
        }
        Ok(())
    }
}

/// Fills the cells from one object.
struct Object<'a> {
    cells: &'a mut Cells,
    /// The previous row's keys and their cells. Rows nearly always repeat them in order.
    keys: &'a mut Vec<(Vec<u8>, Option<usize>)>,
}

impl<'de> DeserializeSeed<'de> for Object<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<(), D::Error> {
        parser.deserialize_map(self)
    }
}

impl<'de> Visitor<'de> for Object<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let mut at = 0;
        while let Some(Bytes(key)) = map.next_key()? {
            if self.keys.get(at).is_none_or(|(known, _)| *known != key) {
                let cell = self.cells.find(&key);
                self.keys.truncate(at);
                self.keys.push((key, cell));
            }
            match self.keys[at].1 {
                None => drop(map.next_value::<IgnoredAny>()?),
                Some(cell) => {
                    let value = match self.cells.field(cell) {
                        Field::Code => map.next_value::<Option<Bytes>>()?.map(|code| code.0),
                        _ => plain_text(map.next_value()?).map(String::into_bytes),
                    };
                    self.cells.set(cell, value).map_err(de::Error::custom)?;
                }
            }
            at += 1;
        }
        Ok(())
    }
}

fn plain_text(value: Value) -> Option<String> {
    match value {
        Value::Null => None,
        Value::String(text) => Some(text),
        Value::Array(items) => {
            Some(items.into_iter().filter_map(plain_text).collect::<Vec<_>>().join(" "))
        }
        other => Some(other.to_string()),
    }
}

/// A string that need not be valid Unicode: real source code often is not.
struct Bytes(Vec<u8>);

impl<'de> de::Deserialize<'de> for Bytes {
    fn deserialize<D: Deserializer<'de>>(parser: D) -> Result<Self, D::Error> {
        parser.deserialize_bytes(Bytes(Vec::new()))
    }
}

impl Visitor<'_> for Bytes {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Self, E> {
        Ok(Self(bytes.into()))
    }
}
