//! Sums up one argument, or the right side of one assignment.

use super::facts::Facts;
use super::{Context, ends_operand, join};
use crate::Count;
use crate::lex::{Kind, Token};

#[derive(Clone, Copy, Default)]
pub(super) struct Expression {
    /// The parentheses open around it.
    pub base: u8,
    /// Of its names and numbers, so that the same expression can be recognised elsewhere.
    pub identity: u32,
    /// Its value depends on a variable, or on a call.
    pub varies: bool,
    pub has_string: bool,
    /// The last name was one that passes its literal through, such as `gettext` or `_`.
    translates: bool,
    /// Of the term being read: it has a `*`, an unchecked variable, a factor of one byte.
    product: bool,
    unchecked: bool,
    of_bytes: bool,
    /// An earlier term may overflow.
    overflowed: bool,
}

impl Expression {
    pub(super) fn at(base: u8) -> Self {
        Self { base, ..Self::default() }
    }

    /// Fixed text: strings, constants, a choice between them, or a translation such as `_("a")`.
    pub(super) fn is_literal(&self) -> bool {
        !self.varies
    }

    pub(super) fn may_overflow(&self) -> bool {
        self.overflowed || (self.product && self.unchecked && !self.of_bytes)
    }

    /// Takes the variable that the current token ends.
    pub(super) fn variable(&mut self, context: &Context, facts: &Facts) {
        let path = &context.path;
        if !path.constant {
            self.varies |= !facts.literals.contains(&path.whole);
            self.unchecked |= facts.measuring.is_none() && !facts.is_bounded(path.whole);
            self.overflowed |=
                facts.products.contains(&path.whole) && !facts.is_bounded(path.whole);
        }
    }

    /// Takes a token of the operand of `sizeof`.
    pub(super) fn unevaluated(&mut self, token: &Token<'_>) {
        self.of_bytes =
            token.count == Count::ByteTypes || (self.of_bytes && token.kind != Kind::Star);
    }

    pub(super) fn token(&mut self, token: &Token<'_>, context: &Context) {
        let previous = context.previous[0];
        match token.kind {
            // Only the condition came before.
            Kind::Question => *self = Self::at(self.base),
            Kind::String => self.has_string = true,
            Kind::OpenParen => {
                self.varies |= previous.is_name() && !self.translates && !context.path.constant
            }
            Kind::Star => self.product |= ends_operand(previous),
            // The `*` of a cast.
            Kind::CloseParen if previous == Kind::Star => *self = Self::at(self.base),
            Kind::Mark if token.count == Count::Sums && context.parens == self.base => {
                self.overflowed = self.may_overflow();
                (self.product, self.unchecked, self.of_bytes) = (false, false, false);
            }
            kind if kind.is_name() || kind == Kind::Number => {
                self.identity = join(self.identity, token.hash());
                self.translates =
                    matches!(token.text(), b"_" | b"tr" | [.., b't', b't', b'e', b'x', b't']);
            }
            _ => {}
        }
    }
}
