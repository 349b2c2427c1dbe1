//! Counts a model's terms in the two streams.

use crate::model::tables::{Tables, Terms};
use crate::model::vocabulary::{
    Buckets, FILTER_BYTES, MAX_WORD_TERM, Probe, Window, extend_word, join_words,
};
use crate::text::{PADDING, Sink, Words, split_words};
use crate::{Model, TERMS};
use core::mem::replace;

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
    tables: Option<&'m Tables<'m>>,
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
        let mut counter = Self::blank()();
        counter.attach(model);
        counter
    }

    #[inline(always)]
    pub(crate) fn attach(&mut self, model: &'m Model<'m>) {
        self.tables = Some(&model.tables);
    }

    /// Makes all zeros and no padding, which the compiler writes in place. Any other value it would
    /// build on the stack and copy, and a device's stack has no room for that. So would a function
    /// item, whose call is not always inlined.
    #[inline(always)]
    pub(crate) fn blank() -> impl FnOnce() -> Self {
        #[inline(always)]
        || Self {
            tables: None,
            window: 0,
            end: 0,
            current: Word::default(),
            previous: Word::default(),
            ring: [0; RING],
            counts: [[0; TERMS]; 2],
        }
    }

    #[inline(never)]
    fn count_characters(&mut self, text: &[u8]) -> Option<()> {
        let tables = self.tables?;
        let Terms { filter, buckets, text: start, .. } = tables.terms[1];
        let mut grams = Grams { buckets, text: tables.at(start), counts: &mut self.counts[1] };
        let mut window = Window::of(!self.window);
        let mut rest = text;
        loop {
            let left;
            (left, window) = next_candidate(rest, window, filter);
            let Some(after) = left.checked_sub(1) else { break };
            let end = text.len().wrapping_sub(after);
            rest = text.get(end..)?;
            let [short, long] = window.probes();
            let bytes = window.bytes();
            if short.passes(filter) {
                grams.count(short, bytes | u32::from(PADDING) << 24, PADDING);
            }
            if long.passes(filter) && (bytes >> 24) as u8 != PADDING {
                let oldest = match text.get(end.wrapping_sub(5)) {
                    Some(&byte) => byte,
                    None => (!self.window).wrapping_shr(32 - 8 * end as u32) as u8,
                };
                grams.count(long, bytes, oldest);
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
        let filter = self.tables?.terms[0].filter;
        *self.ring.get_mut(end % RING)? = b' ';
        self.end = end;
        let pair = Probe::of(join_words(replace(&mut self.previous.hash, hash), hash));
        if pair.passes(filter) && self.previous.start != self.current.start {
            self.confirm_word(pair, self.previous.start);
        }
        let single = Probe::of(self.previous.hash);
        self.previous.start = replace(&mut self.current.start, self.end.wrapping_add(1));
        if single.passes(filter) {
            self.confirm_word(single, self.previous.start);
        }
        Some(())
    }

    /// Counts the term that equals the word stream from the offset `start` on.
    #[inline(never)]
    fn confirm_word(&mut self, probe: Probe, start: usize) -> Option<()> {
        let tables = self.tables?;
        let len = self.end.wrapping_sub(start);
        let words = &tables.terms[0];
        let bucket = probe.bucket(words.buckets);
        let bytes = 2 * usize::from(bucket.end.wrapping_sub(bucket.start) as u16) + 2;
        let mut starts = tables.bytes_at(tables.word_starts, 2 * bucket.start, bytes)?;
        while let [a, b, rest @ ..] = starts
            && let [c, ..] = rest
        {
            // No term is so long that the upper bytes would matter.
            if usize::from(c.wrapping_sub(*a)) == len {
                let from = u16::from_le_bytes([*a, *b]).into();
                if self.holds(tables.bytes_at(words.text, from, len)?, start) {
                    return increment(&mut self.counts[0], bucket.end.wrapping_sub(rest.len() / 2));
                }
            }
            starts = rest;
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

/// Moves the window on until it may end a term. Says how many bytes were left before the last
/// step, or 0 if the text ended first. Kept apart so that its loop has the registers to itself.
#[inline(never)]
fn next_candidate(
    mut text: &[u8],
    mut window: Window,
    filter: &[u8; FILTER_BYTES],
) -> (usize, Window) {
    while let [byte, rest @ ..] = text {
        window = window.then(*byte);
        if window.may_end_term(filter) {
            break;
        }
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
    /// Counts the terms that are these four bytes, with or without the `oldest` before them.
    #[inline(always)]
    fn count(&mut self, probe: Probe, bytes: u32, oldest: u8) -> Option<()> {
        let bucket = probe.bucket(self.buckets);
        let terms = self.text.get(5 * bucket.start..5 * bucket.end)?;
        let (short, long) = matching(terms, bytes, oldest);
        if short != 0 {
            increment(self.counts, bucket.end.wrapping_sub(fifth(short)));
        }
        if long != 0 {
            increment(self.counts, bucket.end.wrapping_sub(fifth(long)));
        }
        Some(())
    }
}

/// Finds the term that is `bytes` and the one that has `oldest` before them. Each is given as the
/// number of bytes from it to the end of `terms`, or 0.
#[inline(never)]
fn matching(mut terms: &[u8], bytes: u32, oldest: u8) -> (usize, usize) {
    let (mut short, mut long) = (0, 0);
    while let [first, a, b, c, d, rest @ ..] = terms {
        if *d == bytes as u8 && u32::from_be_bytes([*a, *b, *c, *d]) == bytes {
            if *first == PADDING {
                short = terms.len();
            } else if *first == oldest {
                long = terms.len();
            }
        }
        terms = rest;
    }
    (short, long)
}

/// Of a multiple of five. A device has no divider.
#[inline(always)]
fn fifth(bytes: usize) -> usize {
    (bytes as u32).wrapping_mul(0xcccc_cccd) as usize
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
