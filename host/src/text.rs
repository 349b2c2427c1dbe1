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
    Escaping(&mut *out).write_all(&serde_json::to_vec(value)?)?;
    writeln!(out)
}

/// The same, indented, and never whole in memory.
pub fn json_document(out: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer_pretty(Escaping(&mut *out), value)?;
    writeln!(out)
}

/// Takes JSON in pieces that end between characters.
struct Escaping<W>(W);

impl<W: Write> Write for Escaping<W> {
    fn write(&mut self, json: &[u8]) -> io::Result<usize> {
        let mut written = 0;
        if !json.is_ascii() || json.contains(&0x7f) {
            for (start, end, active) in
                json.char_indices().filter(|&(.., c)| c > '~' && is_active(c))
            {
                self.0.write_all(&json[written..start])?;
                write!(self.0, "\\u{:04x}", u32::from(active))?;
                written = end;
            }
        }
        self.0.write_all(&json[written..]).map(|()| json.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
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
