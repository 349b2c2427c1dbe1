//! Finds the next function when the open declaration has lost its end.

use super::head::Outcome;
use super::{DamageKind, Observer, Splitter, State, start_at};
use crate::lex::Token;

impl Splitter {
    /// Gives the probe a token. True if that token opened a new function or namespace.
    pub(super) fn recover(&mut self, token: &Token<'_>, observer: &mut impl Observer) -> bool {
        let Some(outcome) = self.probe(token) else { return false };
        self.note(DamageKind::Unclosed, self.start.line, observer);
        self.intact = false;
        if self.state == State::Body {
            observer.close(token.start);
            self.last = self.before_probe;
            self.emit(observer);
        }
        self.follow_probe(outcome, token, observer);
        true
    }

    /// Makes the probe's declaration the open one.
    #[inline(never)]
    fn follow_probe(&mut self, outcome: Outcome, token: &Token<'_>, observer: &mut impl Observer) {
        self.head.adopt(&self.probe);
        self.start = self.probe_start.take().unwrap_or_default();
        observer.begin(token);
        observer.text(token);
        self.apply(outcome, token, observer);
    }

    /// What the token opened, if it is a function or a namespace.
    #[cfg_attr(not(feature = "std"), inline(never))]
    fn probe(&mut self, token: &Token<'_>) -> Option<Outcome> {
        let nesting = if self.state == State::Body { self.braces } else { self.head.nesting() };
        self.local_class = self.local_class.filter(|&outside| nesting > outside);
        // Not just any smaller column: with tabs and spaces mixed, that can be further right.
        let at_margin =
            (token.column == 0 || token.column == self.start.column) && token.line != self.last.0;
        let is_free = self.probe_start.is_none() || self.probe.nesting() > 0;
        if at_margin && is_free && token.kind.is_word() && self.local_class.is_none() {
            self.probe.reset();
            (self.probe_start, self.before_probe) = (Some(start_at(token)), self.last);
        }
        self.probe_start?;
        let outcome = self.probe.token(token);
        match outcome {
            Outcome::Continues if self.probe.may_be_function() => return None,
            Outcome::Restarts => {
                self.probe.reset();
                self.probe.token(token);
                self.probe_start = Some(start_at(token));
                return None;
            }
            Outcome::OpensScope if self.probe.is_class() => self.local_class = Some(nesting),
            _ => {}
        }
        // A lone `NAME(...) {` may be a loop macro.
        let is_function = outcome == Outcome::OpensBody && self.probe.has_signature();
        if is_function || outcome == Outcome::OpensNamespace {
            return Some(outcome);
        }
        self.probe_start = None;
        None
    }
}
