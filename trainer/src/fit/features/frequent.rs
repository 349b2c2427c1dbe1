//! The most frequent terms of a corpus.

use super::Terms;
use super::streams::{Gram, StreamReader};
use crate::data::Example;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::cmp::Reverse;
use std::hash::Hash;
use vulngate_core::text::{PADDING, TextMode};
use vulngate_host::Progress;

#[derive(Default)]
struct Frequencies {
    /// Nearly all word terms are this short, and as plain values they need no allocation.
    short_words: FxHashMap<[u8; SHORT], u64>,
    long_words: FxHashMap<Box<[u8]>, u64>,
    longest_grams: FxHashMap<Gram, u64>,
}

const SHORT: usize = 24;

/// Up to `limit` word terms and character terms, by total count and then by text.
pub(super) fn most_frequent(
    examples: &[Example<'_>],
    mode: TextMode,
    limit: usize,
    progress: &Progress,
) -> [Terms; 2] {
    progress.stage("counting terms", examples.len());
    // One table per thread: merging is the costly part. Sums of integers keep any split exact.
    let share = examples.len().div_ceil(rayon::current_num_threads().min(8)).max(1);
    let parts = examples.par_chunks(share).map(|part| count(part, mode, progress));
    let all = parts.reduce(Frequencies::default, |a, b| Frequencies {
        short_words: merge(a.short_words, b.short_words),
        long_words: merge(a.long_words, b.long_words),
        longest_grams: merge(a.longest_grams, b.longest_grams),
    });
    let words = || {
        let unpad =
            |padded: [u8; SHORT]| padded.into_iter().take_while(|&byte| byte != PADDING).collect();
        best(
            [top(all.short_words, limit, unpad), top(all.long_words, limit, Vec::from)].concat(),
            limit,
        )
    };
    let characters = || {
        let mut grams = FxHashMap::default();
        for (longest, count) in all.longest_grams {
            longest.suffixes().for_each(|gram| *grams.entry(gram).or_insert(0) += count);
        }
        best(top(grams, limit, Gram::text), limit)
    };
    rayon::join(words, characters).into()
}

fn count(examples: &[Example<'_>], mode: TextMode, progress: &Progress) -> Frequencies {
    let (mut seen, mut reader) = (Frequencies::default(), StreamReader::new(mode));
    for example in examples.iter().take_while(|_| !progress.is_stopped()) {
        reader.read(example.code, |streams, _| {
            streams.for_each_word_term(|term| {
                let mut padded = [PADDING; SHORT];
                if let Some(room) = padded.get_mut(..term.len()) {
                    room.copy_from_slice(term);
                    *seen.short_words.entry(padded).or_insert(0) += 1;
                } else {
                    *seen.long_words.entry(term.into()).or_insert(0) += 1;
                }
            });
            streams.longest_grams().for_each(|g| *seen.longest_grams.entry(g).or_insert(0) += 1);
        });
        progress.advance(1);
    }
    seen
}

fn merge<K: Hash + Eq>(a: FxHashMap<K, u64>, b: FxHashMap<K, u64>) -> FxHashMap<K, u64> {
    let (mut larger, smaller) = if a.len() < b.len() { (b, a) } else { (a, b) };
    smaller.into_iter().for_each(|(term, count)| *larger.entry(term).or_insert(0) += count);
    larger
}

type Ranked = Vec<(Reverse<u64>, Vec<u8>)>;

/// The `limit` most frequent, and any that tie with them.
fn top<K>(counts: FxHashMap<K, u64>, limit: usize, text: impl Fn(K) -> Vec<u8>) -> Ranked {
    let mut all: Vec<_> = counts.values().copied().map(Reverse).collect();
    let cut = if all.len() > limit { all.select_nth_unstable(limit).1.0 } else { 0 };
    counts
        .into_iter()
        .filter(|&(_, count)| count >= cut)
        .map(|(term, count)| (Reverse(count), text(term)))
        .collect()
}

fn best(mut ranked: Ranked, limit: usize) -> Terms {
    ranked.sort_unstable();
    ranked.into_iter().take(limit).map(|(_, term)| term).collect()
}
