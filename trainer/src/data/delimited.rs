//! CSV and its relatives. The header is the first row that names a code column, which also
//! settles the separator and passes over a title.

use super::columns::Cells;
use super::source::Text;
use super::{Cause, Emit, Failure};
use bstr::ByteSlice;
use csv::{ByteRecord, ReaderBuilder};
use std::io::Read;

/// How many rows may stand above the header.
const TITLE_ROWS: usize = 20;
/// Read after the file. An unclosed quote swallows it, which the CSV parser would not report.
const LAST_ROW: &[u8] = b"\0end of file";

fn reader<R: Read>(separator: u8, input: R) -> csv::Reader<R> {
    let mut builder = ReaderBuilder::new();
    builder.delimiter(separator).has_headers(false).flexible(true).buffer_capacity(1 << 17);
    builder.from_reader(input)
}

/// The separator, and how many rows precede the header.
fn find_header(head: &[u8], cells: &Cells) -> Option<(u8, usize)> {
    let candidates = b",;\t|".iter().flat_map(|&separator| {
        let rows = reader(separator, head).into_byte_records().map_while(Result::ok);
        rows.take(TITLE_ROWS).enumerate().filter_map(move |(above, row)| {
            let known: Vec<_> = row.iter().filter_map(|name| cells.find(name)).collect();
            let has_key = known.iter().any(|&cell| cells.field(cell) == cells.key());
            has_key.then_some((std::cmp::Reverse(known.len()), above, separator))
        })
    });
    candidates.min().map(|(_, above, separator)| (separator, above))
}

pub(super) fn read(text: Text, cells: &mut Cells, emit: &mut Emit<'_>) -> Result<(), Failure> {
    let (separator, above) = find_header(text.head(), cells)
        .ok_or_else(|| Failure(Some(1), cells.missing(cells.key())))?;
    let mut rows = reader(
        separator,
        UnixLineEnds { text, after_return: false }.chain(&b"\n"[..]).chain(LAST_ROW),
    );
    let mut next = |row: &mut ByteRecord| {
        let line = rows.position().line();
        rows.read_byte_record(row).map_err(|e| Failure(Some(line), Cause::Io(e.into())))?;
        // The parser counts a row from the blank lines above it, so count back from its end.
        let ended = u64::from(rows.position().byte() > 0 && !rows.is_done());
        let inside = row.as_slice().iter().filter(|&&byte| byte == b'\n').count() as u64;
        Ok::<_, Failure>(line.max(rows.position().line().saturating_sub(inside + ended)))
    };
    let (mut header, mut row) = (ByteRecord::new(), ByteRecord::new());
    for _ in 0..=above {
        next(&mut header)?;
    }
    let wanted = header.iter().enumerate().filter_map(|(at, name)| Some((at, cells.find(name)?)));
    let wanted: Vec<_> = wanted.collect();
    loop {
        let line = next(&mut row)?;
        let broken = |cause| Failure(Some(line), Cause::Syntax(cause));
        if row.as_slice() == LAST_ROW || row.is_empty() {
            return Ok(());
        } else if row.as_slice().ends_with(LAST_ROW) {
            return Err(broken("a quote is never closed".into()));
        } else if row.as_slice().trim().is_empty() || row == header {
            continue;
        }
        let too_long = row.iter().skip(header.len()).any(|cell| !cell.trim().is_empty());
        let too_short = wanted.iter().any(|&(at, cell)| at >= row.len() && cells.is_needed(cell));
        if too_long || too_short {
            let (found, expected) = (row.len(), header.len());
            return Err(broken(format!("it has {found} fields and the header has {expected}")));
        }
        for &(at, cell) in &wanted {
            let value = row.get(at).map(Vec::from);
            cells.set(cell, value).map_err(|cause| Failure(Some(line), cause))?;
        }
        if emit(cells, line)?.is_break() {
            return Ok(());
        }
    }
}

/// Makes every line end a line feed. Whatever changes a file's line ends changes those inside its
/// cells too, and the parser counts only line feeds.
struct UnixLineEnds {
    text: Text,
    after_return: bool,
}

impl Read for UnixLineEnds {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let len = self.text.read(buffer)?;
        if !self.after_return && buffer[..len].find_byte(b'\r').is_none() {
            return Ok(len);
        }
        let mut kept = 0;
        for at in 0..len {
            let byte = buffer[at];
            buffer[kept] = if byte == b'\r' { b'\n' } else { byte };
            kept += usize::from(
                !(std::mem::replace(&mut self.after_return, byte == b'\r') && byte == b'\n'),
            );
        }
        if kept == 0 && len > 0 { self.read(buffer) } else { Ok(kept) }
    }
}
