//! What a model sees of a function, as features for other models.

use super::{Explainer, Feature};
use vulngate_core::text::Reader;
use vulngate_core::{Counter, Tally, TermCounts};
use vulngate_host::float::Input;

impl<'m> Explainer<'m> {
    /// The model's word terms, and then its character terms.
    pub fn terms(&self) -> impl Iterator<Item = Feature<'m>> {
        let contents = self.model.model().contents();
        let [words, characters] = self.vocabulary_sizes();
        let words = (0..words).map(|at| Feature::Word(contents.word_term(at)));
        words.chain((0..characters).map(|at| Feature::Characters(contents.character_term(at))))
    }

    /// How often a function has each of [`Self::terms`].
    pub fn term_counts(&self, code: &[u8]) -> Vec<u16> {
        let (counts, _) = self.count(code);
        let branches = counts.iter().zip(self.vocabulary_sizes());
        branches.flat_map(|(counts, size)| &counts[..size]).copied().collect()
    }

    /// How many outputs each branch has.
    pub fn width(&self) -> usize {
        self.network.width
    }

    /// The outputs of the word, character and structural branches, one after another.
    pub fn embeddings(&self, code: &[u8]) -> Vec<f32> {
        let (terms, tally) = self.count(code);
        let pass = self.network.pass(&Input::of(self.model.model(), &terms, &tally));
        pass.hidden.iter().flat_map(|branch| &branch[..self.width()]).copied().collect()
    }

    pub(super) fn count(&self, code: &[u8]) -> (TermCounts, Tally) {
        let mut reader =
            Box::new(Reader::new(self.model.model().text_mode(), self.model.counter()));
        reader.push(code);
        reader.finish(|counter, tally| (*counter.counts(), tally.clone()))
    }

    fn vocabulary_sizes(&self) -> [usize; 2] {
        let contents = self.model.model().contents();
        [contents.words.gains.len(), contents.characters.gains.len()]
    }
}
