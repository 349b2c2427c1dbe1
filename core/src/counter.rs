//! Counts a model's terms in the two streams.

use crate::model::format::Contents;
use crate::model::vocabulary::{
    Buckets, FILTER_BYTES, MAX_WORD_TERM, Probe, Window, extend_word, join_words,
};
use crate::text::{PADDING, Sink, Words, split_words};
use crate::{Model, TERMS};

/// How often each word term and each character term occurs. Counts saturate.
pub type TermCounts = [[u16; TERMS]; 2];

/// A [`Sink`] that counts a model's terms.
pub trait Counter: Sink {
    /// The counts so far.
    fn counts(&self) -> &TermCounts;
}

const RING: usize = (MAX_WORD_TERM + 1).next_power_of_two();

/// Probes the model's own hash tables, and needs little more memory than its counts.
#[repr(C)]
pub struct TableCounter<'m> {
    /// `None` only while it is being put in its place.
    contents: Option<&'m Contents<'m>>,
    /// The last four bytes of the character stream, the newest lowest, each inverted so that zero
    /// is the padding that lies before the stream.
    window: u32,
    /// The length of the word stream.
    end: usize,
    current: Word,
    previous: Word,
    /// The last bytes of the word stream, each at its offset modulo the size.
    ring: [u8; RING],
    counts: TermCounts,
}

/// A word's hash, and its offset in the word stream.
#[derive(Clone, Copy, Default)]
struct Word {
    hash: u32,
    start: usize,
}

impl<'m> TableCounter<'m> {
    /// A counter of the terms of `model`.
    #[inline(always)]
    pub fn new(model: &'m Model<'m>) -> Self {
        let mut counter = Self::blank();
        counter.attach(model);
        counter
    }

    #[inline(always)]
    pub(crate) fn attach(&mut self, model: &'m Model<'m>) {
        self.contents = Some(&model.contents);
    }

    /// All zeros and no padding, which the compiler writes in place. Any other value it would build on the stack
    /// and copy, and a device's stack has no room for that.
    #[inline(always)]
    pub(crate) fn blank() -> Self {
        Self {
            contents: None,
            window: 0,
            end: 0,
            current: Word::default(),
            previous: Word::default(),
            ring: [0; RING],
            counts: [[0; TERMS]; 2],
        }
    }

    #[inline(never)]
    fn count_characters(&mut self, mut text: &[u8]) -> Option<()> {
        let contents = self.contents?;
        let filter = contents.characters.filter.first_chunk()?;
        let buckets = contents.characters.buckets.first_chunk()?;
        let mut grams =
            Grams { buckets, text: contents.character_text, counts: &mut self.counts[1] };
        let mut window = Window::of(!self.window);
        loop {
            let left;
            (left, window) = skip_misses(text, window, filter);
            let Some([byte, rest @ ..]) = text.get(text.len().wrapping_sub(left)..) else { break };
            let oldest = (window.bytes() >> 24) as u8;
            window = window.then(*byte);
            text = rest;
            let [short, long] = window.probes();
            let bytes = window.bytes();
            if short.passes(filter) {
                grams.count(short, PADDING, bytes | u32::from(PADDING) << 24);
            }
            if long.passes(filter) && (bytes >> 24) as u8 != PADDING {
                grams.count(long, oldest, bytes);
            }
        }
        self.window = !window.bytes();
        Some(())
    }

    /// Lets `write` continue the word stream.
    #[inline(always)]
    fn count_words(&mut self, write: impl FnOnce(&mut WordCursor<'_, 'm>)) {
        let mut cursor = WordCursor { hash: self.current.hash, end: self.end, counter: self };
        write(&mut cursor);
        (self.current.hash, self.end) = (cursor.hash, cursor.end);
    }

    /// Counts the word that has this hash and ends at the offset `end`, and the pair that it ends.
    #[inline(never)]
    fn end_word(&mut self, hash: u32, end: usize) -> Option<()> {
        let filter = self.contents?.words.filter.first_chunk()?;
        let single = Probe::of(hash);
        let pair = Probe::of(join_words(self.previous.hash, hash));
        self.end = end;
        self.previous.hash = hash;
        if single.passes(filter) {
            self.confirm_word(single, self.current.start);
        }
        if pair.passes(filter) && self.previous.start != self.current.start {
            self.confirm_word(pair, self.previous.start);
        }
        self.previous.start = self.current.start;
        self.current.start = self.end.wrapping_add(1);
        *self.ring.get_mut(self.end % RING)? = b' ';
        Some(())
    }

    /// Counts the term that equals the word stream from the offset `start` on.
    #[inline(never)]
    fn confirm_word(&mut self, probe: Probe, start: usize) -> Option<()> {
        let contents = self.contents?;
        let len = self.end.wrapping_sub(start);
        let bucket = probe.bucket(contents.words.buckets.first_chunk()?);
        let (first, ends) =
            contents.word_starts.as_chunks().0.get(bucket.start..)?.split_first()?;
        let mut from = usize::from(u16::from_le_bytes(*first));
        for (term, to) in bucket.zip(ends) {
            let to = usize::from(u16::from_le_bytes(*to));
            if to.wrapping_sub(from) == len && self.holds(contents.word_text.get(from..to)?, start)
            {
                return increment(&mut self.counts[0], term);
            }
            from = to;
        }
        None
    }

    #[inline(always)]
    fn holds(&self, text: &[u8], start: usize) -> bool {
        let kept = |at: usize| self.ring.get(start.wrapping_add(at) % RING);
        text.iter().enumerate().all(|(at, byte)| kept(at) == Some(byte))
    }
}

/// What changes at every byte of the word stream, held where it can stay in registers.
struct WordCursor<'a, 'm> {
    hash: u32,
    end: usize,
    counter: &'a mut TableCounter<'m>,
}

impl Words for WordCursor<'_, '_> {
    #[inline(always)]
    fn letter(&mut self, byte: u8) {
        if let Some(slot) = self.counter.ring.get_mut(self.end % RING) {
            *slot = byte;
        }
        self.hash = extend_word(self.hash, byte);
        self.end = self.end.wrapping_add(1);
    }

    #[inline(always)]
    fn end_word(&mut self) {
        self.counter.end_word(core::mem::take(&mut self.hash), self.end);
        self.end = self.end.wrapping_add(1);
    }
}

/// Moves the window on to just before a byte that may end a term, and says how many bytes are left.
/// Kept apart so that its loop has the registers to itself.
#[inline(never)]
fn skip_misses(
    mut text: &[u8],
    mut window: Window,
    filter: &[u8; FILTER_BYTES],
) -> (usize, Window) {
    while let [byte, rest @ ..] = text
        && !window.then(*byte).may_end_term(filter)
    {
        window = window.then(*byte);
        text = rest;
    }
    (text.len(), window)
}

/// The character terms, and their counts.
struct Grams<'a> {
    buckets: &'a Buckets,
    text: &'a [u8],
    counts: &'a mut [u16; TERMS],
}

impl Grams<'_> {
    /// Counts the terms that are these four bytes, with or without `oldest` before them.
    #[inline(always)]
    fn count(&mut self, probe: Probe, oldest: u8, bytes: u32) -> Option<()> {
        let bucket = probe.bucket(self.buckets);
        let mut terms = self.text.get(5 * bucket.start..5 * bucket.end)?;
        let mut term = bucket.start;
        while let [first, a, b, c, d, rest @ ..] = terms {
            if *d == bytes as u8
                && u32::from_be_bytes([*a, *b, *c, *d]) == bytes
                && (*first == oldest || *first == PADDING)
            {
                increment(self.counts, term);
            }
            terms = rest;
            term += 1;
        }
        Some(())
    }
}

#[inline(always)]
fn increment(counts: &mut [u16; TERMS], term: usize) -> Option<()> {
    let count = counts.get_mut(term)?;
    *count = count.checked_add(1)?;
    Some(())
}

impl Sink for TableCounter<'_> {
    fn streams(&mut self, words: &[u8], characters: &[u8]) {
        self.count_words(|cursor| {
            for &byte in words {
                if byte == b' ' { cursor.end_word() } else { cursor.letter(byte) }
            }
        });
        self.count_characters(characters);
    }

    fn tokens(&mut self, tokens: &mut [u8]) {
        self.count_words(|cursor| split_words(tokens, cursor));
        self.count_characters(tokens);
    }

    fn clear(&mut self) {
        // A scanner clears at every declaration, and most of those end before a block is full.
        if self.end != 0 || self.window != 0 {
            self.counts = [[0; TERMS]; 2];
            (self.window, self.end, self.current, self.previous) = Default::default();
        }
    }
}

impl Counter for TableCounter<'_> {
    fn counts(&self) -> &TermCounts {
        &self.counts
    }
}
