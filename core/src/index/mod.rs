//! A host's faster way to count terms. It gives the same counts as the model's own tables.

mod automaton;

use crate::text::Sink;
use crate::{Counter, Model, Scanner, Scorer, TERMS, TermCounts};
pub(crate) use automaton::for_each_at_least;
use automaton::{Automaton, PIECE};
use std::vec::Vec;

/// Automata for a word and a character vocabulary. Threads can share one.
pub struct TermIndex([Automaton; 2]);

impl TermIndex {
    /// Indexes the first [`TERMS`] terms of each list, which must be fit for a model.
    pub fn new<'t>(
        words: impl Iterator<Item = &'t [u8]>,
        characters: impl Iterator<Item = &'t [u8]>,
    ) -> Self {
        // A space on either side makes a match whole words.
        let words: Vec<_> = words.take(TERMS).map(|term| [b" ", term, b" "].concat()).collect();
        let characters: Vec<_> = characters.take(TERMS).map(<[u8]>::to_vec).collect();
        Self([Automaton::new(&words, b" "), Automaton::new(&characters, b"")])
    }

    /// A counter of these terms.
    pub fn counter(&self) -> IndexCounter<'_> {
        let states = self.0.each_ref().map(|automaton| automaton.start);
        IndexCounter {
            automata: &self.0,
            states,
            used: false,
            counts: [[0; TERMS]; 2],
            visited: [0; PIECE],
        }
    }
}

/// A model with its [`TermIndex`]: a few hundred KB that make scoring faster.
pub struct IndexedModel<'m> {
    model: Model<'m>,
    index: TermIndex,
}

impl<'m> IndexedModel<'m> {
    /// Builds the index.
    pub fn new(model: Model<'m>) -> Self {
        let contents = model.contents();
        let words = (0..contents.words.gains.len()).map(|term| contents.word_term(term));
        let characters = (0..contents.characters.gains.len()).map(|t| contents.character_term(t));
        Self { index: TermIndex::new(words, characters), model }
    }

    /// The model itself.
    pub fn model(&self) -> &Model<'m> {
        &self.model
    }

    /// A counter of the model's terms.
    pub fn counter(&self) -> IndexCounter<'_> {
        self.index.counter()
    }

    /// A scorer for one thread.
    pub fn scorer(&self) -> Scorer<'_, IndexCounter<'_>> {
        Scorer::with_counter(&self.model, || self.counter())
    }

    /// A scanner for one thread.
    pub fn scanner(&self) -> Scanner<'_, IndexCounter<'_>> {
        Scanner::with_counter(&self.model, || self.counter(), Default::default)
    }
}

/// Counts terms with a [`TermIndex`].
pub struct IndexCounter<'i> {
    automata: &'i [Automaton; 2],
    states: [u16; 2],
    used: bool,
    counts: TermCounts,
    visited: [u16; PIECE],
}

impl Sink for IndexCounter<'_> {
    fn streams(&mut self, words: &[u8], characters: &[u8]) {
        self.used = true;
        self.automata[0].count(&mut self.states[0], words, &mut self.visited, &mut self.counts[0]);
        self.automata[1].count(
            &mut self.states[1],
            characters,
            &mut self.visited,
            &mut self.counts[1],
        );
    }

    fn clear(&mut self) {
        if core::mem::take(&mut self.used) {
            self.states = self.automata.each_ref().map(|automaton| automaton.start);
            self.counts = [[0; TERMS]; 2];
        }
    }
}

impl Counter for IndexCounter<'_> {
    fn counts(&self) -> &TermCounts {
        &self.counts
    }
}
