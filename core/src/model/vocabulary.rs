//! The two vocabularies, as hash tables that are searched where they lie.
//!
//! Terms are stored in the order of their buckets, so a term's number is its place in the table.
//! A hash only picks the bucket: every match is confirmed byte for byte.

use super::format::Contents;
use crate::text::PADDING;
use core::ops::Range;

/// The number of buckets in each table.
pub const BUCKETS: usize = 256;
/// The size of each table's filter: a bit per value of a hash, set if some term has that value.
pub const FILTER_BYTES: usize = 1024;
/// The longest word term, in bytes.
pub const MAX_WORD_TERM: usize = 63;
/// The lengths of character terms.
pub const CHARACTER_TERM: core::ops::RangeInclusive<usize> = 3..=5;

const MULTIPLIER: u32 = 0x9e37_79b1;
const INVERSE: u32 = 0x0e8b2f51;
const _: () = assert!(MULTIPLIER.wrapping_mul(INVERSE) == 1);

/// A table's `u16`s: each bucket's first term, and the number of terms.
pub(crate) type Buckets = [u8; 2 * (BUCKETS + 1)];

/// Where a term would be in its table.
#[derive(Clone, Copy)]
pub struct Probe(u32);

impl Probe {
    #[inline(always)]
    pub(crate) fn of(hash: u32) -> Self {
        Self(hash.wrapping_mul(MULTIPLIER))
    }

    /// For a word term: one word, or two with a space between.
    pub fn of_word_term(term: &[u8]) -> Self {
        let step = |(first, hash), &byte| {
            if byte == b' ' { (hash, 0) } else { (first, extend_word(hash, byte)) }
        };
        let (first, last) = term.iter().fold((0, 0), step);
        Self::of(join_words(first, last))
    }

    /// For a character term.
    pub fn of_character_term(term: &[u8]) -> Self {
        let window = term.iter().fold(Window(0), |window, &byte| window.then(byte));
        let [short, long] = window.probes();
        if term.len() == 3 { short } else { long }
    }

    /// The number of its bucket.
    #[inline(always)]
    pub fn bucket_number(self) -> usize {
        (self.0 >> 24) as usize
    }

    /// Its byte of the filter, and its bit there.
    #[inline(always)]
    pub fn filter_bit(self) -> (usize, u32) {
        ((self.0 >> 22) as usize, self.0 & 7)
    }

    #[inline(always)]
    pub(crate) fn passes(self, filter: &[u8; FILTER_BYTES]) -> bool {
        let (byte, bit) = self.filter_bit();
        filter.get(byte).is_some_and(|&bits| u32::from(bits) >> bit & 1 == 1)
    }

    /// The numbers of the terms in its bucket.
    #[inline(always)]
    pub(crate) fn bucket(self, buckets: &Buckets) -> Range<usize> {
        span(buckets, self.bucket_number())
    }
}

/// The last four bytes of the character stream, the newest lowest. They are kept as their hash,
/// which can be moved on by a byte and undone.
#[derive(Clone, Copy)]
pub(crate) struct Window(u32);

impl Window {
    #[inline(always)]
    pub(crate) fn of(bytes: u32) -> Self {
        Self(bytes.wrapping_mul(MULTIPLIER))
    }

    #[inline(always)]
    pub(crate) fn bytes(self) -> u32 {
        self.0.wrapping_mul(INVERSE)
    }

    #[inline(always)]
    pub(crate) fn then(self, byte: u8) -> Self {
        Self((self.0 << 8).wrapping_add(Self::of(byte.into()).0))
    }

    /// For the terms of three bytes, and for the longer ones, that end it. They share a bit number.
    #[inline(always)]
    pub(crate) fn probes(self) -> [Probe; 2] {
        [Probe(self.0 << 8 | self.0 & 7), Probe(self.0)]
    }

    /// Whether either probe passes.
    #[inline(always)]
    pub(crate) fn may_end_term(self, filter: &[u8; FILTER_BYTES]) -> bool {
        let [short, long] = self.probes();
        let bits = |probe: Probe| filter.get(probe.filter_bit().0).copied().unwrap_or(0);
        u32::from(bits(short) | bits(long)) >> long.filter_bit().1 & 1 == 1
    }
}

#[inline]
pub(crate) fn extend_word(hash: u32, byte: u8) -> u32 {
    hash.wrapping_mul(33).wrapping_add(byte.into())
}

#[inline]
pub(crate) fn join_words(first: u32, second: u32) -> u32 {
    first.rotate_left(13) ^ second
}

/// Entries `at` and `at + 1` of a table of `u16`.
#[inline(always)]
fn span(table: &[u8], at: usize) -> Range<usize> {
    match table.get(2 * at..2 * at + 4) {
        Some(&[a, b, c, d]) => u16::from_le_bytes([a, b]).into()..u16::from_le_bytes([c, d]).into(),
        _ => 0..0,
    }
}

impl<'a> Contents<'a> {
    /// The text of a word term; empty if there is none with this number.
    #[inline(always)]
    pub fn word_term(&self, term: usize) -> &'a [u8] {
        self.word_text.get(span(self.word_starts, term)).unwrap_or_default()
    }

    /// The text of a character term; empty if there is none with this number.
    pub fn character_term(&self, term: usize) -> &'a [u8] {
        match self.character_text.get(term.wrapping_mul(5)..).and_then(<[u8]>::first_chunk::<5>) {
            Some([PADDING, PADDING, text @ ..]) => text,
            Some([PADDING, text @ ..]) => text,
            Some(text) => text,
            None => &[],
        }
    }
}

/// Whether every term is well formed, distinct and in its own bucket. A host's index and a
/// device's probes agree only on such tables.
pub(super) fn is_consistent(contents: &Contents<'_>) -> bool {
    contents.word_starts.len() == 2 * (contents.words.gains.len() + 1)
        && contents.character_text.len() == 5 * contents.characters.gains.len()
        && is_table(contents, true)
        && is_table(contents, false)
}

#[inline(never)]
fn is_table(contents: &Contents<'_>, of_words: bool) -> bool {
    let branch = if of_words { &contents.words } else { &contents.characters };
    let Ok(filter) = branch.filter.try_into() else { return false };
    let (mut terms, mut previous) = (0, &[][..]);
    for number in 0..BUCKETS {
        let bucket = span(branch.buckets, number);
        if bucket.start != terms || bucket.end < terms || bucket.end > branch.gains.len() {
            return false;
        }
        terms = bucket.end;
        for term in bucket.clone() {
            let (text, probe, well_formed);
            if of_words {
                text = contents.word_term(term);
                (probe, well_formed) = (Probe::of_word_term(text), is_word_term(text));
            } else {
                text = contents.character_term(term);
                (probe, well_formed) =
                    (Probe::of_character_term(text), text.iter().all(|&byte| byte != PADDING));
            }
            let ascends = term == bucket.start || previous.iter().lt(text);
            if !(well_formed && ascends && probe.bucket_number() == number && probe.passes(filter))
            {
                return false;
            }
            previous = text;
        }
    }
    terms == branch.gains.len() && branch.buckets.len() == 2 * (BUCKETS + 1)
}

fn is_word_term(text: &[u8]) -> bool {
    !matches!(text, [] | [b' ', ..] | [.., b' '])
        && text.len() <= MAX_WORD_TERM
        && text.iter().filter(|&&byte| byte == b' ').count() < 2
}
