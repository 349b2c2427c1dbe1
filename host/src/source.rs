//! Source files: their names, their text, and when two pieces of code are the same.

use bstr::ByteSlice;
pub use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use std::io::{self, Read};
use std::path::Path;
use xxhash_rust::xxh3::xxh3_128;

/// The largest file that is read. The largest amalgamations have a few tens of megabytes.
pub const MAX_BYTES: u64 = 1 << 30;

const EXTENSIONS: &[&str] = &[
    "c", "h", "cc", "cpp", "cxx", "c++", "hh", "hpp", "hxx", "h++", "inl", "ipp", "tcc", "tpp",
    "cppm", "ixx", "ino", "cu",
];

/// Why a file's code cannot be read.
#[derive(Debug, thiserror::Error)]
pub enum SourceError {
    /// The system refused.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// It is past [`MAX_BYTES`].
    #[error("larger than the limit of 1 GiB")]
    TooLarge,
    /// It is not text.
    #[error("binary, or UTF-16 without a byte order mark")]
    Binary,
}

/// Whether the extension is one of C's or C++'s, in any letter case.
pub fn has_source_name(path: &Path) -> bool {
    path.extension()
        .is_some_and(|found| EXTENSIONS.iter().any(|known| found.eq_ignore_ascii_case(known)))
}

/// Reads a source file once, so that a pipe will do.
pub fn read(path: &Path, encoding: Option<&'static Encoding>) -> Result<Vec<u8>, SourceError> {
    let file = std::fs::File::open(path)?;
    let size = file.metadata()?.len();
    decode(file, size, encoding)
}

/// Text becomes UTF-8 if it has a byte order mark or an `encoding` is given. Otherwise it needs no
/// help: the lexer treats all bytes above ASCII alike.
pub fn decoder(input: impl Read, encoding: Option<&'static Encoding>) -> impl Read {
    let mut decoder = DecodeReaderBytesBuilder::new();
    decoder.encoding(encoding).bom_override(true).utf8_passthru(true).strip_bom(true);
    decoder.build(input)
}

/// The whole text of a source of about `size` bytes, through [`decoder`].
pub fn decode(
    input: impl Read,
    size: u64,
    encoding: Option<&'static Encoding>,
) -> Result<Vec<u8>, SourceError> {
    if size > MAX_BYTES {
        return Err(SourceError::TooLarge);
    }
    let mut text = Vec::with_capacity(size as usize + 1);
    decoder(input, encoding).take(MAX_BYTES + 1).read_to_end(&mut text)?;
    if text.len() as u64 > MAX_BYTES {
        return Err(SourceError::TooLarge);
    }
    // A stray NUL must not hide a file that a compiler would take, so it takes several.
    let head = &text[..text.len().min(8192)];
    if head.find_iter(b"\0").count() > (head.len() / 1024).max(1) {
        return Err(SourceError::Binary);
    }
    Ok(text)
}

/// Lines with their ends, which are LF, CR LF or a lone CR, as the core counts them.
pub fn source_lines(mut rest: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let end = rest.find_byteset(b"\r\n");
        let len =
            end.map_or(rest.len(), |at| at + 1 + usize::from(rest[at..].starts_with(b"\r\n")));
        rest.split_off(..len).filter(|line| !line.is_empty())
    })
}

/// XXH3 of the code without its comments and white space. It takes no notice of white space in
/// strings, which data sets mangle. Baselines of format 1 depend on it.
pub fn fingerprint(code: &[u8]) -> u128 {
    let (mut text, mut from) = (Vec::with_capacity(code.len()), 0);
    let mut keep = |piece: &[u8]| {
        let mut len = text.len();
        text.resize(len + piece.len(), 0);
        for &byte in piece {
            text[len] = byte;
            len += usize::from(byte > b' ');
        }
        text.truncate(len);
    };
    vulngate_core::text::comments(code, |comment| {
        keep(&code[from..comment.start]);
        from = comment.end;
    });
    keep(&code[from..]);
    xxh3_128(&text)
}

/// XXH3 of the code's tokens: equal only if comments and layout are all that differs. Baselines of
/// format 2 depend on it.
pub fn digest(code: &[u8]) -> u128 {
    let mut text = Vec::with_capacity(code.len());
    vulngate_core::text::lexemes(code, |lexeme| {
        // A raw or spliced string holds line ends, which a checkout may convert.
        text.extend(lexeme.text.iter().filter(|&&byte| byte != b'\r'));
        text.push(0);
    });
    xxh3_128(&text)
}

/// A function's name with its scopes, and with the first argument of a head such as `TEST(a, b)`.
pub fn qualified_name(definition: &vulngate_core::Definition<'_>, file: &[u8]) -> String {
    let mut name = [definition.scope, definition.qualifier, definition.name].concat();
    if let Some(argument) = definition.macro_argument.clone() {
        let words: Vec<_> = file[argument].fields().take(12).collect();
        name.extend([b"(", &*bstr::join(" ", words), b")"].concat());
    }
    name.to_str_lossy().into()
}
