//! What a cell of a table holds.

use super::Cause;
use bstr::ByteSlice;
use serde::{Serialize, Serializer, ser};
use serde_json::value::RawValue;
use std::borrow::Cow;

/// A cell's contents, exactly as its file has them.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    /// Text. Source code is often not valid Unicode.
    Text(Vec<u8>),
    /// A number, a truth value, a list or an object, as JSON on one line.
    Json(String),
}

impl Value {
    /// Its bytes: the text, or the JSON.
    pub fn bytes(&self) -> &[u8] {
        match self {
            Self::Text(text) => text,
            Self::Json(json) => json.as_bytes(),
        }
    }

    pub(super) fn into_bytes(self) -> Vec<u8> {
        match self {
            Self::Text(text) => text,
            Self::Json(json) => json.into(),
        }
    }

    /// Its trimmed text, with a list's items between spaces. `None` if that says "no value".
    pub fn text(&self) -> Option<Cow<'_, str>> {
        let text = match self {
            Self::Json(list) if list.starts_with('[') => {
                serde_json::from_str(list).map_or(list.into(), |list| joined(list).into())
            }
            _ => self.bytes().trim_ascii().to_str_lossy(),
        };
        (!is_missing(text.as_bytes())).then_some(text)
    }
}

fn joined(value: serde_json::Value) -> String {
    match value {
        serde_json::Value::String(text) => text,
        serde_json::Value::Array(items) => {
            let items = items.into_iter().filter(|item| !item.is_null());
            items.map(joined).collect::<Vec<_>>().join(" ")
        }
        other => other.to_string(),
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Text(text) => serializer.serialize_str(&text.to_str_lossy()),
            Self::Json(json) => {
                let raw: &RawValue = serde_json::from_str(json).map_err(ser::Error::custom)?;
                raw.serialize(serializer)
            }
        }
    }
}

/// The ways that pandas, R and spreadsheets write "no value".
fn is_missing(value: &[u8]) -> bool {
    let marks = ["", "nan", "nat", "null", "none", "na", "n/a", "#n/a", "<na>"];
    marks.iter().any(|mark| value.eq_ignore_ascii_case(mark.as_bytes()))
}

pub(crate) fn parse_label(value: &[u8]) -> Result<Option<bool>, Cause> {
    if let [digit @ (b'0' | b'1')] = value {
        return Ok(Some(*digit == b'1'));
    }
    let text = value.trim().to_str_lossy().to_lowercase();
    // A decimal comma cannot be a thousands mark in "1,0", but could be in "1,000".
    let number = if text.ends_with(",000") { None } else { parse_number(&text) };
    match (&*text, number) {
        _ if is_missing(text.as_bytes()) => Ok(None),
        ("true" | "yes", _) | (_, Some(1.0)) => Ok(Some(true)),
        ("false" | "no", _) | (_, Some(0.0)) => Ok(Some(false)),
        _ => Err(Cause::Label(value.to_str_lossy().chars().take(40).collect())),
    }
}

/// A finite number with a decimal point or a decimal comma.
pub(crate) fn parse_number(text: &str) -> Option<f64> {
    text.replace(',', ".").parse().ok().filter(|number: &f64| number.is_finite())
}
