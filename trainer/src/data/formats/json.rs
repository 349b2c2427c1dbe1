//! JSON Lines, and one JSON array of objects.

use super::nan::{Place, WithoutNan};
use super::source::Text;
use super::{Cells, Emit, Failure};
use crate::data::{Cause, Value};
use bstr::Finder;
use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;
use std::fmt;
use std::io::{BufRead, BufReader};
use std::ops::ControlFlow;

pub(super) fn read_lines(
    text: Text,
    cells: &mut Cells,
    emit: &mut Emit<'_>,
) -> Result<(), Failure> {
    let mut input = BufReader::with_capacity(1 << 17, text);
    let mut buffer = Vec::new();
    let mut keys = Keys::new();
    let nan = Finder::new("NaN");
    for line in 1.. {
        buffer.clear();
        if input.read_until(b'\n', &mut buffer).map_err(|error| Failure::at(line, error))? == 0 {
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
    let mut rows = Rows::new(cells, emit);
    let mut parser = document(text);
    let parsed = parser.deserialize_seq(&mut rows).and_then(|()| parser.end());
    rows.finish(parsed)
}

/// A parser of a whole file.
pub(super) fn document(text: Text) -> serde_json::Deserializer<impl serde_json::de::Read<'static>> {
    serde_json::Deserializer::from_reader(BufReader::new(WithoutNan(text, Place::default())))
}

fn syntax(line: u64, error: &serde_json::Error) -> Failure {
    let message = error.to_string();
    let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
    let cause: String = cause.chars().take(200).collect();
    Failure::at(line, Cause::Syntax(format!("invalid JSON at column {}: {cause}", error.column())))
}

/// The rows of a document, which are numbered.
pub(super) struct Rows<'a, 'e> {
    pub cells: &'a mut Cells,
    emit: &'a mut Emit<'e>,
    keys: Keys,
    number: u64,
    /// Why the document was left before its end.
    stopped: Option<Result<(), Failure>>,
}

impl<'a, 'e> Rows<'a, 'e> {
    pub fn new(cells: &'a mut Cells, emit: &'a mut Emit<'e>) -> Self {
        Self { cells, emit, keys: Keys::new(), number: 0, stopped: None }
    }

    /// Fills the cells from the next object.
    pub fn object(&mut self) -> Object<'_> {
        Object { cells: self.cells, keys: &mut self.keys }
    }

    /// Hands over the cells. An error makes the parser stop, and `finish` knows better why.
    pub fn end_row<E: de::Error>(&mut self) -> Result<(), E> {
        self.number += 1;
        match (self.emit)(self.cells, self.number) {
            Ok(ControlFlow::Continue(())) => Ok(()),
            outcome => {
                self.stopped = Some(outcome.map(drop));
                Err(E::custom("stopped"))
            }
        }
    }

    pub fn finish(self, parsed: serde_json::Result<()>) -> Result<(), Failure> {
        let broken = |error: serde_json::Error| syntax(error.line() as u64, &error);
        self.stopped.unwrap_or_else(|| parsed.map_err(broken))
    }
}

impl<'de> Visitor<'de> for &mut Rows<'_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an array of objects")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut rows: A) -> Result<(), A::Error> {
        while rows.next_element_seed(self.object())?.is_some() {
            self.end_row()?;
        }
        Ok(())
    }
}

/// The previous row's keys and their slots. Rows nearly always repeat them in order.
type Keys = Vec<(Vec<u8>, Option<usize>)>;

/// Fills the cells from one object.
pub(super) struct Object<'a> {
    cells: &'a mut Cells,
    keys: &'a mut Keys,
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
                let slot = self.cells.find(&key).map_err(de::Error::custom)?;
                self.keys.truncate(at);
                self.keys.push((key, slot));
            }
            let (_, slot) = self.keys[at];
            at += 1;
            let Some(slot) = slot else {
                map.next_value::<IgnoredAny>()?;
                continue;
            };
            let value = if self.cells.is_code(slot) {
                map.next_value::<Option<Bytes>>()?.map(|Bytes(code)| Value::Text(code))
            } else {
                value(map.next_value()?)
            };
            self.cells.set(slot, value).map_err(de::Error::custom)?;
        }
        Ok(())
    }
}

/// A number is kept as it is written, since a hash may have more digits than any type holds.
pub(super) fn value(raw: Box<RawValue>) -> Option<Value> {
    match raw.get().as_bytes() {
        b"null" => None,
        [b'"', ..] => serde_json::from_str(raw.get()).ok().map(|Bytes(text)| Value::Text(text)),
        [b'[' | b'{', ..] => Some(Value::Json(raw.get().replace(['\n', '\r'], " "))),
        _ => Some(Value::Json(Box::<str>::from(raw).into())),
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
