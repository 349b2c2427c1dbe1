//! A host's scanner, which keeps the tokens of its one pass for other tools to read.

use super::rules::Sealed;
use crate::lex::kept::{Shelf, drop_dead_arms};
use crate::lex::{Kind, Token};
use crate::{CodeToken, Damage, Function, IndexCounter, IndexedModel, Rules, Scanner};
use std::boxed::Box;
use std::vec::Vec;

/// Scans whole files of under 4 GiB, and fills each [`Function::tokens`]. It looks for no cues:
/// an [`Analyser`](crate::Analyser) does that once the facts of the whole tree are known.
pub struct TokenScanner<'m>(Box<Scanner<'m, IndexCounter<'m>, Kept>>);

impl<'m> TokenScanner<'m> {
    /// A scanner for one thread.
    pub fn new(model: &'m IndexedModel<'m>) -> Self {
        Self(Box::new(Scanner::with_counter(model.model(), || model.counter(), Kept::default)))
    }

    /// As [`Scanner::scan`].
    pub fn scan(&mut self, file: &[u8], found: &mut dyn FnMut(Function<'_>)) -> Option<Damage> {
        self.0.rules().file.clear();
        self.0.scan(file, found)
    }

    /// Every token of the file that was last scanned, dead arms included.
    pub fn file_tokens(&mut self) -> &[CodeToken] {
        &self.0.rules().file
    }
}

#[derive(Default)]
struct Kept {
    file: Vec<CodeToken>,
    /// The offset of the latest directive.
    last_directive: usize,
    /// The current function's tokens, if it has directives.
    live: Vec<CodeToken>,
}

impl Rules for Kept {}

impl Sealed for Kept {
    #[inline(always)]
    fn token(&mut self, token: &Token<'_>) {
        if token.kind == Kind::Directive {
            self.last_directive = token.start;
        }
        self.file.keep(token);
    }

    fn literal_end(&mut self, file: &[u8], end: usize) {
        self.file.close_literal(file, end);
    }

    fn complete(&mut self, function: Function<'_>, found: &mut dyn FnMut(Function<'_>)) {
        let bytes = &function.definition.bytes;
        let position = |offset| self.file.partition_point(|token| token.bytes().start < offset);
        let mut tokens = self.file.get(position(bytes.start)..position(bytes.end));
        if self.last_directive > bytes.start {
            self.live.clear();
            self.live.extend_from_slice(tokens.unwrap_or_default());
            let len = drop_dead_arms(&mut self.live);
            tokens = self.live.get(..len);
        }
        found(Function { tokens: tokens.unwrap_or_default(), ..function });
    }
}
