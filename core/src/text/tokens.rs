//! The token text mode.
//!
//! The character stream is the tokens, each followed by a space. The word stream is the same with
//! identifiers split at underscores and at `camelCase` humps, so operators are words too.

use super::structure::Structure;
use super::{BLOCK, Sink, Stream, fold_case};
use crate::lex::Token;

#[derive(Clone, Copy)]
#[repr(align(4))]
struct Class {
    folded: u8,
    /// The byte in the word stream.
    in_word: u8,
    /// Which of `HUMP` and `SEPARATE` this byte asks of the one before.
    asks: u8,
    /// Which of them it grants to the one after.
    grants: u8,
}

/// A capital after a small letter starts a word.
const HUMP: u8 = 1;
/// A byte is kept unless it is a separator after a separator.
const SEPARATE: u8 = 2;

const fn classify(byte: u8) -> Class {
    let folded = fold_case(byte);
    match byte {
        b' ' | b'_' => Class { folded, in_word: b' ', asks: SEPARATE, grants: SEPARATE },
        b'A'..=b'Z' => Class { folded, in_word: folded, asks: HUMP, grants: 0 },
        b'a'..=b'z' => Class { folded, in_word: folded, asks: 0, grants: HUMP },
        _ => Class { folded, in_word: folded, asks: 0, grants: 0 },
    }
}

static CLASSES: [Class; 256] = table!(256, |byte| classify(byte as u8));

pub(super) struct TokenText {
    pub(super) structure: Structure,
    /// Whole tokens not yet handed on. Each ends in a space, so a flush carries no state over.
    pub(super) text: Stream,
    len: usize,
}

impl Default for TokenText {
    fn default() -> Self {
        Self { structure: Structure::default(), text: Stream { bytes: [0; 2 * BLOCK] }, len: 0 }
    }
}

/// A hump needs two bytes and adds one, so this much text fills at most a word `Stream`.
const CAPACITY: usize = 2 * BLOCK * 2 / 3;
/// Identifiers are read up to this length. Frozen, like the rest of the mode.
const MAX_SCORED: usize = 64;
const _: () = assert!(MAX_SCORED < CAPACITY && MAX_SCORED <= crate::lex::MAX_TOKEN);

impl TokenText {
    #[inline]
    pub(super) fn push(&mut self, token: &Token<'_>, words: &mut Stream, sink: &mut impl Sink) {
        let len = token.len.min(MAX_SCORED);
        if self.len + len >= CAPACITY {
            self.flush(words, sink);
        }
        let room = self.text.bytes.get_mut(self.len..).unwrap_or_default();
        match (room.first_chunk_mut::<16>(), token.source.first_chunk()) {
            (Some(to), Some(from)) if cfg!(feature = "std") && len <= 16 => *to = *from,
            _ => room.iter_mut().zip(token.source).take(len).for_each(|(to, from)| *to = *from),
        }
        self.len += len;
        self.text.put(&mut self.len, b' ', true);
    }

    #[inline(never)]
    pub(super) fn flush(&mut self, words: &mut Stream, sink: &mut impl Sink) {
        let text = self.text.bytes.get_mut(..core::mem::take(&mut self.len)).unwrap_or_default();
        let (mut word_len, mut granted) = (0, SEPARATE);
        for byte in text.iter_mut() {
            let class = CLASSES.get(usize::from(*byte)).copied().unwrap_or(classify(0));
            let agreed = class.asks & granted;
            // Humps are rare enough to branch on.
            if agreed == HUMP {
                words.put(&mut word_len, b' ', true);
            }
            words.put(&mut word_len, class.in_word, agreed != SEPARATE);
            (*byte, granted) = (class.folded, class.grants);
        }
        sink.streams(words.filled(word_len), text);
    }

    pub(super) fn clear(&mut self) {
        (self.structure, self.len) = (Structure::default(), 0);
    }
}
