//! Opens a data file once, so that a pipe will do, and unpacks it.

use super::limits::Meter;
use encoding_rs_io::DecodeReaderBytesBuilder;
use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;
use vulngate_host::source::Encoding;

/// Enough to hold a title and a header.
const HEAD_BYTES: u64 = 1 << 16;
/// The window of `zstd --long=31`, which is the largest.
const MAX_WINDOW_LOG: u32 = if usize::BITS < 64 { 30 } else { 31 };

pub(super) enum Contents {
    Parquet(File),
    Text(Text),
}

/// A reader whose start can be looked at first.
type Peeked = io::Chain<Cursor<Vec<u8>>, Box<dyn Read>>;

fn peek(mut input: Box<dyn Read>, bytes: u64) -> io::Result<Peeked> {
    let mut head = Vec::new();
    input.by_ref().take(bytes).read_to_end(&mut head)?;
    Ok(Cursor::new(head).chain(input))
}

fn head(input: &Peeked) -> &[u8] {
    input.get_ref().0.get_ref()
}

/// With `as_unicode`, invalid bytes in text are replaced, so that it can be written as JSON.
pub(super) fn open(path: &Path, meter: &Meter, as_unicode: bool) -> io::Result<Contents> {
    let mut raw = peek(Box::new(meter.hashing(File::open(path)?)), 4)?;
    let plain: Box<dyn Read> = match head(&raw) {
        b"PAR1" => return seekable(path, meter, &mut raw).map(Contents::Parquet),
        [0x1f, 0x8b, ..] => Box::new(flate2::read::MultiGzDecoder::new(raw)),
        // `pzstd` starts with a frame that is to be skipped.
        [0x28, 0xb5, 0x2f, 0xfd] | [0x50..=0x5f, 0x2a, 0x4d, 0x18] => {
            let mut decoder = zstd::Decoder::new(raw)?;
            decoder.window_log_max(MAX_WINDOW_LOG)?;
            Box::new(decoder)
        }
        _ => Box::new(raw),
    };
    let decoded = DecodeReaderBytesBuilder::new()
        .encoding(Encoding::for_label(b"utf-8").filter(|_| as_unicode))
        .bom_override(true)
        .utf8_passthru(!as_unicode)
        .strip_bom(true)
        .build(plain);
    Ok(Contents::Text(Text { input: peek(Box::new(decoded), HEAD_BYTES)?, meter: meter.clone() }))
}

/// Parquet is read from its end, so a pipe is copied to a file first.
fn seekable(path: &Path, meter: &Meter, raw: &mut Peeked) -> io::Result<File> {
    if !path.is_file() {
        let mut copy = tempfile::tempfile()?;
        return io::copy(raw, &mut copy).map(|_| copy);
    }
    if meter.is_hashing() {
        io::copy(raw, &mut io::sink())?;
    }
    File::open(path)
}

/// A file's text, as UTF-8.
pub(super) struct Text {
    input: Peeked,
    meter: Meter,
}

impl Text {
    /// Its start.
    pub(super) fn head(&self) -> &[u8] {
        head(&self.input)
    }
}

impl Read for Text {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.input.read(buffer)?;
        self.meter.take(len).map(|()| len)
    }
}
