//! Tells whether functions, and sets of them, are the same.

use super::example::Example;
use rayon::prelude::*;
use sha2::{Digest, Sha256};
use vulngate_host::source::fingerprint;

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
