//! Finds copies and near copies without comparing all pairs.
//!
//! Each distinct function gets a MinHash signature of its runs of three tokens. Signatures that
//! agree on a whole band are candidates, and each is compared with only a few of those.

use crate::data::Example;
use crate::data::fingerprint::fingerprints;
use crate::data::folds::group_by;
use crate::fit::features::streams::StreamReader;
use petgraph::unionfind::UnionFind;
use rayon::prelude::*;
use vulngate_core::text::TextMode;
use xxhash_rust::xxh3::xxh3_64;

const HASHES: usize = 128;
/// Hashes per band. With 21 bands, a pair at the threshold is a candidate 99.8% of the time.
const BAND: usize = 6;
/// The estimated share of token runs in common that makes two functions near duplicates.
const SIMILARITY: f64 = 0.8;
/// Shorter functions resemble each other by necessity.
const MIN_TOKENS: usize = 20;
/// A candidate is compared with its bucket's first member and so many before it.
const NEIGHBOURS: usize = 16;

type Signature = [u16; HASHES];

struct Signed {
    row: usize,
    signature: Signature,
}

impl Signed {
    fn is_like(&self, other: &Self) -> bool {
        let agreeing = self.signature.iter().zip(&other.signature).filter(|(a, b)| a == b).count();
        agreeing as f64 >= SIMILARITY * HASHES as f64
    }
}

/// For each row, the first row like it.
pub struct Similar {
    /// The same code, comments and white space aside.
    pub original: Vec<usize>,
    /// The same or nearly, directly or through other rows.
    pub cluster: Vec<usize>,
}

impl Similar {
    /// Takes time and memory in proportion to the rows, however many are alike.
    pub fn find(rows: &[Example<'_>]) -> Self {
        let original = group_by(fingerprints(rows));
        let sign = |reader: &mut StreamReader, row: usize| {
            let signature =
                reader.read(rows[row].code, |streams, _| signature(&streams.characters))?;
            Some(Signed { row, signature })
        };
        let distinct = (0..rows.len()).into_par_iter().filter(|&row| original[row] == row);
        let signed = distinct.map_init(|| StreamReader::new(TextMode::Tokens), sign);
        let signed: Vec<_> = signed.flatten().collect();
        let mut sets = UnionFind::new(rows.len());
        for band in 0..HASHES / BAND {
            let key = |one: &Signed| one.signature.as_chunks::<BAND>().0[band];
            let mut order: Vec<_> = signed.iter().map(key).zip(0usize..).collect();
            order.par_sort_unstable();
            for bucket in order.chunk_by(|a, b| a.0 == b.0).filter(|bucket| bucket.len() > 1) {
                let members: Vec<_> = bucket.iter().map(|&(_, member)| &signed[member]).collect();
                join_alike(&members, &mut sets);
            }
        }
        Self { cluster: group_by(original.iter().map(|&first| sets.find_mut(first))), original }
    }
}

fn join_alike(bucket: &[&Signed], sets: &mut UnionFind<usize>) {
    for (at, member) in bucket.iter().enumerate().skip(1) {
        for other in bucket[at.saturating_sub(NEIGHBOURS)..at].iter().chain(&bucket[..1]) {
            if sets.find_mut(member.row) != sets.find_mut(other.row) && member.is_like(other) {
                sets.union(member.row, other.row);
            }
        }
    }
}

#[multiversion::multiversion(targets("x86_64+avx2"))]
fn signature(tokens: &[u8]) -> Option<Signature> {
    let ends: Vec<_> = (0..tokens.len()).filter(|&at| tokens[at] == b' ').collect();
    let mut least = [u32::MAX; HASHES];
    for run in ends.windows(4) {
        // The two halves of one strong hash give the whole family.
        let hash = xxh3_64(&tokens[run[0]..run[3]]);
        for (least, number) in least.iter_mut().zip(0u32..) {
            let value = (hash as u32).wrapping_add(((hash >> 32) as u32).wrapping_mul(number));
            *least = (*least).min((value ^ value >> 15).wrapping_mul(0x2c1b_3c6d));
        }
    }
    (ends.len() >= MIN_TOKENS).then(|| least.map(|value| (value ^ value >> 16) as u16))
}
