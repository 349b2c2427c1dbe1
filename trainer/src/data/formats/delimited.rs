//! CSV and its relatives. The header is the first row that names a code column, which also
//! settles the separator and passes over a title.

use super::source::Text;
use super::{Cells, Emit, Failure, not_a_table};
use crate::data::{Cause, Value};
use bstr::ByteSlice;
use csv::{ByteRecord, ReaderBuilder};
use std::cmp::Reverse;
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

/// Where a header may be.
struct Header {
    separator: u8,
    rows_above: usize,
    names: ByteRecord,
    /// Whether the next rows have as many cells.
    fits_rows: bool,
}

/// Every row at the start, by every separator, whose cells could be names: a list of columns in
/// SQL, for one, leaves a parenthesis open.
fn possible_headers(head: &[u8]) -> Vec<Header> {
    let is_name = |cell: &[u8]| cell.contains(&b'(') == cell.contains(&b')');
    let mut headers = Vec::new();
    for &separator in b",;\t|" {
        let rows = reader(separator, head).into_byte_records().map_while(Result::ok);
        let rows: Vec<_> = rows.take(TITLE_ROWS + 3).collect();
        for (rows_above, names) in rows.iter().enumerate().take(TITLE_ROWS) {
            // The head may end inside its last row.
            let below = rows[rows_above + 1..].split_last().map_or(&[][..], |(_, whole)| whole);
            let fits_rows = below.iter().take(3).all(|row| row.len() == names.len());
            if names.iter().all(is_name) {
                headers.push(Header { separator, rows_above, names: names.clone(), fits_rows });
            }
        }
    }
    headers
}

/// The header that names the most wanted columns, the key among them. Failing that, any row that
/// looks like a header, so that the error can say which column it lacks.
fn find_header(head: &[u8], cells: &Cells) -> Option<Header> {
    let known = |header: &Header| -> Vec<_> {
        header.names.iter().filter_map(|name| cells.known(name)).collect()
    };
    let (keyed, others): (Vec<_>, Vec<_>) = possible_headers(head)
        .into_iter()
        .partition(|header| known(header).into_iter().any(|slot| cells.is_key(slot)));
    let best =
        keyed.into_iter().min_by_key(|header| (Reverse(known(header).len()), header.rows_above));
    best.or_else(|| {
        let plausible = others.into_iter().filter(Header::is_plausible);
        plausible.min_by_key(|header| (Reverse(header.names.len()), header.rows_above))
    })
}

impl Header {
    /// Several short names over rows that fit them, or a single word at the very top.
    fn is_plausible(&self) -> bool {
        let is_short = |name: &[u8]| name.len() <= 64 && name.find_byteset(b";{}=<>\n").is_none();
        let is_word = |name: &[u8]| name.iter().all(|&c| c.is_ascii_alphanumeric() || c == b'_');
        let named = self.names.iter().filter(|name| !name.trim().is_empty()).count();
        let is_lone_word = self.rows_above == 0 && self.names.iter().all(is_word);
        (is_lone_word || (named > 1 && self.fits_rows)) && self.names.iter().all(is_short)
    }
}

pub(super) fn read(text: Text, cells: &mut Cells, emit: &mut Emit<'_>) -> Result<(), Failure> {
    let found = find_header(text.head(), cells).ok_or_else(|| not_a_table(&text))?;
    let input = UnixLineEnds { text, after_return: false }.chain(&b"\n"[..]).chain(LAST_ROW);
    let mut rows = reader(found.separator, input);
    let mut next = |row: &mut ByteRecord| {
        let line = rows.position().line();
        rows.read_byte_record(row).map_err(|error| Failure::at(line, Cause::Io(error.into())))?;
        // The parser counts a row from the blank lines above it, so count back from its end.
        let ended = u64::from(rows.position().byte() > 0 && !rows.is_done());
        let inside = row.as_slice().iter().filter(|&&byte| byte == b'\n').count() as u64;
        Ok::<_, Failure>(line.max(rows.position().line().saturating_sub(inside + ended)))
    };
    let mut header = ByteRecord::new();
    let mut header_line = 1;
    for _ in 0..=found.rows_above {
        header_line = next(&mut header)?;
    }
    let slots = cells.find_all(header.iter())?;
    cells.check_required().map_err(|cause| Failure::at(header_line, cause))?;
    let used: Vec<_> = (0..).zip(slots).filter_map(|(at, slot)| Some((at, slot?))).collect();
    let mut row = ByteRecord::new();
    loop {
        let line = next(&mut row)?;
        let broken = |cause| Failure::at(line, Cause::Syntax(cause));
        // With one column, `""` is how a row without a value is written.
        let is_blank = row.as_slice().trim().is_empty() && header.len() > 1;
        if row.as_slice() == LAST_ROW || row.is_empty() {
            return Ok(());
        } else if row.as_slice().ends_with(LAST_ROW) {
            return Err(broken("a quote is never closed".into()));
        } else if is_blank || row == header {
            continue;
        }
        let too_long = row.iter().skip(header.len()).any(|cell| !cell.trim().is_empty());
        let too_short = used.iter().any(|&(at, slot)| at >= row.len() && cells.is_required(slot));
        if too_long || too_short {
            let why = format!("it has {} fields and the header has {}", row.len(), header.len());
            return Err(broken(why));
        }
        for &(at, slot) in &used {
            let value = row.get(at).map(|text| Value::Text(text.into()));
            cells.set(slot, value).map_err(|cause| Failure::at(line, cause))?;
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
            kept += usize::from(!(self.after_return && byte == b'\n'));
            self.after_return = byte == b'\r';
        }
        if kept == 0 && len > 0 { self.read(buffer) } else { Ok(kept) }
    }
}
