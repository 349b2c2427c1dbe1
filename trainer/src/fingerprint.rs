//! Tells whether functions, and sets of them, are the same.

use crate::Example;
use rayon::prelude::*;
use sha2::{Digest, Sha256};
use xxhash_rust::xxh3::xxh3_128;

/// SHA-256 over each row's label (one byte), length (eight, little-endian) and code.
pub(crate) fn checksum(examples: &[Example<'_>]) -> [u8; 32] {
    let mut hasher = Sha256::new();
    for example in examples {
        hasher.update([u8::from(example.vulnerable)]);
        hasher.update((example.code.len() as u64).to_le_bytes());
        hasher.update(example.code);
    }
    hasher.finalize().into()
}

/// Equal for functions that differ only in comments and white space.
pub(crate) fn fingerprints(examples: &[Example<'_>]) -> Vec<u128> {
    examples.par_iter().map(|example| fingerprint(example.code)).collect()
}

/// XXH3 of the code without its comments and white space. Stored baselines depend on it.
pub fn fingerprint(code: &[u8]) -> u128 {
    let (mut text, mut from) = (Vec::with_capacity(code.len()), 0);
    let mut keep = |piece: &[u8]| {
        let mut len = text.len();
        text.resize(len + piece.len(), 0);
        for &byte in piece {
            text[len] = byte;
            len += usize::from(byte > b' ');
        }
        text.truncate(len);
    };
    vulngate_core::text::comments(code, |comment| {
        keep(&code[from..comment.start]);
        from = comment.end;
    });
    keep(&code[from..]);
    xxh3_128(&text)
}
