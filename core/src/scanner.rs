//! Splits a file into functions, and scores each as it passes.

use crate::cues::Cues;
use crate::lex::{Lexer, Token, TokenSink};
use crate::split::{Observer, Splitter};
use crate::text::{Features, TextMode};
use crate::{Counter, Cue, Damage, Definition, Model, Score, TableCounter};

/// One function of a scanned file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Function<'a> {
    /// Its name and place.
    pub definition: Definition<'a>,
    /// What a [`Scorer`](crate::Scorer) gives for the same bytes.
    pub score: Score,
    /// Its risky operations, up to [`MAX_CUES`](crate::MAX_CUES).
    pub cues: &'a [Cue],
    /// How many more it has.
    pub unlisted_cues: u32,
}

impl Function<'_> {
    /// Whether the model flags it or it has a cue.
    pub fn flagged(&self) -> bool {
        self.score.flagged || !self.cues.is_empty()
    }
}

/// Scans a file that arrives in chunks of any size, in constant memory.
pub struct Scanner<'m, C = TableCounter<'m>> {
    lexer: Lexer,
    splitter: Splitter,
    judge: Judge<'m, C>,
}

/// Everything that forms an opinion of the current function.
struct Judge<'m, C> {
    model: &'m Model<'m>,
    score: Score,
    /// In raw mode, the offset up to which the features have the text.
    fed: usize,
    cues: Cues,
    features: Features<C>,
}

impl<'m> Scanner<'m> {
    /// A scanner that uses nothing but the model's own tables.
    #[inline(always)]
    pub fn new(model: &'m Model<'m>) -> Self {
        Self::with_counter(model, TableCounter::new(model))
    }
}

impl<'m, C: Counter> Scanner<'m, C> {
    #[inline(always)]
    pub(crate) fn with_counter(model: &'m Model<'m>, counter: C) -> Self {
        let features = Features::new(model.text_mode(), counter);
        let judge =
            Judge { model, score: Score::default(), fed: 0, cues: Cues::default(), features };
        Self { lexer: Lexer::default(), splitter: Splitter::default(), judge }
    }

    /// Takes the next bytes of the file, and calls `found` for each function that they complete.
    pub fn push(&mut self, chunk: &[u8], found: &mut dyn FnMut(Function<'_>)) {
        let offset = self.lexer.offset();
        let watcher = Watcher { judge: &mut self.judge, chunk, offset, found };
        let mut pass = Pass { splitter: &mut self.splitter, watcher };
        self.lexer.push(chunk, &mut pass);
        if pass.splitter.is_reading() {
            pass.watcher.feed(offset.wrapping_add(chunk.len()));
        }
    }

    /// Ends the file and reports any damage to it. The scanner is then ready for the next.
    pub fn finish(&mut self, found: &mut dyn FnMut(Function<'_>)) -> Option<Damage> {
        let watcher =
            Watcher { judge: &mut self.judge, chunk: &[], offset: self.lexer.offset(), found };
        let mut pass = Pass { splitter: &mut self.splitter, watcher };
        let comments_closed = self.lexer.finish(&mut pass);
        pass.splitter.finish(comments_closed, &mut pass.watcher)
    }

    /// Scans a whole file. Unlike a stream it can go back, so even a function next to damage gets
    /// the score of exactly its bytes.
    pub fn scan(&mut self, file: &[u8], found: &mut dyn FnMut(Function<'_>)) -> Option<Damage> {
        let model = self.judge.model;
        let found = &mut |mut function: Function<'_>| {
            if !function.definition.intact {
                function.score =
                    model.score(file.get(function.definition.bytes.clone()).unwrap_or_default());
            }
            found(function);
        };
        self.push(file, found);
        self.finish(found)
    }
}

struct Pass<'a, 'm, C> {
    splitter: &'a mut Splitter,
    watcher: Watcher<'a, 'm, C>,
}

impl<C: Counter> TokenSink for Pass<'_, '_, C> {
    #[inline]
    fn token(&mut self, token: &Token<'_>) {
        self.splitter.token(token, &mut self.watcher);
    }
}

struct Watcher<'a, 'm, C> {
    judge: &'a mut Judge<'m, C>,
    chunk: &'a [u8],
    offset: usize,
    found: &'a mut dyn FnMut(Function<'_>),
}

impl<C: Counter> Watcher<'_, '_, C> {
    /// In raw mode, hands over the chunk up to the offset `end`.
    fn feed(&mut self, end: usize) {
        let range = self.judge.fed.wrapping_sub(self.offset)..end.wrapping_sub(self.offset);
        if let (TextMode::Raw, Some(bytes)) = (self.judge.features.mode, self.chunk.get(range)) {
            self.judge.features.bytes(bytes);
            self.judge.fed = end;
        }
    }
}

impl<C: Counter> Observer for Watcher<'_, '_, C> {
    #[inline(never)]
    fn begin(&mut self, token: &Token<'_>) {
        self.judge.features.clear();
        self.judge.cues.clear();
        if self.judge.features.mode == TextMode::Raw {
            // The token may have begun in a chunk that is gone.
            self.judge.features.bytes(token.text());
            self.judge.fed = token.end;
        }
    }

    #[inline]
    fn text(&mut self, token: &Token<'_>) {
        if self.judge.features.mode == TextMode::Tokens {
            self.judge.features.token(token);
        }
    }

    #[inline]
    fn code(&mut self, token: &Token<'_>) {
        self.judge.cues.token(token);
    }

    fn other_arm(&mut self) {
        self.judge.cues.other_arm();
    }

    #[inline(never)]
    fn close(&mut self, end: usize) {
        self.feed(end);
        let Judge { model, features, score, .. } = self.judge;
        features.flush();
        *score = model.fuse(&model.project(features.sink.counts(), &features.tally));
    }

    fn function(&mut self, definition: Definition<'_>) {
        let (score, cues) = (self.judge.score, &self.judge.cues.found);
        (self.found)(Function {
            definition,
            score,
            cues: &cues.listed,
            unlisted_cues: cues.unlisted,
        });
    }
}
