//! The core's two streams for a whole function, and the terms in them.

use vulngate_core::Tally;
use vulngate_core::model::vocabulary::{CHARACTER_TERM, MAX_WORD_TERM};
use vulngate_core::text::{Reader, Sink, TextMode};

#[derive(Default)]
pub(crate) struct Streams {
    pub words: Vec<u8>,
    pub characters: Vec<u8>,
}

impl Sink for Streams {
    fn streams(&mut self, words: &[u8], characters: &[u8]) {
        self.words.extend_from_slice(words);
        self.characters.extend_from_slice(characters);
    }

    fn clear(&mut self) {
        self.words.clear();
        self.characters.clear();
    }
}

pub(crate) struct StreamReader(Box<Reader<Streams>>);

impl StreamReader {
    pub(crate) fn new(mode: TextMode) -> Self {
        Self(Box::new(Reader::new(mode, Streams::default())))
    }

    pub(crate) fn read<T>(&mut self, code: &[u8], look: impl FnOnce(&Streams, &Tally) -> T) -> T {
        self.0.push(code);
        self.0.finish(|streams, tally| look(streams, tally))
    }
}

impl Streams {
    /// Every word and pair of words that a model could hold.
    pub(crate) fn for_each_word_term<'a>(&'a self, mut visit: impl FnMut(&'a [u8])) {
        let (mut previous, mut start) = (None, 0);
        for end in
            self.words.iter().enumerate().filter_map(|(at, &byte)| (byte == b' ').then_some(at))
        {
            let starts = [Some(start), previous].into_iter().flatten();
            starts.filter(|from| end - from <= MAX_WORD_TERM).for_each(|from| {
                visit(&self.words[from..end]);
            });
            (previous, start) = (Some(start), end + 1);
        }
    }

    /// The longest character term that ends at each place. Its suffixes are the others.
    pub(crate) fn longest_grams(&self) -> impl Iterator<Item = Gram> {
        let windows = self.characters.iter().scan(u64::MAX, |window, &byte| {
            *window = *window << 8 | u64::from(byte);
            Some(Gram(*window).last(*CHARACTER_TERM.end()))
        });
        windows.skip(CHARACTER_TERM.start() - 1)
    }
}

/// A character term, with the padding byte in front.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Gram(u64);

impl Gram {
    pub(crate) fn new(text: &[u8]) -> Self {
        Self(text.iter().fold(u64::MAX, |window, &byte| window << 8 | u64::from(byte)))
    }

    fn last(self, len: usize) -> Self {
        Self(self.0 | u64::MAX << (8 * len))
    }

    fn len(self) -> usize {
        8 - self.0.leading_ones() as usize / 8
    }

    /// Itself, and the shorter terms that it ends with.
    pub(crate) fn suffixes(self) -> impl Iterator<Item = Self> {
        (*CHARACTER_TERM.start()..self.len() + 1).map(move |len| self.last(len))
    }

    pub(crate) fn text(self) -> Vec<u8> {
        self.0.to_be_bytes()[8 - self.len()..].into()
    }
}
