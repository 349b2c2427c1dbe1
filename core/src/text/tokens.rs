//! The token text mode.
//!
//! The character stream is the tokens, each followed by a space. The word stream is the same with
//! identifiers split at underscores and at `camelCase` humps, so operators are words too.

use super::{CAPACITY, Sink, Streams, fold_case};
use crate::lex::Token;

/// Identifiers are read up to this length. Frozen, like the rest of the mode.
const MAX_SCORED: usize = crate::lex::PORTABLE_TOKEN;
const _: () = assert!(room(MAX_SCORED) <= CAPACITY && MAX_SCORED <= crate::lex::MAX_TOKEN);

/// A hump needs two bytes and adds one. A host writes whole vectors.
const fn room(len: usize) -> usize {
    len + len / 2 + if cfg!(feature = "std") { 17 } else { 1 }
}

#[inline(always)]
pub(super) fn write(token: &Token<'_>, streams: &mut Streams, sink: &mut impl Sink) {
    let len = token.len.min(MAX_SCORED);
    if streams.word_len.max(streams.character_len) + room(len) > CAPACITY {
        streams.flush(sink);
    }
    #[cfg(feature = "std")]
    if write_plain(token.source, len, streams).is_some() {
        return;
    }
    match token.source {
        // Most tokens are one mark.
        &[mark, ..] if len == 1 && !token.kind.is_word() => {
            streams.characters.put_two(&mut streams.character_len, [mark, b' ']);
            streams.words.put_two(&mut streams.word_len, [mark, b' ']);
        }
        source => drop(source.get(..len).and_then(|text| write_any(text, streams))),
    }
}

/// `None` would mean that `write` had not made room.
#[cfg_attr(feature = "std", inline(never))]
fn write_any(text: &[u8], streams: &mut Streams) -> Option<()> {
    let room = streams.characters.0.get_mut(streams.character_len..)?;
    let (space, folded) = room.get_mut(..=text.len())?.split_last_mut()?;
    folded.iter_mut().zip(text).for_each(|(to, &byte)| *to = fold_case(byte));
    (*space, streams.character_len) = (b' ', streams.character_len + text.len() + 1);

    streams.word_len = CAPACITY - split_words(text, streams.words.0.get_mut(streams.word_len..)?)?;
    Some(())
}

/// Returns how much of `room` is left.
#[inline(never)]
fn split_words(text: &[u8], room: &mut [u8]) -> Option<usize> {
    let (mut room, mut previous) = (room.iter_mut(), b'_');
    for &byte in text {
        if byte.is_ascii_lowercase() {
            *room.next()? = byte;
        } else if byte != b'_' {
            if byte.is_ascii_uppercase() && previous.is_ascii_lowercase() {
                *room.next()? = b' ';
            }
            *room.next()? = fold_case(byte);
        } else if previous != b'_' {
            *room.next()? = b' ';
        }
        previous = byte;
    }
    if previous != b'_' {
        *room.next()? = b' ';
    }
    Some(room.len())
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
