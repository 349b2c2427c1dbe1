//! Follows `#if`, `#else` and `#endif` without knowing any macro's value.
//!
//! Every arm is read, except `#if 0` and the alternatives to an arm that left something open:
//! each of those would open it again.

use crate::lex::{Kind, Token};

/// How deep the splitter is in everything that nests.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Shape {
    pub scopes: u8,
    /// Open braces of a function's body.
    pub body: u8,
    /// Open parentheses and braces of a declaration, and one more once it has a signature.
    pub head: u8,
}

/// What the splitter must do at the end of a directive.
pub(super) enum Turn {
    /// Another arm begins: go back to this shape.
    Rewind(Shape),
    /// The conditional is over: its first arm left so many scopes open.
    Scopes(u8),
}

#[derive(Clone, Copy)]
struct Open {
    shape: Shape,
    /// The scopes open after the first arm that was read.
    scopes_after: Option<u8>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Directive {
    #[default]
    None,
    Unnamed,
    If,
    Else,
    End,
    Other,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Condition {
    #[default]
    Unread,
    Zero,
    /// `0 && ...`
    False,
    Unknown,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Skip {
    /// Until the next arm.
    Dead,
    /// Until `#endif`.
    Alternatives,
}

#[derive(Default)]
pub(super) struct Conditionals {
    directive: Directive,
    condition: Condition,
    open: heapless::Vec<Open, 12, u8>,
    /// Conditionals inside a skipped arm, or too deep for `open`.
    untracked: u32,
    pub skip: Option<Skip>,
}

impl Conditionals {
    pub(super) fn in_directive(&self) -> bool {
        self.directive != Directive::None
    }

    /// Takes each token of a directive.
    pub(super) fn token(&mut self, token: &Token<'_>, shape: Shape) -> Option<Turn> {
        match (token.kind, self.directive) {
            (Kind::Directive, _) => {
                (self.directive, self.condition) = (Directive::Unnamed, Condition::Unread)
            }
            (Kind::DirectiveEnd, _) => return self.finish(shape),
            (_, Directive::Unnamed) => {
                self.directive = match token.text() {
                    [b'i', b'f', ..] => Directive::If,
                    [b'e', b'l', ..] => Directive::Else,
                    b"endif" => Directive::End,
                    _ => Directive::Other,
                }
            }
            (Kind::OpenParen | Kind::CloseParen, _) | (_, Directive::Other) => {}
            _ => {
                self.condition = match (self.condition, token.text()) {
                    (Condition::Unread, b"0") => Condition::Zero,
                    (_, b"||") => Condition::Unknown,
                    (Condition::Zero, b"&&") | (Condition::False, _) => Condition::False,
                    _ => Condition::Unknown,
                }
            }
        }
        None
    }

    fn finish(&mut self, shape: Shape) -> Option<Turn> {
        let dead =
            matches!(self.condition, Condition::Zero | Condition::False).then_some(Skip::Dead);
        match core::mem::take(&mut self.directive) {
            Directive::If => {
                let is_tracked = self.skip.is_none()
                    && self.untracked == 0
                    && self.open.push(Open { shape, scopes_after: None }).is_ok();
                match is_tracked {
                    true => self.skip = dead,
                    false => self.untracked = self.untracked.saturating_add(1),
                }
            }
            Directive::End if self.untracked > 0 => self.untracked -= 1,
            Directive::End => {
                self.skip = None;
                return self.open.pop()?.scopes_after.map(Turn::Scopes);
            }
            Directive::Else if self.untracked == 0 => match self.skip {
                Some(Skip::Alternatives) => {}
                Some(Skip::Dead) => self.skip = dead,
                None => {
                    let open = self.open.last_mut()?;
                    let before = open.shape;
                    let closed_function = before.body > 0 && shape.body == 0 && shape.head == 0;
                    if !closed_function && (before.body, before.head) != (shape.body, shape.head) {
                        self.skip = Some(Skip::Alternatives);
                        return None;
                    }
                    if before.scopes != shape.scopes {
                        open.scopes_after.get_or_insert(shape.scopes);
                    }
                    self.skip = dead;
                    return dead.is_none().then_some(Turn::Rewind(before));
                }
            },
            _ => {}
        }
        None
    }
}
