//! Measures runs of like bytes: sixteen at a time on a host, one at a time on a device.

/// What a byte is to the lexer's shortcuts. The order lets one comparison test for a group.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Class {
    Letter,
    /// Above ASCII. It counts as a letter, so any encoding of an identifier stays one word.
    Foreign,
    /// Punctuation that is complete in one byte.
    Single,
    Operator,
    Blank,
    Other,
    /// May start a comment's end or a conversion, and is an operator otherwise.
    StarOrPercent,
    Newline,
    /// Changes what the bytes before it mean: a quote or a backslash.
    Quote,
}

static CLASSES: [Class; 256] = table!(256, |byte| match byte as u8 {
    b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'0'..=b'9' => Class::Letter,
    0x80.. => Class::Foreign,
    b'(' | b')' | b'{' | b'}' | b'[' | b']' | b';' | b',' | b'.' | b'?' | b'~' => Class::Single,
    b'+' | b'-' | b'&' | b'|' | b'^' | b'<' | b'>' | b'=' | b'!' | b':' => Class::Operator,
    b'*' | b'%' => Class::StarOrPercent,
    b' ' | b'\t' => Class::Blank,
    b'\n' | b'\r' => Class::Newline,
    b'"' | b'\'' | b'\\' => Class::Quote,
    _ => Class::Other,
});

#[inline(always)]
pub(super) fn class(byte: u8) -> Class {
    CLASSES.get(usize::from(byte)).copied().unwrap_or(Class::Other)
}

#[inline(always)]
pub(crate) fn is_word_byte(byte: u8) -> bool {
    class(byte) <= Class::Foreign
}

/// Whether a word is spelled as macros and constants are.
#[inline(never)]
pub(crate) fn is_capitals(word: &[u8]) -> bool {
    word.len() > 1 && !word.iter().any(u8::is_ascii_lowercase)
}

#[inline(always)]
fn prefix(bytes: &[u8], mut len: usize, belongs: impl Fn(u8) -> bool) -> usize {
    while bytes.get(len).is_some_and(|&byte| belongs(byte)) {
        len += 1;
    }
    len
}

/// The length of the word that `bytes` starts with.
#[inline(always)]
pub(super) fn word(bytes: &[u8]) -> usize {
    #[cfg(feature = "std")]
    if let Some(len @ ..16) = bytes.first_chunk().map(vector::word) {
        return len;
    }
    prefix(bytes, 1, is_word_byte)
}

/// How many spaces and tabs `bytes` starts with. May stop short.
#[inline(always)]
pub(super) fn blanks(bytes: &[u8]) -> usize {
    #[cfg(feature = "std")]
    if let Some(block) = bytes.first_chunk() {
        return vector::positions(block, *b" \t").trailing_ones() as usize;
    }
    prefix(bytes, 0, |byte| byte == b' ' || byte == b'\t')
}

/// How many bytes can be passed over in a comment or a string. May stop short.
#[inline]
pub(super) fn prose(bytes: &[u8]) -> usize {
    #[cfg(feature = "std")]
    if let Some(block) = bytes.first_chunk() {
        return (vector::positions(block, *b"\n\r\\\"*%") | 1 << 16).trailing_zeros() as usize;
    }
    prefix(bytes, 0, |byte| class(byte) < Class::StarOrPercent)
}

#[cfg(feature = "std")]
pub(crate) mod vector {
    use wide::i8x16;

    #[inline(always)]
    pub(crate) fn load(block: &[u8; 16]) -> i8x16 {
        i8x16::from_array(block.map(|byte| byte as i8))
    }

    #[inline(always)]
    pub(crate) fn equal(bytes: i8x16, wanted: u8) -> i8x16 {
        bytes.simd_eq(i8x16::splat(wanted as i8))
    }

    #[inline(always)]
    pub(crate) fn within(bytes: i8x16, low: u8, high: u8) -> i8x16 {
        bytes.simd_gt(i8x16::splat(low as i8 - 1)) & bytes.simd_lt(i8x16::splat(high as i8 + 1))
    }

    #[inline(always)]
    pub(super) fn positions<const N: usize>(block: &[u8; 16], wanted: [u8; N]) -> u32 {
        let bytes = load(block);
        wanted.iter().fold(i8x16::ZERO, |hits, &byte| hits | equal(bytes, byte)).to_bitmask()
    }

    #[inline(always)]
    pub(crate) fn common_prefix(a: &[u8; 16], b: &[u8; 16]) -> usize {
        load(a).simd_eq(load(b)).to_bitmask().trailing_ones() as usize
    }

    #[inline(always)]
    pub(super) fn word(block: &[u8; 16]) -> usize {
        let bytes = load(block);
        let letters = within(bytes | i8x16::splat(0x20), b'a', b'z');
        // A byte above ASCII brings its own top bit.
        let word = letters | within(bytes, b'0', b'9') | equal(bytes, b'_') | bytes;
        word.to_bitmask().trailing_ones() as usize
    }
}
