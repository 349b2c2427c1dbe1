//! Counts a model's terms in the two streams.

use crate::model::format::Contents;
use crate::model::vocabulary::{MAX_WORD_TERM, bucket, extend_word, join_words, span};
use crate::text::{PADDING, Sink};
use crate::{Model, TERMS};

/// How often each word term and each character term occurs. Counts saturate.
pub type TermCounts = [[u16; TERMS]; 2];

/// A [`Sink`] that counts a model's terms.
pub trait Counter: Sink {
    /// The counts so far.
    fn counts(&mut self) -> &TermCounts;
}

/// Enough of the word stream to confirm the longest term.
const RECENT: usize = MAX_WORD_TERM + 1;

/// Probes the model's own hash tables, and needs no other memory than its counts.
pub struct TableCounter<'m> {
    contents: &'m Contents<'m>,
    /// Whether the counts need clearing. A scanner clears at every declaration, and most of those
    /// end before a block is full.
    used: bool,
    /// The last four bytes of the character stream, the newest lowest.
    window: u32,
    /// Bytes of the word stream so far, modulo 2^32: the place in `recent`.
    written: u32,
    current: Word,
    previous: Word,
    recent: [u8; RECENT],
    counts: TermCounts,
}

#[derive(Clone, Copy, Default)]
struct Word {
    hash: u32,
    len: u32,
}

/// What lies before the stream. No term holds this byte.
const NO_TEXT: u32 = u32::from_ne_bytes([PADDING; 4]);

impl<'m> TableCounter<'m> {
    /// A counter of the terms of `model`.
    pub fn new(model: &'m Model<'m>) -> Self {
        Self {
            contents: &model.contents,
            used: false,
            window: NO_TEXT,
            written: 0,
            current: Word::default(),
            previous: Word::default(),
            recent: [0; RECENT],
            counts: [[0; TERMS]; 2],
        }
    }

    #[inline(never)]
    fn count_characters(&mut self, text: &[u8]) {
        let terms = self.contents.character_text.as_chunks::<5>().0;
        let buckets = self.contents.characters.buckets;
        let mut window = self.window;
        for &byte in text {
            let oldest = (window >> 24) as u8;
            window = window << 8 | u32::from(byte);
            for term in span(buckets, bucket(window << 8)) {
                let Some(&[a, b, c, d, e]) = terms.get(term) else { break };
                let [fourth, third, second, _] = window.to_be_bytes();
                if (e == byte && d == second && c == third)
                    && (b == PADDING || (b == fourth && (a == PADDING || a == oldest)))
                {
                    increment(&mut self.counts[1], term);
                }
            }
        }
        self.window = window;
    }

    #[inline(never)]
    fn count_words(&mut self, text: &[u8]) {
        let (mut word, mut written) = (self.current, self.written);
        for &byte in text {
            if byte == b' ' {
                self.written = written;
                self.probe(word.hash, word.len);
                if self.previous.len != 0 {
                    let len = self.previous.len.saturating_add(word.len).saturating_add(1);
                    self.probe(join_words(self.previous.hash, word.hash), len);
                }
                self.previous = core::mem::take(&mut word);
            } else {
                word = Word { hash: extend_word(word.hash, byte), len: word.len.saturating_add(1) };
            }
            if let Some(slot) = self.recent.get_mut(written as usize % RECENT) {
                *slot = byte;
            }
            written = written.wrapping_add(1);
        }
        (self.current, self.written) = (word, written);
    }

    /// Counts the term that equals the last `len` bytes of the word stream, if there is one.
    #[inline(always)]
    fn probe(&mut self, hash: u32, len: u32) {
        let terms = span(self.contents.words.buckets, bucket(hash));
        if !terms.is_empty() {
            self.confirm(terms, len);
        }
    }

    #[inline(never)]
    fn confirm(&mut self, terms: core::ops::Range<usize>, len: u32) {
        for term in terms {
            let text = self.contents.word_term(term);
            let mut at = self.written.wrapping_sub(len) as usize;
            let same = |byte| {
                at = at.wrapping_add(1);
                self.recent.get(at.wrapping_sub(1) % RECENT) == Some(byte)
            };
            if text.len() == len as usize && text.iter().all(same) {
                return increment(&mut self.counts[0], term);
            }
        }
    }
}

#[inline]
fn increment(counts: &mut [u16; TERMS], term: usize) {
    if let Some(count) = counts.get_mut(term) {
        *count = count.saturating_add(1);
    }
}

impl Sink for TableCounter<'_> {
    fn streams(&mut self, words: &[u8], characters: &[u8]) {
        self.used = true;
        self.count_words(words);
        self.count_characters(characters);
    }

    fn clear(&mut self) {
        if core::mem::take(&mut self.used) {
            self.counts.as_flattened_mut().fill(0);
            (self.window, self.current, self.previous) =
                (NO_TEXT, Word::default(), Word::default());
        }
    }
}

impl Counter for TableCounter<'_> {
    fn counts(&mut self) -> &TermCounts {
        &self.counts
    }
}
