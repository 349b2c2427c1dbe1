//! Counts a model's terms in the two streams.

use crate::model::format::Contents;
use crate::model::vocabulary::{FILTER_BYTES, MAX_WORD_TERM, Probe, extend_word, join_words};
use crate::text::{PADDING, Sink, keep_last};
use crate::{Model, TERMS};

/// How often each word term and each character term occurs. Counts saturate.
pub type TermCounts = [[u16; TERMS]; 2];

/// A [`Sink`] that counts a model's terms.
pub trait Counter: Sink {
    /// The counts so far.
    fn counts(&self) -> &TermCounts;
}

/// Probes the model's own hash tables, and needs little more memory than its counts.
#[repr(C)]
pub struct TableCounter<'m> {
    /// `None` only while it is being put in its place.
    contents: Option<&'m Contents<'m>>,
    /// The last four bytes of the character stream, the newest lowest, each inverted so that zero
    /// is the padding that lies before the stream.
    window: u32,
    current: Word,
    previous: Word,
    /// The end of the word stream before the current piece, back to the previous word.
    recent: [u8; MAX_WORD_TERM],
    /// Whether the counts need clearing. A scanner clears at every declaration, and most of those
    /// end before a block is full.
    used: bool,
    counts: TermCounts,
}

/// A word's hash, and its offset from the start of the current piece.
#[derive(Clone, Copy, Default)]
struct Word {
    hash: u32,
    start: isize,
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
            used: false,
            window: 0,
            current: Word::default(),
            previous: Word::default(),
            recent: [0; MAX_WORD_TERM],
            counts: [[0; TERMS]; 2],
        }
    }

    #[inline(never)]
    fn count_characters(&mut self, text: &[u8], contents: &Contents<'_>) -> Option<()> {
        let (filter, mut rest) = (contents.characters.filter.first_chunk()?, text.iter());
        let mut window = !self.window;
        while let Some(oldest) = next_candidate(&mut rest, &mut window, filter) {
            let [short, long] = Probe::of_window(window);
            if short.passes(filter) {
                count_grams(
                    contents,
                    short,
                    [PADDING.into(), window | u32::from(PADDING) << 24],
                    &mut self.counts[1],
                );
            }
            if long.passes(filter) && (window >> 24) as u8 != PADDING {
                count_grams(contents, long, [oldest, window], &mut self.counts[1]);
            }
        }
        self.window = !window;
        Some(())
    }

    #[inline(never)]
    fn count_words(&mut self, text: &[u8], filter: &[u8; FILTER_BYTES]) {
        let (mut hash, mut at) = (self.current.hash, 0);
        while let Some(&byte) = text.get(at) {
            at += 1;
            if byte != b' ' {
                hash = extend_word(hash, byte);
                continue;
            }
            let (single, pair) = (Probe::of(hash), Probe::of(join_words(self.previous.hash, hash)));
            if single.passes(filter) {
                self.confirm_word(single, self.current.start, at - 1, text);
            }
            if pair.passes(filter) && self.previous.start != self.current.start {
                self.confirm_word(pair, self.previous.start, at - 1, text);
            }
            self.previous = Word { hash: core::mem::take(&mut hash), start: self.current.start };
            self.current.start = at as isize;
        }
        self.current.hash = hash;
        for start in [&mut self.current.start, &mut self.previous.start] {
            // Further back than the longest term, the place no longer matters.
            *start = (*start - at as isize).max(-1 - MAX_WORD_TERM as isize);
        }
        let unneeded = MAX_WORD_TERM.saturating_add_signed(self.previous.start);
        keep_last(self.recent.get_mut(unneeded..).unwrap_or_default(), text);
    }

    /// Counts the term that equals the stream from `start` to `end`, as offsets in `piece`.
    #[inline(never)]
    fn confirm_word(&mut self, probe: Probe, start: isize, end: usize, piece: &[u8]) {
        let (len, piece) = ((end as isize - start) as usize, piece.get(..end).unwrap_or_default());
        let Some(contents) = self.contents else { return };
        for term in probe.bucket(contents.words.buckets) {
            let text = contents.word_term(term);
            if text.len() == len && ends_with(&self.recent, piece, text) {
                return increment(&mut self.counts[0], term);
            }
        }
    }
}

/// Moves the window on until the filter lets it pass, and returns the byte that last left it.
/// Kept apart so that its loop has the registers to itself.
#[inline(never)]
fn next_candidate(
    rest: &mut core::slice::Iter<'_, u8>,
    window: &mut u32,
    filter: &[u8; FILTER_BYTES],
) -> Option<u32> {
    let (mut bytes, mut current) = (rest.clone(), *window);
    let oldest = bytes.find_map(|&byte| {
        let before = current;
        current = before << 8 | u32::from(byte);
        Probe::either_passes(Probe::of_window(current), filter).then_some(before >> 24)
    });
    (*rest, *window) = (bytes, current);
    oldest
}

/// Counts the terms that are the four bytes of `window`, with or without `oldest` before them.
#[inline(always)]
fn count_grams(
    contents: &Contents<'_>,
    probe: Probe,
    [oldest, window]: [u32; 2],
    counts: &mut [u16; TERMS],
) {
    let bucket = probe.bucket(contents.characters.buckets);
    let mut terms =
        contents.character_text.get(5 * bucket.start..5 * bucket.end).unwrap_or_default();
    let mut term = bucket.start;
    while let [first, a, b, c, d, rest @ ..] = terms {
        if *d == window as u8
            && u32::from_be_bytes([*a, *b, *c, *d]) == window
            && (u32::from(*first) == oldest || *first == PADDING)
        {
            increment(counts, term);
        }
        (terms, term) = (rest, term + 1);
    }
}

/// Whether `earlier` followed by `piece` ends with `text`.
#[inline(always)]
fn ends_with(earlier: &[u8], piece: &[u8], text: &[u8]) -> bool {
    match piece.len().checked_sub(text.len()).and_then(|start| piece.get(start..)) {
        Some(end) => end.iter().zip(text).all(|(a, b)| a == b),
        None => straddles(earlier, piece, text),
    }
}

#[inline(never)]
fn straddles(earlier: &[u8], piece: &[u8], text: &[u8]) -> bool {
    earlier.iter().chain(piece).rev().zip(text.iter().rev()).all(|(a, b)| a == b)
}

#[inline(always)]
fn increment(counts: &mut [u16; TERMS], term: usize) {
    if let Some(count) = counts.get_mut(term).filter(|count| **count != u16::MAX) {
        *count += 1;
    }
}

impl Sink for TableCounter<'_> {
    fn streams(&mut self, words: &[u8], characters: &[u8]) {
        self.used = true;
        if let Some(contents) = self.contents
            && let Some(word_filter) = contents.words.filter.first_chunk()
        {
            self.count_words(words, word_filter);
            self.count_characters(characters, contents);
        }
    }

    fn clear(&mut self) {
        if core::mem::take(&mut self.used) {
            self.counts = [[0; TERMS]; 2];
            (self.window, self.current, self.previous) = Default::default();
        }
    }
}

impl Counter for TableCounter<'_> {
    fn counts(&self) -> &TermCounts {
        &self.counts
    }
}
