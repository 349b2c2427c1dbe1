//! The cues that are calls to the C library with the wrong sort of argument.

use super::expression::Expression;
use super::facts::Facts;
use super::{Context, CueKind, Found};
use crate::lex::{Kind, Token};

#[derive(Clone, Copy)]
struct Call {
    callee: Kind,
    line: u32,
    /// The parentheses open inside it.
    parens: u8,
    argument: u8,
    destination: u32,
    /// One bit for each argument that an unbounded `%s` takes, and the argument of the next one.
    strings: u32,
    next_conversion: u8,
}

#[derive(Default)]
pub(super) struct Calls {
    /// The innermost call of interest.
    call: Option<Call>,
    /// Its current argument, or else the value being assigned.
    value: Expression,
    facts: Facts,
}

impl Calls {
    pub(super) fn unevaluated(&mut self, token: &Token<'_>) {
        self.value.unevaluated(token);
    }

    #[inline]
    pub(super) fn token(&mut self, token: &Token<'_>, context: &Context, found: &mut Found) {
        let is_read = self.call.is_some() || self.facts.is_assigning();
        if context.ends_variable(token.kind) {
            self.facts.variable(token, context);
            if is_read {
                self.value.variable(context, &self.facts);
            }
        }
        if is_read {
            self.value.token(token, context);
        }
        if self.call.is_some() {
            self.in_call(token, context, found);
        }
        self.facts.token(token, context, &mut self.value);
        if token.kind == Kind::OpenParen
            && context.previous[0].is_name()
            && context.path.kind.is_risky()
        {
            self.open(token, context);
        }
    }

    fn open(&mut self, paren: &Token<'_>, context: &Context) {
        // After a type this is a declaration, such as `char *gets(char *);`.
        let is_declaration = match context.path.before {
            [Kind::Star, kind] => kind == Kind::Type,
            [kind, _] => kind == Kind::Type || kind.is_name(),
        };
        if !is_declaration {
            let (callee, line, parens) =
                (context.path.kind, paren.line, context.parens.saturating_add(1));
            self.call = Some(Call {
                callee,
                line,
                parens,
                argument: 0,
                destination: 0,
                strings: 0,
                next_conversion: 2,
            });
            self.value = Expression::at(parens);
        }
    }

    fn in_call(&mut self, token: &Token<'_>, context: &Context, found: &mut Found) {
        let Some(call) = &mut self.call else { return };
        let is_last = token.kind == Kind::CloseParen;
        match token.kind {
            Kind::Conversion => return call.conversion(token.text(), found),
            Kind::Semicolon => return self.call = None,
            Kind::Comma | Kind::CloseParen if context.parens == call.parens => {}
            _ => return,
        }
        let value = &self.value;
        let overruns = value.varies && !self.facts.has_room(call.destination, value.identity);
        let is_string =
            call.strings.checked_shr(call.argument.into()).is_some_and(|bits| bits & 1 == 1);
        let is_empty = context.previous[0] == Kind::OpenParen;
        let cue = match (call.callee, call.argument, is_last) {
            (Kind::Gets, 0, true) if !is_empty => Some(CueKind::Gets),
            (Kind::Copy, 1, true) if overruns => Some(CueKind::UnboundedCopy),
            (Kind::Sprintf, 2.., _) if is_string && overruns => Some(CueKind::UnboundedCopy),
            (Kind::Command, 0, _) if !value.is_literal() => Some(CueKind::Command),
            (Kind::Allocate, 0, _) | (Kind::Reallocate, 1, _) if value.may_overflow() => {
                Some(CueKind::AllocationOverflow)
            }
            (Kind::Print1, 0, true)
            | (Kind::Print2 | Kind::Sprintf, 1, true)
            | (Kind::Print3, 2, true)
                if value.varies && !value.has_string =>
            {
                Some(CueKind::Format)
            }
            _ => None,
        };
        if let Some(cue) = cue {
            found.add(cue, call.line);
        }
        // A project's own `dprintf` may take its format first.
        let is_other_function =
            call.callee == Kind::Print2 && call.argument == 0 && value.has_string;
        if call.argument == 0 {
            call.destination = value.identity;
        }
        call.argument = call.argument.saturating_add(1);
        self.value = Expression::at(call.parens);
        if is_last || is_other_function {
            self.call = None;
            self.value = Expression::at(0);
            self.value.varies = true;
        }
    }
}

impl Call {
    fn conversion(&mut self, text: &[u8], found: &mut Found) {
        if self.callee == Kind::Scanf && matches!(text, b"%s" | b"%[" | b"%ls") {
            found.add(CueKind::UnboundedCopy, self.line);
        } else if self.argument == 1 {
            // Each `*` takes an argument of its own, and a precision bounds the copy.
            for &byte in text {
                self.next_conversion = self.next_conversion.saturating_add((byte == b'*').into());
            }
            let is_unbounded = text.ends_with(b"s") && text.iter().all(|&byte| byte != b'.');
            self.strings |=
                u32::from(is_unbounded).checked_shl(self.next_conversion.into()).unwrap_or(0);
            self.next_conversion = self.next_conversion.saturating_add(1);
        }
    }
}
