//! The paper's text mode: scikit-learn's defaults, and six counts of substrings.
//!
//! Words are runs of two or more letters, digits or underscores. In the character stream a run of
//! two or more white-space bytes becomes one space, and a single one stays as it is.

use super::{Sink, Streams, fold_case, keep_last};
use crate::{Count, Tally};

static SUBSTRINGS: [(&[u8], Count); 14] = [
    (b"strcpy(", Count::RawRisky),
    (b"strcat(", Count::RawRisky),
    (b"sprintf(", Count::RawRisky),
    (b"gets(", Count::RawRisky),
    (b"system(", Count::RawRisky),
    (b"printf(", Count::RawRisky),
    (b"free(", Count::RawRisky),
    (b"strncpy(", Count::RawSafer),
    (b"strncat(", Count::RawSafer),
    (b"snprintf(", Count::RawSafer),
    (b"fgets(", Count::RawSafer),
    (b"execv", Count::RawSafer),
    (b"\"%s\"", Count::RawSafer),
    (b"NULL", Count::RawSafer),
];

/// The low nibble says which substrings' last bytes a byte can be, and the high nibble which it
/// can come just before. Two bits of the nibbles are free, for `WORD` and `SPACE`.
static CLASSES: [u8; 256] = table!(256, |byte| {
    let ending = match byte as u8 {
        b'(' | b'"' => 0x01,
        b'v' => 0x02,
        b'L' => 0x44,
        b'y' | b't' | b'f' | b'm' | b'e' | b's' => 0x10,
        b'c' => 0x20,
        _ => 0,
    };
    match byte as u8 {
        b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | 0x80.. => ending | WORD,
        9..=13 | 28..=32 => SPACE,
        _ => ending,
    }
});

const WORD: u8 = 0x08;
const SPACE: u8 = 0x80;

#[derive(Clone, Copy)]
struct Class {
    folded: u8,
    word: bool,
    space: bool,
    ending: u8,
}

#[inline(always)]
fn class(byte: u8) -> Class {
    let bits = CLASSES.get(usize::from(byte)).copied().unwrap_or(0);
    Class {
        folded: fold_case(byte),
        word: bits & WORD != 0,
        space: bits & SPACE != 0,
        ending: bits,
    }
}

/// The length of the longest substring.
const HISTORY: usize = 9;

#[derive(Default)]
pub(super) struct RawText {
    /// The bytes before the next block.
    history: [u8; HISTORY],
    /// Where the last `"%s"` ended, since Python's `str.count` lets no two overlap.
    quoted_end: u32,
    seen: u32,
}

impl RawText {
    pub(super) fn push(&mut self, block: &[u8], streams: &mut Streams, tally: &mut Tally) {
        count_marks(block, tally);
        let ([.., earlier, last], Streams { words, characters, .. }) =
            (self.history, &mut *streams);
        let (mut earlier, mut last) = (class(earlier), class(last));
        let (mut word_len, mut character_len) = (0, 0);
        // A byte is written when the next one shows what it was part of.
        for (at, &byte) in block.iter().enumerate() {
            let this = class(byte);
            words.put(&mut word_len, last.folded, last.word & (this.word | earlier.word));
            words.put(&mut word_len, b' ', earlier.word & last.word & !this.word);
            let blank = if earlier.space { b' ' } else { last.folded };
            characters.put(&mut character_len, blank, last.space & !this.space);
            characters.put(&mut character_len, this.folded, !this.space);
            if this.ending & (last.ending >> 4) & 7 != 0 {
                self.count_substrings(block.get(..=at).unwrap_or_default(), tally);
            }
            (earlier, last) = (last, this);
        }
        keep_last(&mut self.history, block);
        self.seen = self.seen.wrapping_add(block.len() as u32);
        (streams.word_len, streams.character_len) = (word_len, character_len);
    }

    /// Writes the byte that was waiting for its successor.
    pub(super) fn finish(&self, sink: &mut impl Sink) {
        let [.., earlier, last] = self.history;
        let (earlier, last) = (class(earlier), class(last));
        if last.word && earlier.word {
            sink.streams(&[last.folded, b' '], &[]);
        } else if last.space {
            sink.streams(&[], &[if earlier.space { b' ' } else { last.folded }]);
        }
    }

    /// Counts the substrings that end where `block` does.
    #[inline(never)]
    fn count_substrings(&mut self, block: &[u8], tally: &mut Tally) {
        let mut recent = self.history;
        match block.last_chunk() {
            Some(last) => recent = *last,
            None => keep_last(&mut recent, block),
        }
        let end = self.seen.wrapping_add(block.len() as u32);
        for (text, count) in SUBSTRINGS.iter() {
            if text.iter().rev().zip(recent.iter().rev()).all(|(a, b)| a == b) {
                if text.ends_with(b"\"") {
                    if end.wrapping_sub(self.quoted_end) == 3 {
                        return;
                    }
                    self.quoted_end = end;
                }
                tally.add_raw(*count, 1);
            }
        }
    }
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
            tally.add_raw(count, sum.into());
        }
    }
}
