//! A lambda outside any function. It counts as a function, named after what it initialises.

use super::{Head, Part, Signature};
use crate::lex::{Kind, Token};

/// What the declaration had open when a lambda interrupted it.
#[derive(Clone, Copy)]
pub(super) struct Interrupted {
    parens: u16,
    braces: u32,
}

impl Head {
    /// Whether this token follows a lambda's captures. Any earlier, it could be a designator.
    pub(super) fn follows_captures(&mut self, kind: Kind) -> bool {
        if self.previous == Some(Kind::CloseBracket) && kind != Kind::CloseBracket {
            return core::mem::take(&mut self.in_captures)
                && matches!(kind, Kind::OpenParen | Kind::OpenBrace | Kind::Less);
        }
        if kind == Kind::OpenBracket {
            // In a function's own head, a lambda belongs to that function.
            let is_argument = self.open.is_some_and(|open| !open.parameters.declare());
            self.in_captures |= match self.previous {
                None => true,
                Some(
                    Kind::Assign | Kind::Mark | Kind::Question | Kind::Colon | Kind::OpenBrace,
                ) => self.part == Part::Value,
                Some(Kind::OpenParen | Kind::Comma) => self.part == Part::Value || is_argument,
                _ => false,
            };
        }
        false
    }

    /// Sets the declaration aside, and reads on as if after a function's name.
    pub(in crate::split) fn enter_lambda(&mut self, token: &Token<'_>) {
        if self.part != Part::Value {
            self.name.copy(&self.current);
        }
        if self.name.whole().is_empty() {
            self.name.push(b"operator()");
        }
        let parens = core::mem::take(&mut self.parens);
        self.interrupted = Some(Interrupted { parens, braces: core::mem::take(&mut self.braces) });
        self.best = Some(Signature { line: token.line, typed: true, ..Signature::default() });
        self.open = None;
        self.angles = 0;
        self.part = Part::Trailer;
    }

    /// Takes up the declaration that a lambda interrupted. False if none did.
    pub(in crate::split) fn leave_lambda(&mut self) -> bool {
        let Some(Interrupted { parens, braces }) = self.interrupted.take() else { return false };
        self.parens = parens;
        self.braces = braces;
        self.part = Part::Value;
        true
    }
}
