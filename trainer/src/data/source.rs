//! Opens a data file as UTF-8.

use super::limits::Meter;
use encoding_rs_io::DecodeReaderBytesBuilder;
use std::io::{self, Cursor, Read};
use std::path::Path;

/// Enough to hold a title and a header.
const HEAD_BYTES: u64 = 1 << 16;

pub(super) struct Text {
    input: io::Chain<Cursor<Vec<u8>>, Box<dyn Read>>,
    meter: Meter,
}

impl Text {
    pub(super) fn open(path: &Path, meter: Meter) -> io::Result<Self> {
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
        Ok(Self { input: Cursor::new(head).chain(rest), meter })
    }

    /// The start of the text.
    pub(super) fn head(&self) -> &[u8] {
        self.input.get_ref().0.get_ref()
    }
}

impl Read for Text {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.input.read(buffer)?;
        self.meter.take(len).map(|()| len)
    }
}
