//! Measures runs of like bytes: sixteen at a time on a host, one at a time on a device.

use super::names::Key;

/// Bytes above ASCII count as letters, so any encoding of an identifier stays one word.
pub(crate) const fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte >= 0x80
}

/// Whether a word is spelled as macros and constants are.
pub(crate) fn is_capitals(word: &[u8]) -> bool {
    word.len() > 1 && !word.iter().any(u8::is_ascii_lowercase)
}

static WORD_BYTES: [bool; 256] = table!(256, |byte| is_word_byte(byte as u8));

#[inline]
fn prefix(bytes: &[u8], belongs: impl Fn(u8) -> bool) -> usize {
    bytes.iter().position(|&byte| !belongs(byte)).unwrap_or(bytes.len())
}

/// The length and the key of the word that `bytes` starts with.
#[inline]
pub(super) fn word(bytes: &[u8]) -> (usize, Key) {
    #[cfg(feature = "std")]
    if let Some(found) = bytes.first_chunk().and_then(vector::short_word) {
        return found;
    }
    let len = prefix(bytes, |byte| WORD_BYTES.get(usize::from(byte)) == Some(&true));
    let mut key = Key([0; 16]);
    for (to, from) in key.0.iter_mut().zip(bytes.iter().take(len)) {
        *to = *from;
    }
    (len, key)
}

/// How many spaces and tabs `bytes` starts with. May stop short.
#[inline]
pub(super) fn blanks(bytes: &[u8]) -> usize {
    #[cfg(feature = "std")]
    if let Some(block) = bytes.first_chunk() {
        return vector::positions(block, [b' ', b'\t']).trailing_ones() as usize;
    }
    prefix(bytes, |byte| byte == b' ' || byte == b'\t')
}

/// How many bytes come before a line end, a backslash or one of `stops`.
#[inline]
pub(super) fn until(bytes: &[u8], stops: [u8; 2]) -> usize {
    let stops = [b'\n', b'\r', b'\\', stops[0], stops[1]];
    #[cfg(feature = "std")]
    let done = vector::until(bytes, stops);
    #[cfg(not(feature = "std"))]
    let done = 0;
    done + prefix(bytes.get(done..).unwrap_or_default(), |byte| stops.iter().all(|&s| s != byte))
}

#[cfg(feature = "std")]
mod vector {
    use super::Key;
    use wide::{i8x16, u8x16};

    #[inline]
    pub(super) fn positions<const N: usize>(block: &[u8; 16], wanted: [u8; N]) -> u32 {
        let block = u8x16::from_array(*block);
        let hits =
            wanted.iter().fold(u8x16::ZERO, |hits, &w| hits | block.simd_eq(u8x16::splat(w)));
        hits.to_bitmask()
    }

    #[inline]
    pub(super) fn until(bytes: &[u8], stops: [u8; 5]) -> usize {
        let mut done = 0;
        for block in bytes.as_chunks().0 {
            match positions(block, stops) {
                0 => done += 16,
                hits => return done + hits.trailing_zeros() as usize,
            }
        }
        done
    }

    #[inline]
    pub(super) fn short_word(block: &[u8; 16]) -> Option<(usize, Key)> {
        static MASKS: [u128; 16] = table!(16, |len| (1 << (8 * len)) - 1);
        let bytes = i8x16::from_array(block.map(|byte| byte as i8));
        let within = |bytes: i8x16, low: u8, high: u8| {
            bytes.simd_gt(i8x16::splat(low as i8 - 1)) & bytes.simd_lt(i8x16::splat(high as i8 + 1))
        };
        let letters = within(bytes | i8x16::splat(0x20), b'a', b'z');
        // A byte above ASCII brings its own top bit.
        let word = letters | within(bytes, b'0', b'9') | bytes.simd_eq(i8x16::splat(0x5f)) | bytes;
        let len = word.to_bitmask().trailing_ones() as usize;
        Some((len, Key((u128::from_le_bytes(*block) & MASKS.get(len)?).to_le_bytes())))
    }
}
