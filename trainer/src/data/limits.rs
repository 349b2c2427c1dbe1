//! What one data file may cost. Each limit lies far above real use.

use super::Table;
use std::cell::Cell;
use std::io::{Error, Result};
use std::path::Path;
use std::rc::Rc;

/// The longest function in the public data sets has half a megabyte.
const MAX_ROW_BYTES: u64 = 256 << 20;
/// Source code compresses about tenfold, and a table that repeats whole files a few times more.
const MAX_EXPANSION: u64 = 200;
/// Any file may expand to this.
const FREE_BYTES: u64 = 1 << 30;
/// The largest public data sets have under a million.
const MAX_ROWS: u64 = 10_000_000;

/// Counts what a file has given so far. Clones share the counts.
#[derive(Clone)]
pub(super) struct Meter(Rc<Counts>);

struct Counts {
    bytes_left: Cell<u64>,
    rows_left: Cell<u64>,
    row_bytes: Cell<u64>,
}

impl Meter {
    pub(super) fn new(path: &Path, table: Table) -> Self {
        // A pipe has no size to compare with.
        let size = path.metadata().ok().filter(|file| file.is_file()).map(|file| file.len());
        let bytes = size.unwrap_or(u64::MAX).saturating_mul(MAX_EXPANSION).max(FREE_BYTES);
        // Functions to score pass through, and are not kept.
        let rows = if table == Table::Functions { u64::MAX } else { MAX_ROWS };
        Self(Rc::new(Counts {
            bytes_left: bytes.into(),
            rows_left: rows.into(),
            row_bytes: 0.into(),
        }))
    }

    pub(super) fn take(&self, bytes: usize) -> Result<()> {
        self.0.row_bytes.update(|so_far| so_far + bytes as u64);
        if self.0.row_bytes.get() > MAX_ROW_BYTES {
            let limit = MAX_ROW_BYTES >> 20;
            return Err(Error::other(format!("a row is longer than the limit of {limit} MiB")));
        }
        spend(&self.0.bytes_left, bytes as u64, || {
            format!(
                "the file expands past {MAX_EXPANSION} times its size: if that is right, unpack it first"
            )
        })
    }

    pub(super) fn end_row(&self) -> Result<()> {
        self.0.row_bytes.set(0);
        spend(&self.0.rows_left, 1, || {
            format!(
                "the file has more than the limit of {} rows",
                vulngate_host::text::thousands(MAX_ROWS as usize)
            )
        })
    }
}

fn spend(left: &Cell<u64>, amount: u64, refusal: impl FnOnce() -> String) -> Result<()> {
    left.set(left.get().checked_sub(amount).ok_or_else(|| Error::other(refusal()))?);
    Ok(())
}
