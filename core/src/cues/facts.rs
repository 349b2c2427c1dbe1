//! What a function has shown about its variables so far.

use super::expression::Expression;
use super::{Context, join};
use crate::Count;
use crate::lex::{Kind, Token};
use crate::word_set::WordSet;

/// A false member of one of these sets hides a cue; it never makes one.
type Set = WordSet<4>;

/// An exact set of the newest few members.
#[derive(Default)]
pub(super) struct Recent([u32; 4]);

impl Recent {
    pub(super) fn contains(&self, path: &u32) -> bool {
        self.0.contains(path)
    }

    fn set(&mut self, path: u32, member: bool) {
        match self.0.iter_mut().find(|known| **known == path) {
            Some(known) if !member => *known = 0,
            None if member => self.0 = [path, self.0[0], self.0[1], self.0[2]],
            _ => {}
        }
    }
}

/// The part of a statement between `&&`, `||` and its ends.
#[derive(Default)]
struct Clause {
    variables: Set,
    compares: bool,
    /// It has a constant, a `sizeof` or a division to compare with.
    has_limit: bool,
    has_length: bool,
    /// It calls something that bounds or checks its arguments.
    checks: bool,
    allocates: bool,
    tests_for_empty: bool,
}

#[derive(Default)]
pub(super) struct Facts {
    /// Local pointers that have held nothing but literals.
    pub literals: Recent,
    /// Variables assigned a product that may overflow.
    pub products: Recent,
    /// Local arrays of a fixed size.
    arrays: Recent,
    /// Variables compared with a limit, or set to a constant or a string's length.
    bounded: Set,
    lengths: Set,
    /// Strings whose length was taken; and then compared.
    measured: Set,
    checked: Set,
    /// A length went into an allocation.
    allocated: bool,
    /// Inside `strlen(...)`: the parentheses open there, and the argument's identity.
    pub measuring: Option<(u8, u32)>,
    clause: Clause,
    /// The statement is the head of a loop; starts with a character type; with `const`.
    in_loop_head: bool,
    declares_text: bool,
    declares_const: bool,
    /// The variable being assigned.
    target: Option<u32>,
    /// The array being declared.
    array: Option<u32>,
}

impl Facts {
    pub(super) fn is_bounded(&self, path: u32) -> bool {
        self.bounded.contains(path) || self.lengths.contains(path)
    }

    /// Whether the function took account of the length of `source` before copying it.
    pub(super) fn has_room(&self, destination: u32, source: u32) -> bool {
        self.checked.contains(source)
            || (self.measured.contains(source)
                && self.allocated
                && !self.arrays.contains(&destination))
    }

    pub(super) fn is_assigning(&self) -> bool {
        self.target.is_some()
    }

    /// Takes the variable that `token` ends.
    pub(super) fn variable(&mut self, token: &Token<'_>, context: &Context) {
        let path = &context.path;
        self.clause.variables.insert(path.whole);
        self.clause.has_limit |= path.constant;
        self.clause.has_length |= self.lengths.contains(path.whole);
        if self.declares_text && self.target.is_none() && context.parens == 0 {
            let is_array = token.kind == Kind::OpenBracket;
            self.array = is_array.then_some(path.whole);
            self.arrays.set(path.whole, is_array);
            self.literals.set(
                path.whole,
                if is_array { self.declares_const } else { path.before[0] == Kind::Star },
            );
        } else if path.before[0] == Kind::Ampersand {
            self.literals.set(path.whole, false);
        }
    }

    /// Takes a token. `value` is what has been read since the last `=`.
    pub(super) fn token(&mut self, token: &Token<'_>, context: &Context, value: &mut Expression) {
        let (kind, previous) = (token.kind, context.previous[0]);
        if let Some((parens, identity)) = &mut self.measuring {
            if matches!(kind, Kind::CloseParen | Kind::Comma) && context.parens == *parens {
                self.measured.insert(*identity);
                self.measuring = None;
            } else if kind.is_name() || kind == Kind::Number {
                *identity = join(*identity, token.hash());
            }
        }
        match kind {
            Kind::Name => self.name(token.text()),
            Kind::OpenParen if previous == Kind::Strlen => {
                self.measuring = Some((context.parens.saturating_add(1), 0));
                self.clause.has_length = true;
            }
            Kind::Allocate | Kind::Reallocate | Kind::ArrayAllocate => self.clause.allocates = true,
            Kind::Less | Kind::Greater | Kind::OrEqual => self.clause.compares = true,
            Kind::Slash | Kind::Sizeof => self.clause.has_limit = true,
            Kind::Number if matches!(token.text(), b"0" | b"1") => {
                self.clause.tests_for_empty |=
                    matches!(previous, Kind::Less | Kind::Greater | Kind::OrEqual);
            }
            Kind::Number => self.clause.has_limit = true,
            Kind::Loop => self.in_loop_head = true,
            Kind::Qualifier => self.declares_const |= context.parens == 0,
            Kind::Type => {
                self.declares_text |= token.count == Count::ByteTypes && context.parens == 0
            }
            Kind::Assign | Kind::Update if token.count != Count::Steps => {
                let is_plain = previous.is_name();
                self.target = if is_plain { Some(context.path.whole) } else { self.array.take() };
                *value = Expression::at(context.parens);
            }
            Kind::Comma if context.parens <= value.base => self.end_assignment(value),
            Kind::CloseParen if context.parens <= 1 && !self.is_assigning() => self.end_clause(),
            Kind::Logic => {
                self.end_clause();
                self.clause = Clause::default();
            }
            Kind::Semicolon | Kind::OpenBrace | Kind::CloseBrace => {
                self.end_assignment(value);
                self.end_clause();
                self.in_loop_head &= context.parens > 0;
                (self.clause, self.array, self.declares_text, self.declares_const) =
                    Default::default();
            }
            _ => {}
        }
    }

    /// Projects wrap the library in their own functions, and name them after it.
    fn name(&mut self, text: &[u8]) {
        match text {
            [.., b'l', b'l', b'o', b'c'] | [.., b'L', b'L', b'O', b'C'] | b"new" => {
                self.clause.allocates = true
            }
            [.., b'f', b'l', b'o', b'w'] | [b'c', b'l', b'a', b'm', b'p', ..] => {
                self.clause.checks = true
            }
            b"min" | b"min_t" | b"MIN" => self.clause.checks = true,
            _ => {}
        }
    }

    fn end_assignment(&mut self, value: &Expression) {
        let Some(target) = self.target.take() else { return };
        if !value.is_literal() || self.clause.allocates {
            self.literals.set(target, false);
        }
        self.products.set(target, value.may_overflow() && !self.clause.allocates);
        if self.clause.has_length && !self.clause.allocates {
            self.lengths.insert(target);
        } else if value.is_literal() && self.clause.has_limit {
            self.bounded.insert(target);
        }
    }

    fn end_clause(&mut self) {
        let clause = &self.clause;
        let compares = clause.compares && !self.in_loop_head;
        if clause.checks || (compares && clause.has_limit) {
            self.bounded.extend(&clause.variables);
        }
        if clause.has_length {
            self.allocated |= clause.allocates;
            // An array declared with a length in its size has room too.
            if (compares && !clause.tests_for_empty) || self.array.is_some() {
                self.checked.extend(&self.measured);
            }
        }
    }
}
