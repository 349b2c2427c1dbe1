//! Reads one declaration at file, namespace or class scope, up to its `;` or `{`.

mod lambda;
mod naming;
mod spelling;

use super::name::Name;
use super::parameters::Parameters;
use crate::lex::{Kind, Token};

/// What a token did to the declaration.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Outcome {
    Continues,
    /// The tokens so far were a macro. This one begins a declaration, and must be given again.
    Restarts,
    /// This token follows a lambda's captures, and must be given again inside the lambda.
    Lambda,
    Ends,
    OpensBody,
    /// Opens a class, or braces of unknown meaning.
    OpensScope,
    OpensNamespace,
    /// Is a `}` that closes something outside the declaration.
    Closes,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Part {
    #[default]
    Declarator,
    /// From `operator` to its parameters.
    Operator,
    /// The declarations between an old-style parameter list and the body.
    OldStyle,
    /// A trailing return type or a `requires` clause.
    Trailer,
    MemberInitialisers,
    Bases,
    /// After `=`.
    Value,
    /// A statement, which has no place here.
    Statement,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Signature {
    pub line: u32,
    pub parameters: Parameters,
    /// Whether a return type came before the name.
    pub typed: bool,
    rank: u8,
}

#[derive(Default)]
#[repr(C)]
pub(super) struct Head {
    part: Part,
    previous: Option<Kind>,
    /// Parentheses and brackets whose contents declare nothing.
    parens: u16,
    previous_line: u32,
    previous_end: usize,
    /// Braces that belong to the declaration: values, enumerators, lambdas.
    braces: u32,
    angles: u8,
    /// Parentheses around a declarator, as in `int (*f(void))(int)`.
    groups: u8,
    /// Class, enum or namespace.
    key: Option<Kind>,
    /// Whether the newest name came straight after `key`.
    follows_key: bool,
    /// Whether a `*` has followed it.
    is_pointer: bool,
    /// Types and names so far; and since the best candidate.
    types: u8,
    type_since_best: bool,
    only_capitals: bool,
    /// The next braces are those of a requires-expression.
    requirement: bool,
    /// An old-style declaration has named a parameter.
    declared: bool,
    pub is_try_block: bool,
    /// `current` is a keyword, unless parameters follow.
    holds_keyword: bool,
    /// The last token closed the first candidate, and `current` is one of its arguments.
    just_weighed: bool,
    /// The open brackets may be a lambda's.
    in_captures: bool,
    interrupted: Option<lambda::Interrupted>,
    /// The newest name, and its signature while its parentheses are open.
    pub current: Name,
    current_line: u32,
    open: Option<Signature>,
    /// The best candidate.
    pub name: Name,
    pub best: Option<Signature>,
}

impl Head {
    /// Like `default`, without a second `Head` on a device's stack.
    #[inline(never)]
    pub(super) fn reset(&mut self) {
        (self.part, self.previous, self.key) = Default::default();
        self.open = None;
        self.best = None;
        (self.parens, self.braces, self.angles, self.groups, self.types) = Default::default();
        (self.follows_key, self.requirement, self.declared, self.is_try_block) = Default::default();
        self.holds_keyword = false;
        self.just_weighed = false;
        self.in_captures = false;
        self.interrupted = None;
        self.only_capitals = true;
        self.name.clear();
        self.current.clear();
    }

    /// Takes over from a probe that has reached a body or a namespace.
    pub(super) fn adopt(&mut self, probe: &Self) {
        self.reset();
        self.name.copy(&probe.name);
        self.current.copy(&probe.current);
        (self.best, self.is_try_block) = (probe.best, probe.is_try_block);
    }

    /// Whether a body can still follow. Once false it stays so, because the text goes unscored.
    pub(super) fn may_be_function(&self) -> bool {
        !matches!(self.part, Part::Value | Part::Statement | Part::Bases)
    }

    pub(super) fn is_class(&self) -> bool {
        self.key == Some(Kind::Class)
    }

    pub(super) fn is_statement(&self) -> bool {
        self.part == Part::Statement
    }

    pub(super) fn nesting(&self) -> u32 {
        self.braces.saturating_add(self.parens.into())
    }

    pub(super) fn has_signature(&self) -> bool {
        self.best.is_some_and(|best| best.typed || !self.name.qualifier().is_empty())
    }

    /// Passes over everything up to the end of so many open braces.
    pub(super) fn skip_braces(&mut self, braces: u32) {
        (self.part, self.braces) = (Part::Statement, braces);
    }

    pub(super) fn token(&mut self, token: &Token<'_>) -> Outcome {
        let mut kind = token.kind;
        // In C, `struct class` and `struct operator` are ordinary tags.
        let is_tag = self.previous == Some(Kind::Class) && kind != Kind::Attribute;
        if kind.is_word() && is_tag {
            kind = Kind::Name;
        }
        if self.holds_keyword {
            self.settle_keyword(kind);
        }
        if self.follows_captures(kind) {
            return Outcome::Lambda;
        }
        let ends_value = matches!(kind, Kind::Semicolon | Kind::CloseBrace | Kind::CloseParen);
        if ends_value && self.nesting() == 0 {
            // No body came, so it was none after all.
            self.leave_lambda();
        }
        let outcome = if self.braces > 0 {
            self.in_braces(kind)
        } else if self.parens > 0 {
            self.in_parens(token)
        } else {
            let may_be_name = kind == token.kind && self.may_be_c_name(token);
            let outcome = match kind {
                Kind::Try | Kind::Catch if may_be_name => Outcome::Continues,
                _ => self.in_the_open(token, &mut kind),
            };
            if may_be_name {
                self.hold_keyword(token);
            }
            self.just_weighed = false;
            outcome
        };
        (self.previous, self.previous_line, self.previous_end) =
            (Some(kind), token.line, token.end);
        outcome
    }

    fn in_braces(&mut self, kind: Kind) -> Outcome {
        match kind {
            Kind::OpenBrace => self.braces = self.braces.saturating_add(1),
            Kind::CloseBrace if self.braces == 1 && self.is_statement() => return Outcome::Ends,
            Kind::CloseBrace => self.braces -= 1,
            _ => {}
        }
        Outcome::Continues
    }

    fn in_parens(&mut self, token: &Token<'_>) -> Outcome {
        match token.kind {
            Kind::OpenBrace => self.braces = 1,
            Kind::CloseBrace => return Outcome::Closes,
            Kind::OpenParen | Kind::OpenBracket => self.parens = self.parens.saturating_add(1),
            Kind::CloseParen | Kind::CloseBracket => self.parens -= 1,
            _ => {}
        }
        let Some(open) = &mut self.open else {
            // As in the old-style declaration `int (*keep)();`.
            self.declared |= self.previous == Some(Kind::Star) && self.names_parameter(token);
            return Outcome::Continues;
        };
        if self.parens == 0 {
            open.parameters.close(token);
            self.weigh_candidate();
        } else if open.parameters.len() == 0 && matches!(token.kind, Kind::Star | Kind::Ampersand) {
            // The name was a return type, as in `handler (*find(int))(void)`.
            (self.open, self.parens, self.groups) = (None, 0, self.groups.saturating_add(1));
        } else {
            open.parameters.token(token, self.parens);
            if self.best.is_none() && !open.parameters.declare() {
                self.note_argument(token);
            }
        }
        Outcome::Continues
    }

    /// A token outside all parentheses and braces. `kind` is how the next token should see it.
    fn in_the_open(&mut self, token: &Token<'_>, kind: &mut Kind) -> Outcome {
        let after_name = self.previous.is_some_and(Kind::is_name);
        match *kind {
            Kind::Semicolon if self.may_be_function() && core::mem::take(&mut self.declared) => {
                self.part = Part::OldStyle
            }
            Kind::Semicolon => return Outcome::Ends,
            Kind::CloseBrace => return Outcome::Closes,
            Kind::OpenBrace => return self.open_brace(),
            // In C, `operator` is a name, and its parenthesis opened the parameters.
            _ if self.part == Part::Operator
                && self.angles == 0
                && self.previous == Some(Kind::OpenParen)
                && *kind != Kind::CloseParen =>
            {
                self.current.truncate("operator".len());
                self.part = Part::Declarator;
                self.open_paren(true);
                return self.in_parens(token);
            }
            _ if self.part == Part::Operator => self.operator_name(token, kind),
            Kind::OpenParen if self.follows_wrapper() => {
                self.best = None;
                self.types = self.types.saturating_add(1);
                self.open_paren(true);
            }
            Kind::OpenParen => self.open_paren(after_name),
            Kind::OpenBracket => self.parens = 1,
            _ if matches!(self.part, Part::Value | Part::Statement) => {}
            Kind::Less => {
                // Among template arguments, `N < 3` is a comparison and `Foo<3>` is not.
                let is_comparison = self.angles > 0 && self.previous_end != token.start;
                let opens = (after_name && !is_comparison) || self.previous == Some(Kind::Template);
                self.angles = self.angles.saturating_add(opens.into());
            }
            Kind::Greater if self.angles > 0 => {
                self.angles -= 1;
                // The name goes on after its arguments, unless these were `template <...>`.
                *kind = if self.current.whole().is_empty() { Kind::Greater } else { Kind::Name };
            }
            _ if self.angles > 0 => {}
            Kind::CloseParen if self.groups > 0 => {
                self.groups -= 1;
                *kind = if after_name && self.best.is_none() { Kind::Name } else { *kind };
            }
            Kind::Assign => {
                if after_name || self.best.is_none() {
                    // For a lambda in the value.
                    self.name.copy(&self.current);
                }
                self.part = Part::Value;
                self.declared = false;
            }
            Kind::Try if self.best.is_some() => self.is_try_block = true,
            Kind::Requires if self.may_be_function() => {
                self.requirement = matches!(self.previous, Some(Kind::Requires | Kind::Logic))
                    && (self.part == Part::Trailer || self.best.is_none());
                self.part = if self.best.is_some() { Part::Trailer } else { self.part };
            }
            Kind::Colon if self.part == Part::Declarator => return self.colon(),
            _ if !matches!(self.part, Part::Declarator | Part::OldStyle) => {}
            Kind::Member if self.best.is_some() && token.len == 2 => self.part = Part::Trailer,
            Kind::Comma if !self.declared => self.best = None,
            _ if self.continues_at_dollar(token) => {
                self.current.push(token.text());
                *kind = Kind::Name;
            }
            Kind::Scope if after_name => {
                self.current.qualify();
                self.declared = false;
            }
            Kind::Scope => self.current.clear(),
            Kind::Tilde => self.extend_name(token),
            Kind::Star => {
                (self.type_since_best, self.is_pointer) =
                    (self.type_since_best || !self.declared, true)
            }
            _ if kind.is_word() => return self.word(token, kind),
            _ => {}
        }
        Outcome::Continues
    }

    fn open_paren(&mut self, after_name: bool) {
        let declaring = matches!(self.part, Part::Declarator | Part::OldStyle) && self.angles == 0;
        let is_operand = matches!(
            self.previous,
            Some(Kind::Attribute | Kind::Requires | Kind::Logic | Kind::Sizeof | Kind::CloseParen)
        );
        if declaring
            && !after_name
            && !is_operand
            && (self.best.is_none() || self.type_since_best)
            && !self.declared
        {
            self.groups = self.groups.saturating_add(1);
            return;
        }
        self.parens = 1;
        if declaring && after_name && !self.follows_key && !self.declared {
            let (line, typed) = (self.current_line, self.types > 1);
            if self.best.is_none() {
                self.name.clear();
            }
            self.open = Some(Signature { line, typed, ..Signature::default() });
        }
    }

    /// Whether the candidate is an attribute in the head of a class, as in `struct X ALIGN(8) {`.
    fn is_class_head(&self) -> bool {
        let is_attribute = |best: Signature| {
            let may_return_it = self.is_pointer && self.previous == Some(Kind::CloseParen);
            self.type_since_best || (best.rank == 0 && !may_return_it)
        };
        self.key == Some(Kind::Namespace)
            || (self.key.is_some() && self.best.is_none_or(is_attribute))
    }

    fn colon(&mut self) -> Outcome {
        let is_label = self.previous == Some(Kind::Access)
            || self.best.is_none()
            || (self.previous == Some(Kind::Name) && self.name.is_capitals());
        if self.is_class_head() {
            self.part = Part::Bases;
        } else if is_label {
            return Outcome::Ends;
        } else {
            self.part = Part::MemberInitialisers;
        }
        Outcome::Continues
    }

    fn open_brace(&mut self) -> Outcome {
        let after_name = matches!(self.previous, Some(Kind::Greater))
            || self.previous.is_some_and(Kind::is_name);
        let after_parameters = matches!(self.previous, Some(Kind::CloseParen | Kind::Qualifier));
        if self.angles > 0 && after_parameters {
            // A `<` was misread, and the name with it.
            self.part = Part::Statement;
        }
        let belongs_to_head = core::mem::take(&mut self.requirement)
            || self.angles > 0
            || matches!(self.part, Part::Value | Part::Statement)
            || (self.part == Part::MemberInitialisers && after_name);
        let is_class = match self.part {
            Part::Bases => true,
            Part::Declarator => self.is_class_head(),
            Part::OldStyle => self.previous != Some(Kind::Semicolon) && self.is_class_head(),
            _ => false,
        };
        if belongs_to_head || (is_class && self.key == Some(Kind::Enum)) {
            self.braces = 1;
            Outcome::Continues
        } else if is_class || self.best.is_none() {
            // Nor is an attribute the scope's name.
            if !is_class || (self.best.is_some() && !self.type_since_best) {
                self.current.clear();
            }
            if self.key == Some(Kind::Namespace) {
                Outcome::OpensNamespace
            } else {
                Outcome::OpensScope
            }
        } else {
            Outcome::OpensBody
        }
    }
}
