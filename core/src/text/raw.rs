//! The paper's text mode: scikit-learn's defaults, and six counts of substrings.
//!
//! Words are runs of two or more letters, digits or underscores. In the character stream a run of
//! two or more white-space bytes becomes one space, and a single one stays as it is.

use super::{BLOCK, Sink, Stream, fold_case};
use crate::lex::is_word_byte;
use crate::{Count, Tally};

const RISKY: [&[u8]; 7] =
    [b"strcpy(", b"strcat(", b"sprintf(", b"gets(", b"system(", b"printf(", b"free("];
const SAFER: [&[u8]; 7] =
    [b"strncpy(", b"strncat(", b"snprintf(", b"fgets(", b"execv", b"\"%s\"", b"NULL"];

#[derive(Clone, Copy)]
#[repr(align(4))]
struct Class {
    folded: u8,
    word: bool,
    space: bool,
    /// Low nibble: which substrings' last bytes this can be. High: which it can come just before.
    ending: u8,
}

static CLASSES: [Class; 256] = table!(256, |byte| Class {
    folded: fold_case(byte as u8),
    word: is_word_byte(byte as u8),
    space: matches!(byte, 9..=13 | 28..=32),
    ending: match byte as u8 {
        b'(' => 0x01,
        b'v' => 0x02,
        b'"' => 0x04,
        b'L' => 0x88,
        b'y' | b't' | b'f' | b'm' | b'e' => 0x10,
        b'c' => 0x20,
        b's' => 0x50,
        _ => 0,
    },
});

#[inline]
fn class(byte: u8) -> Class {
    let blank = Class { folded: 0, word: false, space: false, ending: 0 };
    CLASSES.get(usize::from(byte)).copied().unwrap_or(blank)
}

/// The longest substring, less its last byte.
const HISTORY: usize = 8;

#[derive(Default)]
pub(super) struct RawText {
    /// The bytes before the next block.
    history: [u8; HISTORY],
    /// Where the last `"%s"` ended, since Python's `str.count` lets no two overlap.
    quoted_end: u32,
    seen: u32,
}

impl RawText {
    pub(super) fn push(
        &mut self,
        bytes: &[u8],
        [words, characters]: [&mut Stream; 2],
        tally: &mut Tally,
        sink: &mut impl Sink,
    ) {
        for block in bytes.chunks(BLOCK) {
            count_marks(block, tally);
            let [.., earlier, last] = self.history.map(class);
            let (mut earlier, mut last) = (earlier, last);
            let (mut word_len, mut character_len) = (0, 0);
            // A byte is written when the next one shows what it was part of.
            for (at, &byte) in block.iter().enumerate() {
                let this = class(byte);
                words.put(&mut word_len, last.folded, last.word & (this.word | earlier.word));
                words.put(&mut word_len, b' ', earlier.word & last.word & !this.word);
                let blank = if earlier.space { b' ' } else { last.folded };
                characters.put(&mut character_len, blank, last.space & !this.space);
                characters.put(&mut character_len, this.folded, !this.space);
                if this.ending & (last.ending >> 4) != 0 {
                    self.count_substrings(block.get(..=at).unwrap_or_default(), tally);
                }
                (earlier, last) = (last, this);
            }
            self.history = tail(&self.history, block);
            self.seen = self.seen.wrapping_add(block.len() as u32);
            sink.streams(words.filled(word_len), characters.filled(character_len));
        }
    }

    /// Writes the byte that was waiting for its successor.
    pub(super) fn finish(&self, sink: &mut impl Sink) {
        let [.., earlier, last] = self.history.map(class);
        if last.word && earlier.word {
            sink.streams(&[last.folded, b' '], &[]);
        } else if last.space {
            sink.streams(&[], &[if earlier.space { b' ' } else { last.folded }]);
        }
    }

    /// Counts the substrings that end where `block` does.
    #[inline(never)]
    fn count_substrings(&mut self, block: &[u8], tally: &mut Tally) {
        let recent: [u8; HISTORY + 1] = tail(&self.history, block);
        let end = self.seen.wrapping_add(block.len() as u32);
        if recent.ends_with(b"\"%s\"") {
            if end.wrapping_sub(self.quoted_end) == 3 {
                return;
            }
            self.quoted_end = end;
        }
        for (count, patterns) in [(Count::RawRisky, RISKY), (Count::RawSafer, SAFER)] {
            tally.add(count, patterns.iter().map(|text| u32::from(recent.ends_with(text))).sum());
        }
    }
}

/// The last `N` bytes of `before` followed by `block`.
#[inline]
fn tail<const N: usize>(before: &[u8], block: &[u8]) -> [u8; N] {
    block.last_chunk().copied().unwrap_or_else(|| {
        let mut last = [0; N];
        for (to, from) in last.iter_mut().rev().zip(before.iter().chain(block).rev()) {
            *to = *from;
        }
        last
    })
}

fn count_marks(block: &[u8], tally: &mut Tally) {
    // Byte-wide sums vectorise best, and 128 of them cannot overflow.
    for piece in block.chunks(128) {
        let mut sums = [0u8; 4];
        for &byte in piece {
            let starts_character = byte & 0xc0 != 0x80;
            let hits = [starts_character, byte == b'{', byte == b'}', byte == b';'];
            for (sum, hit) in sums.iter_mut().zip(hits) {
                *sum += u8::from(hit);
            }
        }
        let counts =
            [Count::RawLength, Count::RawOpenBraces, Count::RawCloseBraces, Count::RawSemicolons];
        for (count, sum) in counts.into_iter().zip(sums) {
            tally.add(count, sum.into());
        }
    }
}
