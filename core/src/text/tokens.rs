//! The token text mode.
//!
//! The character stream is the tokens, each followed by a space. The word stream is the same with
//! identifiers split at underscores and at `camelCase` humps, so operators are words too.

use super::{CAPACITY, Sink, Streams, fold_case};
use crate::lex::Token;

/// Identifiers are read up to this length. Frozen, like the rest of the mode.
const MAX_SCORED: usize = crate::lex::PORTABLE_TOKEN;
const _: () = assert!(room(MAX_SCORED) <= CAPACITY && MAX_SCORED <= crate::lex::MAX_TOKEN);

/// On a host a hump needs two bytes and adds one, and whole vectors are written.
const fn room(len: usize) -> usize {
    if cfg!(feature = "std") { len + len / 2 + 17 } else { len + 1 }
}

/// Takes the word stream a byte at a time.
pub(crate) trait Words {
    /// Any byte but the space.
    fn letter(&mut self, byte: u8);
    /// The space.
    fn end_word(&mut self);
}

/// Makes both streams of `tokens`, each of which is followed by a space: the words go to `words`,
/// and `tokens` itself becomes the characters.
#[inline(always)]
pub(crate) fn split_words(tokens: &mut [u8], words: &mut impl Words) {
    let mut previous = b' ';
    for slot in tokens {
        let mut byte = *slot;
        // In the order of their frequency.
        if byte as i8 > b'_' as i8 {
            words.letter(byte);
        } else if byte == b' ' || byte == b'_' {
            if previous != b' ' {
                words.end_word();
            }
            byte = b' ';
        } else if byte < b'A' {
            words.letter(byte);
        } else {
            if previous.is_ascii_lowercase() && byte.is_ascii_uppercase() {
                words.end_word();
            }
            *slot = fold_case(byte);
            words.letter(*slot);
        }
        previous = byte;
    }
}

/// What [`Sink::tokens`] does unless a sink knows better.
pub(super) fn forward(tokens: &mut [u8], sink: &mut (impl Sink + ?Sized)) {
    struct Forward<'a, S: ?Sized>(&'a mut S);

    impl<S: Sink + ?Sized> Words for Forward<'_, S> {
        fn letter(&mut self, byte: u8) {
            self.0.streams(&[byte], &[]);
        }

        fn end_word(&mut self) {
            self.letter(b' ');
        }
    }

    split_words(tokens, &mut Forward(sink));
    sink.streams(&[], tokens);
}

/// Hands the sink the tokens that were written.
#[inline(never)]
pub(super) fn flush(streams: &mut Streams, sink: &mut impl Sink) {
    if cfg!(feature = "std") {
        streams.flush(sink);
    } else if let Some(tokens) = streams.characters.0.get_mut(..streams.character_len) {
        streams.character_len = 0;
        sink.tokens(tokens);
    }
}

/// A device has no memory for both streams. It keeps the tokens as they are, and the sink splits
/// them.
#[cfg(not(feature = "std"))]
#[inline(always)]
pub(super) fn write(token: &Token<'_>, streams: &mut Streams, sink: &mut impl Sink) {
    // Half of all tokens are one byte.
    if let (1, [byte, ..]) = (token.len, token.source)
        && let Some([first, second, ..]) = streams.characters.0.get_mut(streams.character_len..)
    {
        (*first, *second) = (*byte, b' ');
        streams.character_len += 2;
        return;
    }
    let Some(text) = token.source.get(..token.len.min(MAX_SCORED)) else { return };
    if streams.character_len + room(text.len()) > CAPACITY {
        flush(streams, sink);
    }
    append(text, streams);
}

#[cfg(feature = "std")]
#[inline(always)]
pub(super) fn write(token: &Token<'_>, streams: &mut Streams, sink: &mut impl Sink) {
    let len = token.len.min(MAX_SCORED);
    if streams.word_len.max(streams.character_len) + room(len) > CAPACITY {
        streams.flush(sink);
    }
    if write_plain(token.source, len, streams).is_none() {
        write_any(token.portable_text(), streams);
    }
}

/// Puts a token and a space after the characters. `None` would mean that `write` made no room.
#[inline(always)]
fn append(text: &[u8], streams: &mut Streams) -> Option<()> {
    let end = streams.character_len + text.len() + 1;
    let (space, room) =
        streams.characters.0.get_mut(streams.character_len..end)?.split_last_mut()?;
    *space = b' ';
    // No token holds a space. Looking for one keeps this loop from becoming a call of `memcpy`.
    room.iter_mut()
        .zip(text)
        .take_while(|(_, from)| **from != b' ')
        .for_each(|(to, from)| *to = *from);
    streams.character_len = end;
    Some(())
}

#[cfg(feature = "std")]
#[inline(never)]
fn write_any(text: &[u8], streams: &mut Streams) -> Option<()> {
    struct Writer<'a>(&'a mut super::Stream, usize);

    impl Words for Writer<'_> {
        fn letter(&mut self, byte: u8) {
            self.0.set(self.1, byte);
            self.1 += 1;
        }

        fn end_word(&mut self) {
            self.letter(b' ');
        }
    }

    let start = streams.character_len;
    append(text, streams)?;
    let mut words = Writer(&mut streams.words, streams.word_len);
    split_words(streams.characters.0.get_mut(start..streams.character_len)?, &mut words);
    streams.word_len = words.1;
    Some(())
}

/// Writes a short ASCII token whose words are joined by single underscores, as nearly all are.
#[cfg(feature = "std")]
#[inline(always)]
fn write_plain(source: &[u8], len: usize, streams: &mut Streams) -> Option<()> {
    use crate::lex::vector::{equal, load, within};
    use wide::i8x16;

    let bytes = load(source.first_chunk().filter(|_| len < 16)?);
    let (capitals, underscores) = (within(bytes, b'A', b'Z'), equal(bytes, b'_'));
    let humps = capitals.to_bitmask() & within(bytes, b'a', b'z').to_bitmask() << 1;
    let loose = underscores.to_bitmask() & (underscores.to_bitmask() << 1 | 1 | 1 << len >> 1);
    if (humps | loose | bytes.to_bitmask()) & ((1 << len) - 1) != 0 {
        return None;
    }
    let folded = bytes | capitals & i8x16::splat(0x20);
    let spaced = folded ^ underscores & i8x16::splat((b'_' ^ b' ') as i8);
    let write = |stream: &mut super::Stream, at: &mut usize, bytes: i8x16| {
        let room = stream.0.get_mut(*at..)?.first_chunk_mut::<16>()?;
        *room = bytes.to_array().map(|byte| byte as u8);
        *room.get_mut(len)? = b' ';
        *at += len + 1;
        Some(())
    };
    write(&mut streams.characters, &mut streams.character_len, folded)?;
    write(&mut streams.words, &mut streams.word_len, spaced)
}
