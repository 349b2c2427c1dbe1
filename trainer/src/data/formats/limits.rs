//! What one data file may cost. Each limit lies far above real use.

use sha2::{Digest, Sha256};
use std::cell::{Cell, RefCell};
use std::io::{Error, Read, Result};
use std::path::Path;
use std::rc::Rc;
use vulngate_host::text::thousands;

/// The longest function in the public data sets has half a megabyte.
const MAX_ROW_BYTES: u64 = 256 << 20;
/// Source code compresses about tenfold, and a table that repeats whole files a few times more.
const MAX_EXPANSION: u64 = 200;
/// Any file may expand to this.
const FREE_BYTES: u64 = 1 << 30;
/// The largest public data sets have under a million.
const MAX_ROWS: u64 = 10_000_000;

/// Counts what a file has given so far, and on request hashes it. Clones share the counts.
#[derive(Clone)]
pub(super) struct Meter(Rc<Counts>);

struct Counts {
    bytes_left: Cell<u64>,
    rows_left: Cell<u64>,
    row_bytes: Cell<u64>,
    hasher: Option<RefCell<Sha256>>,
}

impl Meter {
    pub(super) fn new(path: &Path, is_kept: bool, is_hashed: bool) -> Self {
        // A pipe has no size to compare with.
        let size = path.metadata().ok().filter(|file| file.is_file()).map(|file| file.len());
        let bytes = size.unwrap_or(u64::MAX).saturating_mul(MAX_EXPANSION).max(FREE_BYTES);
        let rows = if is_kept { MAX_ROWS } else { u64::MAX };
        Self(Rc::new(Counts {
            bytes_left: bytes.into(),
            rows_left: rows.into(),
            row_bytes: 0.into(),
            hasher: is_hashed.then(RefCell::default),
        }))
    }

    pub(super) fn take(&self, bytes: usize) -> Result<()> {
        self.0.row_bytes.update(|so_far| so_far + bytes as u64);
        if self.0.row_bytes.get() > MAX_ROW_BYTES {
            let limit = MAX_ROW_BYTES >> 20;
            return Err(Error::other(format!("a row is longer than the limit of {limit} MiB")));
        }
        spend(&self.0.bytes_left, bytes as u64, || {
            let advice = "if that is right, unpack it first";
            format!("the file expands past {MAX_EXPANSION} times its size: {advice}")
        })
    }

    pub(super) fn end_row(&self) -> Result<()> {
        self.0.row_bytes.set(0);
        spend(&self.0.rows_left, 1, too_many_rows)
    }

    /// Ends a cell of a column that is read whole, after so many others.
    pub(super) fn end_item(&self, before: usize) -> Result<()> {
        self.0.row_bytes.set(0);
        if before as u64 >= MAX_ROWS { Err(Error::other(too_many_rows())) } else { Ok(()) }
    }

    /// Passes a file's bytes on, and into its checksum.
    pub(super) fn hashing<R: Read>(&self, file: R) -> Hashing<R> {
        Hashing { file, meter: self.clone() }
    }

    pub(super) fn is_hashing(&self) -> bool {
        self.0.hasher.is_some()
    }

    pub(super) fn sha256(&self) -> Option<[u8; 32]> {
        self.0.hasher.as_ref().map(|hasher| hasher.take().finalize().into())
    }
}

pub(super) struct Hashing<R> {
    file: R,
    meter: Meter,
}

impl<R: Read> Read for Hashing<R> {
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize> {
        let len = self.file.read(buffer)?;
        if let Some(hasher) = &self.meter.0.hasher {
            hasher.borrow_mut().update(&buffer[..len]);
        }
        Ok(len)
    }
}

fn too_many_rows() -> String {
    format!("the file has more than the limit of {} rows", thousands(MAX_ROWS as usize))
}

fn spend(left: &Cell<u64>, amount: u64, refusal: impl FnOnce() -> String) -> Result<()> {
    left.set(left.get().checked_sub(amount).ok_or_else(|| Error::other(refusal()))?);
    Ok(())
}
