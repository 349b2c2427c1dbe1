//! Which of a declaration's words names the function.
//!
//! Macros are not expanded, so several names may be followed by parentheses. Each is a candidate,
//! and the one that looks most like a function keeps the title.

use super::{Head, Outcome, Part, Signature};
use crate::lex::{Kind, Token};

impl Head {
    pub(super) fn weigh_candidate(&mut self) {
        let Some(mut new) = self.open.take() else { return };
        new.rank =
            2 * u8::from(new.parameters.look_declared()) + u8::from(!self.current.is_macro_like());
        // A leading macro, such as `API(int)` or `DECLARE(x)`, gives way to all but attributes.
        // So does a type such as `_Atomic(int)`, to a name that is spelled like a function's.
        let is_plain = self.name.qualifier().is_empty() && !self.current.is_macro_like();
        let after_macro = |best: Signature| !best.typed && (self.name.is_capitals() || is_plain);
        let wins = |best: Signature| {
            self.type_since_best
                || (new.rank > best.rank && !(best.typed && best.rank == 1 && new.rank == 2))
                || (new.rank == best.rank && new.rank > 1 && self.name.is_macro_like())
                || (after_macro(best) && !self.current.is_reserved())
        };
        if self.best.is_none_or(wins) {
            self.just_weighed = self.best.is_none() && !new.parameters.declare();
            match self.just_weighed {
                true => core::mem::swap(&mut self.name, &mut self.current),
                false => self.name.copy(&self.current),
            }
            (self.best, self.type_since_best, self.declared) = (Some(new), false, false);
            if self.part == Part::OldStyle {
                self.part = Part::Declarator;
            }
        }
    }

    pub(super) fn names_parameter(&self, token: &Token<'_>) -> bool {
        let listed =
            |best: &Signature| best.parameters.are_old_style() && best.parameters.include(token);
        token.kind.is_word() && self.best.as_ref().is_some_and(listed)
    }

    pub(super) fn word(&mut self, token: &Token<'_>, kind: &mut Kind) -> Outcome {
        if self.follows_macro(token) {
            return Outcome::Restarts;
        }
        self.only_capitals &= crate::lex::is_capitals(token.text());
        let after_type = !matches!(self.previous, Some(Kind::CloseParen | Kind::Semicolon));
        if after_type && *kind != Kind::Class && self.names_parameter(token) {
            (self.declared, *kind) = (true, Kind::Name);
        }
        match *kind {
            _ if kind.starts_statement() => self.part = Part::Statement,
            Kind::Class if self.key == Some(Kind::Enum) => {}
            Kind::Class | Kind::Enum | Kind::Namespace => {
                (self.key, self.type_since_best, self.is_pointer) = (Some(*kind), true, false);
                self.current.clear();
            }
            Kind::Template => self.current.clear(),
            Kind::Type => (self.types, self.type_since_best) = (self.types.saturating_add(1), true),
            Kind::Operator => {
                self.extend_name(token);
                self.part = Part::Operator;
            }
            // An attribute after a namespace's name.
            _ if self.key == Some(Kind::Namespace)
                && self.previous == Some(Kind::Name)
                && self.follows_key => {}
            _ if self.key.is_some() && token.text() == b"final" && self.types > 0 => {}
            _ if kind.is_name() || *kind == Kind::Delete => {
                *kind = Kind::Name;
                self.extend_name(token);
            }
            _ => {}
        }
        Outcome::Continues
    }

    /// Whether everything so far was a macro that needs no semicolon, and this word starts anew.
    #[cfg_attr(not(feature = "std"), inline(never))]
    fn follows_macro(&self, word: &Token<'_>) -> bool {
        use Kind::{Class, Enum, Extern, Namespace, Specifier, Template, Type, Typedef};
        let after_gap = word.line > self.previous_line.saturating_add(1);
        let never_continues =
            matches!(word.kind, Specifier | Extern | Typedef | Template | Namespace);
        match (self.previous, &self.best) {
            (Some(Kind::Semicolon), _) => never_continues && !self.names_parameter(word),
            (Some(Kind::CloseParen), Some(best)) if !self.has_signature() => {
                let declares = matches!(word.kind, Type | Class | Enum)
                    && (self.name.is_capitals() || !best.parameters.are_old_style());
                // It is no return type if it has no arguments, or names the class that follows.
                let stands_alone = after_gap
                    || (word.line > self.previous_line
                        && word.kind.is_name()
                        && (best.parameters.len() == 0 || best.parameters.include(word)));
                !self.name.is_reserved()
                    && (never_continues || declares || (stands_alone && self.name.is_capitals()))
            }
            // The last of several macros, which passes for a typed function.
            (Some(Kind::CloseParen), Some(best)) => {
                self.only_capitals
                    && word.line > self.previous_line
                    && (after_gap || best.parameters.len() == 0)
                    && !crate::lex::is_capitals(word.text())
                    && (word.kind.is_name() || never_continues || word.kind == Type)
            }
            (Some(Kind::Name), None) => self.only_capitals && after_gap,
            _ => false,
        }
    }

    pub(super) fn extend_name(&mut self, token: &Token<'_>) {
        if !matches!(self.previous, Some(Kind::Scope | Kind::Tilde))
            || self.current.whole().is_empty()
        {
            self.current.clear();
            self.types = self.types.saturating_add(1);
            self.follows_key =
                matches!(self.previous, Some(Kind::Class | Kind::Enum | Kind::Namespace));
        }
        self.current.push(token.text());
        self.current_line = token.line;
    }

    pub(super) fn operator_name(&mut self, token: &Token<'_>, kind: &mut Kind) {
        let is_first = self.previous == Some(Kind::Operator);
        let after_type = self.previous.is_some_and(Kind::is_name);
        match *kind {
            // The arguments of a conversion's type, as in `operator Box<int()>()`.
            Kind::Less if after_type || self.angles > 0 => {
                return self.angles = self.angles.saturating_add(1);
            }
            _ if self.angles > 0 => return self.angles -= u8::from(*kind == Kind::Greater),
            Kind::OpenParen if !is_first => {
                (self.part, self.type_since_best) = (Part::Declarator, true);
                return self.open_paren(true);
            }
            // An attribute, unless it is `operator[]` or `operator new[]`.
            Kind::OpenBracket if !self.previous.is_some_and(Kind::is_word) => {
                return self.parens = 1;
            }
            _ => {}
        }
        if kind.is_word() && self.previous.is_some_and(Kind::is_word) {
            self.current.push(b" ");
        }
        self.current.push(if *kind == Kind::String { b"\"\"" } else { token.text() });
    }
}
