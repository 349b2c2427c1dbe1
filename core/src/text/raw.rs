//! The paper's text mode: scikit-learn's defaults, and six counts of substrings.
//!
//! Words are runs of two or more letters, digits or underscores. In the character stream a run of
//! two or more white-space bytes becomes one space, and a single one stays as it is.

use super::steps::{BLOCK, Steps};
use super::{PADDING, Sink, Streams, fold_case};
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

#[inline(always)]
fn is_word(byte: u8) -> bool {
    ((byte | 0x20).wrapping_sub(b'a') < 26)
        | (byte.wrapping_sub(b'0') < 10)
        | (byte == b'_')
        | (byte >= 0x80)
}

#[inline(always)]
fn is_space(byte: u8) -> bool {
    (byte.wrapping_sub(9) < 5) | (byte.wrapping_sub(28) < 5)
}

/// Whether one of the substrings may end in these three bytes.
#[inline(always)]
fn may_end_substring([earlier, last, this]: [u8; 3]) -> bool {
    let after = |a, b| (earlier == a) & (last == b);
    let is_call = after(b'p', b'y')
        | after(b'a', b't')
        | after(b't', b'f')
        | after(b't', b's')
        | after(b'e', b'm')
        | after(b'e', b'e');
    (is_call & (this == b'('))
        | (after(b'e', b'c') & (this == b'v'))
        | (after(b'%', b's') & (this == b'"'))
        | (after(b'U', b'L') & (this == b'L'))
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
    /// Takes at most `BLOCK` bytes, for which the streams have room.
    #[cfg_attr(feature = "std", inline(always))]
    #[cfg_attr(not(feature = "std"), inline(never))]
    pub(super) fn push(&mut self, block: &[u8], streams: &mut Streams, tally: &mut Tally) {
        count_marks(block, tally);
        let [.., earlier, last] = self.history;
        // Zeros, because any other filler would link `memset` on a device.
        let mut text = [0; BLOCK + 2];
        (text[0], text[1]) = (earlier, last);
        text.iter_mut().skip(2).zip(block).for_each(|(to, from)| *to = *from);
        let (mut words, mut characters, mut endings) = (Steps::EMPTY, Steps::EMPTY, [0; BLOCK]);
        #[expect(clippy::indexing_slicing, reason = "all below BLOCK")]
        for at in 0..block.len().min(BLOCK) {
            let [earlier, last, this] = [text[at], text[at + 1], text[at + 2]];
            let (folded, ends_word) =
                (this.to_ascii_lowercase().min(PADDING - 1), is_word(last) & !is_word(this));
            words.bytes[at] = if is_word(this) { folded } else { b' ' };
            // A word of one letter is taken back.
            words.steps[at] = if ends_word & !is_word(earlier) {
                -1
            } else {
                i8::from(is_word(this) | ends_word)
            };
            let repeats_space = is_space(last) & is_space(this);
            (characters.bytes[at], characters.steps[at]) =
                (if repeats_space { b' ' } else { folded }, i8::from(!repeats_space));
            endings[at] = may_end_substring([earlier, last, this]).into();
        }
        streams.word_len = words.take(block.len(), &mut streams.words, streams.word_len);
        streams.character_len =
            characters.take(block.len(), &mut streams.characters, streams.character_len);
        for (first, eight) in (0..).step_by(8).zip(endings.as_chunks::<8>().0) {
            let mut found = u64::from_le_bytes(*eight);
            for end in first.. {
                if found == 0 {
                    break;
                } else if found & 1 == 1 {
                    self.count_substrings(block.get(..=end).unwrap_or_default(), tally);
                }
                found >>= 8;
            }
        }
        keep_last(&mut self.history, block);
        self.seen = self.seen.wrapping_add(block.len() as u32);
    }

    /// Hands on all but what the next byte may change: a word's first letter, or white space.
    pub(super) fn flush(&self, streams: &mut Streams, sink: &mut impl Sink) {
        let [.., earlier, last] = self.history;
        let held = (usize::from(is_word(last) && !is_word(earlier)), usize::from(is_space(last)));
        (streams.word_len, streams.character_len) =
            (streams.word_len.saturating_sub(held.0), streams.character_len.saturating_sub(held.1));
        streams.flush(sink);
        streams.words.set(0, fold_case(last));
        streams.characters.set(0, if is_space(earlier) { b' ' } else { last });
        (streams.word_len, streams.character_len) = held;
    }

    /// Settles the end of the text.
    pub(super) fn finish(&self, streams: &mut Streams, sink: &mut impl Sink) {
        self.flush(streams, sink);
        let [.., earlier, last] = self.history;
        streams.words.set(0, b' ');
        streams.word_len = usize::from(is_word(last) && is_word(earlier));
        streams.flush(sink);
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

/// Shifts `next` into the end of `last`.
#[inline(never)]
fn keep_last(last: &mut [u8], next: &[u8]) {
    let from = next.len().saturating_sub(last.len());
    let next = next.get(from..).unwrap_or_default();
    let kept = last.len().saturating_sub(next.len());
    for at in 0..kept {
        if let Some([to, rest @ ..]) = last.get_mut(at..) {
            *to = rest.get(next.len().wrapping_sub(1)).copied().unwrap_or(*to);
        }
    }
    last.iter_mut().skip(kept).zip(next).for_each(|(to, from)| *to = *from);
}

#[inline(always)]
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
