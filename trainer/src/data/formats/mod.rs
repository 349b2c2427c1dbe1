//! Tells a file's format by its content, and hands over its rows as cells.

mod cells;
mod delimited;
mod frame;
mod json;
mod limits;
mod nan;
mod parquet;
mod source;

pub(crate) use cells::same_name;
pub(super) use cells::{Cells, Slot, Wanted};

use super::error::Failure;
use super::{Cause, DataError, Value};
use limits::Meter;
use source::{Contents, Text};
use std::ops::ControlFlow;
use std::path::Path;

/// Takes a row's cells and its line.
type Emit<'a> = dyn FnMut(&mut Cells, u64) -> Result<ControlFlow<()>, Failure> + 'a;

/// A table that is in memory already.
pub struct Frame {
    /// The names of its columns.
    pub header: Vec<String>,
    /// A cell for each, row by row.
    pub rows: Vec<Vec<Option<Value>>>,
}

/// Where rows come from.
pub(super) enum Input {
    /// The file at the path. Its rows are limited in number if they will be kept.
    File {
        is_kept: bool,
    },
    Memory(Frame),
}

/// Hands each row to `visit` until it breaks. Where all columns are kept, returns the file's SHA-256.
pub(super) fn read(
    path: &Path,
    input: Input,
    cells: &mut Cells,
    mut visit: impl FnMut(&mut [Slot], u64) -> Result<ControlFlow<()>, Cause>,
) -> Result<Option<[u8; 32]>, DataError> {
    let is_file = matches!(input, Input::File { .. });
    let is_kept = !matches!(input, Input::File { is_kept: false });
    let meter = Meter::new(path, is_kept, is_file && cells.keeps_all);
    let mut first_line = None;
    let emit: &mut Emit<'_> = &mut |cells, line| {
        first_line.get_or_insert(line);
        meter.end_row().map_err(|error| Failure::at(line, error))?;
        let flow = visit(&mut cells.slots, line).map_err(|cause| Failure::at(line, cause));
        cells.clear();
        flow
    };
    let read = match input {
        Input::File { .. } => read_file(path, &meter, cells, emit),
        Input::Memory(frame) => read_memory(frame, cells, emit),
    };
    let checked = read.and_then(|()| {
        let line = first_line.ok_or(Cause::Empty)?;
        cells.check_required().map_err(|cause| Failure::at(line, cause))
    });
    checked.map(|()| meter.sha256()).map_err(|failure| failure.in_file(path))
}

fn read_memory(frame: Frame, cells: &mut Cells, emit: &mut Emit<'_>) -> Result<(), Failure> {
    let slots = cells.find_all(frame.header.iter().map(String::as_bytes))?;
    for (number, row) in (1..).zip(frame.rows) {
        for (slot, value) in slots.iter().zip(row) {
            slot.map(|slot| cells.set(slot, value)).transpose()?;
        }
        if emit(cells, number)?.is_break() {
            break;
        }
    }
    Ok(())
}

fn read_file(
    path: &Path,
    meter: &Meter,
    cells: &mut Cells,
    emit: &mut Emit<'_>,
) -> Result<(), Failure> {
    let text = match source::open(path, meter, cells.keeps_all)? {
        Contents::Parquet(file) => return parquet::read(file, meter, cells, emit),
        Contents::Text(text) => text,
    };
    match text.head().trim_ascii_start() {
        [] => Ok(()),
        head if head.iter().take(64).any(|&byte| byte == 0) => Err(not_a_table(&text).into()),
        head @ [b'{', ..] if frame::is_frame(head) => frame::read(text, meter, cells, emit),
        [b'{', ..] => json::read_lines(text, cells, emit),
        [b'[', rest @ ..] if matches!(rest.trim_ascii_start(), [b'{' | b']', ..]) => {
            json::read_array(text, cells, emit)
        }
        _ => delimited::read(text, cells, emit),
    }
}

fn not_a_table(text: &Text) -> Cause {
    const KINDS: &[(&[u8], &str)] = &[
        (b"PK\x03\x04", "a workbook or zip archive: save or unpack it as CSV"),
        (b"version https://git-lfs", "a Git LFS pointer: run `git lfs pull`"),
        (b"SQLite format", "a database: export it as CSV"),
        (b"BZh", "packed with bzip2: unpack it first"),
    ];
    let head = text.head();
    Cause::NotATable {
        seems: KINDS.iter().find(|(magic, _)| head.starts_with(magic)).map(|(_, kind)| *kind),
        beginning: head[..head.len().min(48)].escape_ascii().to_string(),
    }
}
