//! The two vocabularies, as hash tables that are searched where they lie.
//!
//! Terms are stored in the order of their buckets, so a term's number is its place in the table.
//! A hash only picks the bucket: every match is confirmed byte for byte.

use super::format::Contents;
use super::u16s;
use crate::text::PADDING;
use core::ops::Range;

/// The number of buckets in each table.
pub const BUCKETS: usize = 512;
/// The longest word term, in bytes.
pub const MAX_WORD_TERM: usize = 63;
/// The lengths of character terms.
pub const CHARACTER_TERM: core::ops::RangeInclusive<usize> = 3..=5;

#[inline]
pub(crate) fn bucket(hash: u32) -> usize {
    (hash.wrapping_mul(0x9e37_79b1) >> (32 - BUCKETS.ilog2())) as usize
}

#[inline]
pub(crate) fn extend_word(hash: u32, byte: u8) -> u32 {
    hash.wrapping_mul(33).wrapping_add(byte.into())
}

#[inline]
pub(crate) fn join_words(first: u32, second: u32) -> u32 {
    first.rotate_left(13) ^ second
}

/// The bucket of a word term: one word, or two with a space between.
pub fn word_bucket(term: &[u8]) -> usize {
    let words = term.split(|&byte| byte == b' ');
    bucket(words.map(|word| word.iter().copied().fold(0, extend_word)).fold(0, join_words))
}

/// The bucket of a character term. Only its last three bytes count, so one probe per position
/// finds the terms of every length that end there.
pub fn character_bucket(term: &[u8]) -> usize {
    bucket(term.iter().fold(0, |window, &byte| window << 8 | u32::from(byte)) << 8)
}

/// Entries `at` and `at + 1` of a table of `u16`.
#[inline]
pub(crate) fn span(table: &[u8], at: usize) -> Range<usize> {
    match table.get(2 * at..2 * at + 4) {
        Some(&[a, b, c, d]) => u16::from_le_bytes([a, b]).into()..u16::from_le_bytes([c, d]).into(),
        _ => 0..0,
    }
}

impl<'a> Contents<'a> {
    /// The text of a word term; empty if there is none with this number.
    #[inline]
    pub fn word_term(&self, term: usize) -> &'a [u8] {
        self.word_text.get(span(self.word_starts, term)).unwrap_or_default()
    }

    /// The text of a character term; empty if there is none with this number.
    pub fn character_term(&self, term: usize) -> &'a [u8] {
        match self.character_text.as_chunks::<5>().0.get(term) {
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
    let (words, characters) = (contents.words.gains.len(), contents.characters.gains.len());
    let word = |term| {
        let text = contents.word_term(term);
        let mut parts = text.split(|&byte| byte == b' ').enumerate();
        let well_formed = parts.all(|(at, word)| at < 2 && !word.is_empty());
        (well_formed && text.len() <= MAX_WORD_TERM).then(|| (word_bucket(text), text))
    };
    let character = |term| {
        let text = contents.character_term(term);
        text.iter().all(|&byte| byte != PADDING).then(|| (character_bucket(text), text))
    };
    contents.word_starts.len() == 2 * (words + 1)
        && contents.character_text.len() == 5 * characters
        && is_table(contents.words.buckets, words, &word)
        && is_table(contents.characters.buckets, characters, &character)
}

type Located<'a> = Option<(usize, &'a [u8])>;

fn is_table<'a>(buckets: &[u8], terms: usize, locate: &dyn Fn(usize) -> Located<'a>) -> bool {
    let mut previous = None;
    buckets.len() == 2 * (BUCKETS + 1)
        && u16s(buckets).is_sorted()
        && u16s(buckets).next() == Some(0)
        && span(buckets, BUCKETS - 1).end == terms
        && (0..terms).all(|term| {
            let located = locate(term);
            let ascends = core::mem::replace(&mut previous, located) < located;
            ascends && located.is_some_and(|(bucket, _)| span(buckets, bucket).contains(&term))
        })
}
