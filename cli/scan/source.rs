//! Reads a source file.

use encoding_rs_io::DecodeReaderBytesBuilder;
use std::io::{self, Read};
use std::path::Path;

/// The largest file that is scanned. The largest amalgamations have a few tens of megabytes.
const MAX_BYTES: u64 = 1 << 30;

/// UTF-16 with a byte order mark becomes UTF-8. Other encodings need no help: the lexer treats
/// all bytes above ASCII alike.
pub fn decode(input: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input)
}

pub fn read(path: &Path) -> io::Result<Vec<u8>> {
    let file = std::fs::File::open(path)?;
    let size = file.metadata()?.len();
    let mut text = Vec::new();
    if size <= MAX_BYTES {
        text.reserve_exact(size as usize + 1);
        decode(file.take(MAX_BYTES + 1)).read_to_end(&mut text)?;
    }
    if size.max(text.len() as u64) > MAX_BYTES {
        return Err(io::Error::other("larger than the limit of 1 GiB"));
    }
    // A stray NUL must not hide a file that a compiler would take, so it takes several.
    let head = &text[..text.len().min(8192)];
    if bstr::ByteSlice::find_iter(head, b"\0").count() > (head.len() / 1024).max(1) {
        return Err(io::Error::other("binary, or UTF-16 without a byte order mark"));
    }
    Ok(text)
}
