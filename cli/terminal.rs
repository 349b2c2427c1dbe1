//! Writes for people and pipes. Text from users' files never reaches a terminal raw.

use anstyle::{AnsiColor, Style};
use bstr::ByteSlice;
use serde::Serialize;
use std::io::{self, BufWriter, Write};
use vulngate_core::{Fraction, Score};
use vulngate_trainer::calibrate::to_real;

pub const HEADING: Style = Style::new().bold();
pub const ALERT: Style = AnsiColor::Red.on_default().bold();
pub const CALM: Style = AnsiColor::Green.on_default();
pub const FAINT: Style = Style::new().dimmed();

/// Standard output, without the styles unless it is a terminal that wants them.
pub fn styled_stdout() -> impl Write {
    BufWriter::new(anstream::AutoStream::auto(io::stdout().lock()))
}

pub fn stdout() -> impl Write {
    BufWriter::with_capacity(1 << 16, io::stdout().lock())
}

/// A line each on standard output. A reader that leaves early changes nothing else.
pub fn write_sentences(sentences: &[String]) -> io::Result<()> {
    match sentences.iter().try_for_each(|sentence| writeln!(io::stdout(), "{}", plain(sentence))) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written,
    }
}

/// A message on standard error.
pub fn note(message: impl AsRef<[u8]>) {
    let _ = writeln!(io::stderr(), "{}", plain(message));
}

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

/// A fixed-point value, to as many decimals as keep any two apart.
pub fn decimal(value: impl Into<f64>) -> f64 {
    (to_real(value) * 1e6).round() / 1e6
}

pub fn percent(fraction: Fraction) -> String {
    format!("{:.1}%", 100.0 * to_real(fraction.0))
}

/// A whole number with its thousands marked, and its noun.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", indicatif::HumanCount(count as u64), if count == 1 { "" } else { "s" })
}

/// A score as the machine-readable formats give it.
#[derive(Clone, Copy, Serialize)]
pub struct ScoreFields {
    pub logit: f64,
    pub probability: f64,
    pub flagged: bool,
    pub gates: [f64; 3],
}

impl From<Score> for ScoreFields {
    fn from(score: Score) -> Self {
        Self {
            logit: decimal(score.logit.0),
            probability: decimal(score.probability.0),
            flagged: score.flagged,
            gates: score.gates.map(|gate| decimal(gate.0)),
        }
    }
}
