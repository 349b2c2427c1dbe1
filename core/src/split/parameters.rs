//! What the tokens between a name's parentheses suggest about the name.

use crate::lex::{Kind, Token};
use crate::word_set::WordSet;

#[derive(Clone, Copy, Default)]
pub(super) struct Parameters {
    tokens: u8,
    /// They hold a type or two words in a row, so they are not a macro's arguments.
    declares: bool,
    /// They hold more than names and commas, so they are not an old-style list.
    mixed: bool,
    after_word: bool,
    names: WordSet<2>,
    /// The offsets of the first argument.
    first: (usize, usize),
    first_ended: bool,
}

impl Parameters {
    /// Takes a token at `depth` parentheses, where the list's own count as one.
    pub(super) fn token(&mut self, token: &Token<'_>, depth: u16) {
        let kind = token.kind;
        if self.tokens == 0 {
            self.first.0 = token.start;
        }
        self.tokens = self.tokens.saturating_add(1);
        if !self.first_ended {
            self.first_ended = kind == Kind::Comma && depth == 1;
            self.first.1 = token.start;
        }
        let is_type = matches!(kind, Kind::Type | Kind::Class | Kind::Enum | Kind::Qualifier);
        // Not the `long` of `__aligned(sizeof(long))`.
        self.declares |=
            (is_type && (depth == 1 || self.tokens == 2)) || (kind.is_word() && self.after_word);
        let is_declarator =
            matches!(kind, Kind::Star | Kind::Ampersand | Kind::Logic | Kind::Greater);
        self.after_word = kind.is_word() || (self.after_word && is_declarator);
        // An old-style parameter may be spelled like a C++ keyword.
        self.mixed |= !(kind.is_word() || kind == Kind::Comma) || kind == Kind::Type;
        self.names.insert(token.hash());
    }

    pub(super) fn close(&mut self, paren: &Token<'_>) {
        if !self.first_ended {
            self.first.1 = paren.start;
        }
    }

    pub(super) fn len(&self) -> u8 {
        self.tokens
    }

    /// Whether the tokens so far show them not to be a macro's arguments.
    pub(super) fn declare(&self) -> bool {
        self.declares
    }

    pub(super) fn look_declared(&self) -> bool {
        self.declares || self.tokens == 0
    }

    pub(super) fn are_old_style(&self) -> bool {
        !self.mixed && !self.look_declared()
    }

    pub(super) fn include(&self, word: &Token<'_>) -> bool {
        self.names.contains(word.hash())
    }

    pub(super) fn first_argument(&self) -> Option<core::ops::Range<usize>> {
        (self.tokens != 0).then_some(self.first.0..self.first.1)
    }
}
