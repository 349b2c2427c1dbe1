//! Advisories as a table. The header is the first row that names `fix_commit`, which also settles
//! the separator and passes over a title.

use super::{Advisory, day_of, hash_in};
use bstr::ByteSlice;
use csv::{ByteRecord, ReaderBuilder, Trim};

/// How many rows may stand above the header.
const TITLE_ROWS: usize = 20;

pub(super) fn read(text: &[u8]) -> Result<Vec<Advisory>, String> {
    for separator in *b"\t,;|" {
        let mut builder = ReaderBuilder::new();
        builder.delimiter(separator).has_headers(false).flexible(true).trim(Trim::All);
        let mut rows = builder.from_reader(text).into_byte_records().map_while(Result::ok);
        let is_header = |row: &ByteRecord| column(row, "fixcommit").is_some();
        if let Some(header) = rows.by_ref().take(TITLE_ROWS).find(is_header) {
            let rows = rows.filter(|row| *row != header).filter_map(|row| {
                let line = row.position().map_or(0, csv::Position::line);
                advisory(&header, &row).map_err(|cause| format!("line {line}: {cause}")).transpose()
            });
            return rows.collect();
        }
    }
    Err("it has no column `fix_commit`, and is not JSON or a .yaml file".into())
}

/// Where the header has this name, whatever its letter case and punctuation.
fn column(header: &ByteRecord, name: &str) -> Option<usize> {
    header.iter().position(|cell| {
        let letters = cell.iter().filter(|byte| byte.is_ascii_alphanumeric());
        letters.map(u8::to_ascii_lowercase).eq(name.bytes())
    })
}

fn advisory(header: &ByteRecord, row: &ByteRecord) -> Result<Option<Advisory>, String> {
    let cell = |name| {
        let text = row.get(column(header, name)?)?.to_str_lossy().trim().to_owned();
        let is_blank =
            matches!(&*text.to_lowercase(), "" | "-" | "none" | "null" | "na" | "n/a" | "nan");
        (!is_blank).then_some(text)
    };
    if row.iter().any(|cell| cell.lines().skip(1).any(|line| is_row(line, header.len()))) {
        return Err("a quote is never closed".into());
    }
    let Some(commit) = cell("fixcommit") else { return Ok(None) };
    Ok(Some(Advisory {
        fix_commit: hash_in(&commit).ok_or_else(|| format!("`{commit}` is not a commit's hash"))?,
        id: cell("id").or_else(|| cell("cve")),
        repository: cell("repo").or_else(|| cell("repository")),
        introduced: cell("introduced"),
        published: cell("published").as_deref().map(day_of).transpose()?,
    }))
}

/// Whether a line inside a quoted cell is really a row that the quote has swallowed.
fn is_row(line: &[u8], columns: usize) -> bool {
    let cells: Vec<_> = line.split(|byte| b"\t,;|".contains(byte)).collect();
    cells.len() >= columns && cells.iter().any(|cell| hash_in(&cell.to_str_lossy()).is_some())
}
