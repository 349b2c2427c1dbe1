//! Users' text, made safe for terminals, JSON and spreadsheets.

use bstr::ByteSlice;
use num_format::{Locale, ToFormattedString};
use serde::Serialize;
use std::io::{self, Write};

/// Characters that move the cursor, start an escape sequence or reorder the text around them.
fn is_active(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Text that is safe to show.
pub fn plain(text: impl AsRef<[u8]>) -> String {
    let mut shown = String::new();
    for character in text.as_ref().chars() {
        match character {
            '\t' => shown.push_str("    "),
            _ if is_active(character) => shown.extend(character.escape_default()),
            _ => shown.push(character),
        }
    }
    shown
}

/// A line of source that is safe to show, cut to `width` characters.
pub fn excerpt(line: &[u8], width: usize) -> String {
    let line = line.trim_ascii_end();
    match line.char_indices().nth(width) {
        Some((cut, ..)) => plain(&line[..cut]) + "…",
        None => plain(line),
    }
}

/// One line of JSON. It escapes the active characters that JSON would allow.
pub fn json_line(out: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    write_json(out, &serde_json::to_string(value)?)
}

/// The same, indented.
pub fn json_document(out: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    write_json(out, &serde_json::to_string_pretty(value)?)
}

fn write_json(out: &mut impl Write, mut json: &str) -> io::Result<()> {
    while let Some((at, active)) = json.char_indices().find(|&(_, c)| c > '~' && is_active(c)) {
        write!(out, "{}\\u{:04x}", &json[..at], u32::from(active))?;
        json = &json[at + active.len_utf8()..];
    }
    writeln!(out, "{json}")
}

/// One row of CSV.
pub fn csv_line(out: &mut impl Write, cells: &[impl AsRef<[u8]>]) -> io::Result<()> {
    let mut writer = csv::WriterBuilder::new().buffer_capacity(256).from_writer(Vec::new());
    writer.write_record(cells)?;
    out.write_all(&writer.into_inner().map_err(|error| error.into_error())?)
}

/// A user's text for a CSV cell. A leading apostrophe keeps spreadsheets from running it.
pub fn csv_text(text: &str) -> String {
    let is_formula =
        text.trim_start().starts_with(['=', '+', '-', '@']) || text.starts_with(['\t', '\r']);
    if is_formula { format!("'{text}") } else { text.into() }
}

/// A whole number with its thousands marked, and its noun.
pub fn counted(count: usize, noun: &str) -> String {
    let ending = match count {
        1 => "",
        _ if noun.ends_with('x') => "es",
        _ => "s",
    };
    format!("{} {noun}{ending}", thousands(count))
}

/// A whole number with its thousands marked.
pub fn thousands(count: usize) -> String {
    count.to_formatted_string(&Locale::en)
}
