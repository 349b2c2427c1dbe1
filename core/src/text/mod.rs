//! The one place where text is read: bytes in, two normalised streams and a tally out.
//!
//! The *word stream* is lower-case words, each followed by one space. The *character stream* is
//! lower-case text. A word term is one or two whole words of the first; a character term is three
//! to five bytes of the second. Training and scoring differ only in their [`Sink`].

mod raw;
mod structure;
mod tokens;

use crate::Tally;
use crate::lex::{Lexer, Token, TokenSink};
use core::ops::Range;
use raw::RawText;
use tokens::TokenText;

/// How bytes become streams. A released mode never changes its meaning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum TextMode {
    /// The text as it stands, read as scikit-learn's `TfidfVectorizer` reads it.
    Raw = 0,
    /// C tokens, without comments, layout or the prose in strings.
    Tokens = 1,
}

impl TextMode {
    /// The mode with this number, if this release knows it.
    pub fn from_id(id: u8) -> Option<Self> {
        [Self::Raw, Self::Tokens].get(usize::from(id)).copied()
    }
}

/// Receives the two streams, in pieces that may end anywhere.
pub trait Sink {
    /// The next piece of each stream.
    fn streams(&mut self, words: &[u8], characters: &[u8]);
    /// Forgets the function so far.
    fn clear(&mut self);
}

/// Bytes normalised at a time. Larger blocks are faster, and a device cannot spare them.
const BLOCK: usize = if cfg!(feature = "std") { 2048 } else { 64 };

/// Room for one block's output. A byte adds at most two bytes to a stream.
struct Stream {
    bytes: [u8; 2 * BLOCK],
}

impl Stream {
    /// Writes at `len`, and keeps the byte only if `keep`: no branch to mispredict.
    #[inline]
    fn put(&mut self, len: &mut usize, byte: u8, keep: bool) {
        if let Some(slot) = self.bytes.get_mut(*len % (2 * BLOCK)) {
            *slot = byte;
        }
        *len += usize::from(keep);
    }

    fn filled(&self, len: usize) -> &[u8] {
        self.bytes.get(..len).unwrap_or_default()
    }
}

/// Pads short character terms in a model, so no stream may hold it.
pub const PADDING: u8 = 0xff;

const fn fold_case(byte: u8) -> u8 {
    if byte == PADDING { PADDING - 1 } else { byte.to_ascii_lowercase() }
}

/// A text mode's state, fed by whoever owns the lexer.
pub(crate) struct Features<S> {
    pub(crate) sink: S,
    pub(crate) tally: Tally,
    pub(crate) mode: TextMode,
    raw: RawText,
    tokens: TokenText,
    words: Stream,
}

impl<S: Sink> Features<S> {
    pub(crate) fn new(mode: TextMode, sink: S) -> Self {
        let (tally, raw, tokens) = Default::default();
        Self { sink, tally, mode, raw, tokens, words: Stream { bytes: [0; 2 * BLOCK] } }
    }

    /// Takes text in raw mode.
    pub(crate) fn bytes(&mut self, bytes: &[u8]) {
        let Self { raw, tokens, words, tally, sink, .. } = self;
        // The token mode's buffer is idle, and a device has no room for another.
        raw.push(bytes, [words, &mut tokens.text], tally, sink);
    }

    /// Hands the sink everything that is settled.
    pub(crate) fn flush(&mut self) {
        if self.mode == TextMode::Tokens {
            self.tokens.flush(&mut self.words, &mut self.sink);
            self.tokens.structure.settle(&mut self.tally);
        }
    }

    fn finish(&mut self) {
        match self.mode {
            TextMode::Raw => self.raw.finish(&mut self.sink),
            TextMode::Tokens => self.flush(),
        }
    }

    pub(crate) fn clear(&mut self) {
        self.sink.clear();
        (self.tally, self.raw) = Default::default();
        self.tokens.clear();
    }
}

impl<S: Sink> TokenSink for Features<S> {
    #[inline]
    fn token(&mut self, token: &Token<'_>) {
        if self.tokens.structure.token(token, &mut self.tally) {
            self.tokens.push(token, &mut self.words, &mut self.sink);
        }
    }
}

/// Reads one function at a time into a [`Sink`]. Any chunking gives the same streams.
pub struct Reader<S> {
    lexer: Lexer,
    features: Features<S>,
}

impl<S: Sink> Reader<S> {
    /// A reader at the start of a function.
    pub fn new(mode: TextMode, sink: S) -> Self {
        Self { lexer: Lexer::default(), features: Features::new(mode, sink) }
    }

    /// Takes the next bytes of the function.
    pub fn push(&mut self, chunk: &[u8]) {
        match self.features.mode {
            TextMode::Raw => self.features.bytes(chunk),
            TextMode::Tokens => self.lexer.push(chunk, &mut self.features),
        }
    }

    /// Shows what has been read so far, short of a token that may still continue.
    pub fn peek<T>(&mut self, look: impl FnOnce(&mut S, &Tally) -> T) -> T {
        self.features.flush();
        look(&mut self.features.sink, &self.features.tally)
    }

    /// Ends the function, shows all of it to `look`, and is ready for the next.
    pub fn finish<T>(&mut self, look: impl FnOnce(&mut S, &Tally) -> T) -> T {
        self.lexer.finish(&mut self.features);
        self.features.finish();
        let seen = look(&mut self.features.sink, &self.features.tally);
        self.features.clear();
        seen
    }
}

/// Calls `found` with the offsets of each closed comment in `source`, in order.
pub fn comments(source: &[u8], found: impl FnMut(Range<usize>)) {
    struct Comments<F>(F);
    impl<F: FnMut(Range<usize>)> TokenSink for Comments<F> {
        fn token(&mut self, _: &Token<'_>) {}

        fn comment(&mut self, offsets: Range<usize>) {
            self.0(offsets);
        }
    }
    let (mut lexer, mut sink) = (Lexer::default(), Comments(found));
    lexer.push(source, &mut sink);
    lexer.finish(&mut sink);
}
