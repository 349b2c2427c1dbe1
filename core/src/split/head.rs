//! Reads one declaration at file, namespace or class scope, up to its `;` or `{`.
//!
//! Macros are not expanded, so several names may be followed by parentheses. Each is a candidate,
//! and the one that looks most like a function keeps the title.

use super::name::Name;
use super::parameters::Parameters;
use crate::lex::{Kind, Token};

/// What a token did to the declaration.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Outcome {
    Continues,
    /// The tokens so far were a macro. This one begins a declaration, and must be given again.
    Restarts,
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
    previous_line: u32,
    previous_end: usize,
    /// Parentheses and brackets whose contents declare nothing.
    parens: u16,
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
        self.only_capitals = true;
        self.current.clear();
    }

    /// Takes over from a probe that has reached a body or a namespace.
    pub(super) fn adopt(&mut self, probe: &Self) {
        self.reset();
        self.name.copy(&probe.name);
        self.current.copy(&probe.current);
        (self.best, self.is_try_block) = (probe.best, probe.is_try_block);
    }

    /// Whether a body can still follow.
    pub(super) fn may_be_function(&self) -> bool {
        !matches!(self.part, Part::Value | Part::Statement | Part::Bases)
            && (self.braces == 0 || self.key != Some(Kind::Enum))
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
        let outcome = if self.braces > 0 {
            self.in_braces(kind)
        } else if self.parens > 0 {
            self.in_parens(token)
        } else {
            self.in_the_open(token, &mut kind)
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
        }
        Outcome::Continues
    }

    fn weigh_candidate(&mut self) {
        let Some(mut new) = self.open.take() else { return };
        new.rank =
            2 * u8::from(new.parameters.look_declared()) + u8::from(!self.current.is_macro_like());
        // A leading macro, such as `API(int)` or `DECLARE(x)`, gives way to all but attributes.
        let after_macro = |best: Signature| !best.typed && self.name.is_capitals();
        let wins = |best: Signature| {
            self.type_since_best
                || (new.rank > best.rank && !(best.typed && best.rank == 1 && new.rank == 2))
                || (new.rank == best.rank && new.rank > 1 && self.name.is_macro_like())
                || (after_macro(best) && !self.current.whole().starts_with(b"__"))
        };
        if self.best.is_none_or(wins) {
            self.name.copy(&self.current);
            (self.best, self.type_since_best, self.declared) = (Some(new), false, false);
            if self.part == Part::OldStyle {
                self.part = Part::Declarator;
            }
        }
    }

    fn names_parameter(&self, token: &Token<'_>) -> bool {
        let listed =
            |best: Signature| best.parameters.are_old_style() && best.parameters.include(token);
        token.kind.is_word() && self.best.is_some_and(listed)
    }

    /// A token outside all parentheses and braces. `kind` is how the next token should see it.
    fn in_the_open(&mut self, token: &Token<'_>, kind: &mut Kind) -> Outcome {
        let after_name = self.previous.is_some_and(Kind::is_name);
        match *kind {
            Kind::Semicolon if core::mem::take(&mut self.declared) => self.part = Part::OldStyle,
            Kind::Semicolon => return Outcome::Ends,
            Kind::CloseBrace => return Outcome::Closes,
            Kind::OpenBrace => return self.open_brace(),
            _ if self.part == Part::Operator => self.operator_name(token, kind),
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
            Kind::Assign => (self.part, self.declared) = (Part::Value, false),
            Kind::Try if self.best.is_some() => self.is_try_block = true,
            Kind::Requires => {
                self.requirement = matches!(self.previous, Some(Kind::Requires | Kind::Logic))
                    && (self.part == Part::Trailer || self.best.is_none());
                self.part = if self.best.is_some() { Part::Trailer } else { self.part };
            }
            Kind::Colon if self.part == Part::Declarator => return self.colon(),
            _ if !matches!(self.part, Part::Declarator | Part::OldStyle) => {}
            Kind::Member if self.best.is_some() && token.len == 2 => self.part = Part::Trailer,
            Kind::Comma if !self.declared => self.best = None,
            Kind::Scope if after_name => self.current.qualify(),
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

    fn word(&mut self, token: &Token<'_>, kind: &mut Kind) -> Outcome {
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
    fn follows_macro(&self, word: &Token<'_>) -> bool {
        use Kind::{Class, Enum, Extern, Namespace, Specifier, Template, Type, Typedef};
        let after_gap = word.line > self.previous_line.saturating_add(1);
        let never_continues =
            matches!(word.kind, Specifier | Extern | Typedef | Template | Namespace);
        match (self.previous, self.best) {
            (Some(Kind::Semicolon), _) => never_continues && !self.names_parameter(word),
            (Some(Kind::CloseParen), Some(best)) if !self.has_signature() => {
                let declares = matches!(word.kind, Type | Class | Enum)
                    && (self.name.is_capitals() || !best.parameters.are_old_style());
                !self.name.whole().starts_with(b"__")
                    && (never_continues || declares || (after_gap && self.name.is_capitals()))
            }
            (Some(Kind::Name), None) => self.only_capitals && after_gap,
            _ => false,
        }
    }

    fn extend_name(&mut self, token: &Token<'_>) {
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

    fn operator_name(&mut self, token: &Token<'_>, kind: &mut Kind) {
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
