//! Scores one function at a time.

use crate::text::Reader;
use crate::{Counter, Model, Score, TableCounter};

/// Scores a function that arrives in chunks of any size, in constant memory.
pub struct Scorer<'m, C = TableCounter<'m>> {
    model: &'m Model<'m>,
    reader: Reader<C>,
}

impl<'m> Scorer<'m> {
    /// A scorer that uses nothing but the model's own tables.
    #[inline(always)]
    pub fn new(model: &'m Model<'m>) -> Self {
        let mut scorer = Self::with_counter(model, TableCounter::blank());
        scorer.reader.features.sink.attach(model);
        scorer
    }
}

impl<'m, C: Counter> Scorer<'m, C> {
    #[inline(always)]
    pub(crate) fn with_counter(model: &'m Model<'m>, counter: impl FnOnce() -> C) -> Self {
        Self { model, reader: Reader::with(model.text_mode(), counter) }
    }

    /// Takes the next bytes of the function.
    pub fn push(&mut self, chunk: &[u8]) {
        self.reader.push(chunk);
    }

    /// Ends the function and scores it. The scorer is then ready for the next.
    pub fn finish(&mut self) -> Score {
        let model = self.model;
        self.reader.finish(|counter, tally| model.judge(counter.counts(), tally))
    }

    /// Takes the last bytes of a function, or all of them, and scores it.
    pub fn score(&mut self, function: &[u8]) -> Score {
        self.push(function);
        self.finish()
    }
}
