//! Opens a data file as UTF-8, and limits how much of it one row may take.

use encoding_rs_io::DecodeReaderBytesBuilder;
use std::cell::Cell;
use std::io::{self, Cursor, Read};
use std::path::Path;
use std::rc::Rc;

/// The longest row. The longest function in the public data sets has half a megabyte.
pub const MAX_ROW_BYTES: usize = 256 << 20;

/// Enough to hold a title and a header.
const HEAD_BYTES: u64 = 1 << 16;

pub(super) struct Text {
    input: io::Chain<Cursor<Vec<u8>>, Box<dyn Read>>,
    pub(super) row_bytes: RowBytes,
}

/// Bytes read since the last row ended.
#[derive(Clone, Default)]
pub(super) struct RowBytes(Rc<Cell<usize>>);

impl RowBytes {
    pub(super) fn end_row(&self) {
        self.0.set(0);
    }
}

impl Text {
    pub(super) fn open(path: &Path) -> io::Result<Self> {
        let (plain, _) = niffler::get_reader(Box::new(std::fs::File::open(path)?)).map_err(
            |error| match error {
                niffler::Error::IOError(error) => error,
                niffler::Error::FileTooShort => io::Error::other("the file has no rows"),
                _ => io::Error::other("only gzip and zstd compression are supported"),
            },
        )?;
        let mut decoder = DecodeReaderBytesBuilder::new();
        let mut rest: Box<dyn Read> =
            Box::new(decoder.utf8_passthru(true).strip_bom(true).build(plain));
        let mut head = Vec::new();
        rest.by_ref().take(HEAD_BYTES).read_to_end(&mut head)?;
        Ok(Self { input: Cursor::new(head).chain(rest), row_bytes: RowBytes::default() })
    }

    /// The start of the text.
    pub(super) fn head(&self) -> &[u8] {
        self.input.get_ref().0.get_ref()
    }
}

impl Read for Text {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let so_far = self.row_bytes.0.get();
        if so_far > MAX_ROW_BYTES {
            let limit = MAX_ROW_BYTES >> 20;
            return Err(io::Error::other(format!("a row is longer than the limit of {limit} MiB")));
        }
        let len = self.input.read(buffer)?;
        self.row_bytes.0.set(so_far + len);
        Ok(len)
    }
}
