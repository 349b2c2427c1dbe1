//! Risky operations, found on the tokens of a body.
//!
//! Cues are a rule beside the model and never its input, so they are free to change. They are
//! narrow on purpose: where the tokens leave doubt, there is no cue.

mod calls;
mod cue;
mod expression;
mod facts;
mod lifetimes;
mod rules;

use crate::lex::{Kind, Token, is_capitals};
use calls::Calls;
pub use cue::{Cue, Level, Note, Role};
use lifetimes::Lifetimes;
pub use rules::CueKind;

/// The most cues that are listed for one function. The rest are only counted.
pub const MAX_CUES: usize = if cfg!(feature = "std") { 255 } else { 8 };

#[derive(Default)]
pub(crate) struct Found {
    pub listed: heapless::Vec<Cue, MAX_CUES, u8>,
    pub unlisted: u32,
    offset: u32,
}

impl Found {
    fn add(&mut self, kind: CueKind, line: u32) {
        let cue = Cue::new(kind, line, self.offset);
        if self.listed.last().is_none_or(|last| (last.line, last.kind) != (line, kind))
            && self.listed.push(cue).is_err()
        {
            self.unlisted = self.unlisted.saturating_add(1);
        }
    }
}

/// A chain of names such as `job->next.id`, by its hashes.
#[derive(Clone, Copy)]
struct Path {
    whole: u32,
    root: u32,
    /// The two tokens before it, nearest first.
    before: [Kind; 2],
    /// The kind of its last name, or `Name` if that is a member.
    kind: Kind,
    /// Its last name is in capitals.
    constant: bool,
}

/// What the rules know of the tokens before the current one.
struct Context {
    previous: [Kind; 2],
    path: Path,
    /// Open parentheses and brackets, the current token not counted.
    parens: u8,
    /// Inside the operand of `sizeof`, which is not evaluated: the parentheses outside it.
    unevaluated: Option<u8>,
}

impl Default for Context {
    fn default() -> Self {
        let previous = [Kind::Semicolon; 2];
        let path = Path { whole: 0, root: 0, before: previous, kind: Kind::Name, constant: false };
        Self { previous, path, parens: 0, unevaluated: None }
    }
}

fn join(path: u32, name: u32) -> u32 {
    path.wrapping_mul(0x9e37_79b1).rotate_left(7) ^ name
}

/// Whether an operator after this token is binary.
fn ends_operand(kind: Kind) -> bool {
    kind.is_name() || matches!(kind, Kind::Number | Kind::CloseParen | Kind::CloseBracket)
}

impl Context {
    /// Whether the previous token ended a variable's path, given the current one.
    fn ends_variable(&self, kind: Kind) -> bool {
        self.previous[0].is_name() && !matches!(kind, Kind::Member | Kind::OpenParen | Kind::Scope)
    }

    #[inline]
    fn advance(&mut self, token: &Token<'_>) {
        let kind = token.kind;
        if kind.is_name() {
            let constant = is_capitals(token.text());
            let path = &mut self.path;
            match self.previous {
                [Kind::Member, owner] if owner.is_name() => {
                    (path.whole, path.kind) = (join(path.whole, token.hash()), Kind::Name);
                }
                // `std::system` and `::system` are the library's; `Units::system` is not.
                [Kind::Scope, owner] if owner.is_name() => {
                    path.kind = if path.kind == Kind::Std { kind } else { Kind::Name };
                    (path.whole, path.root) = (token.hash(), token.hash());
                }
                before @ [Kind::Member, _] => {
                    let whole = join(token.start as u32, token.hash());
                    *path = Path { whole, root: whole, before, kind: Kind::Name, constant };
                }
                before => {
                    *path = Path { whole: token.hash(), root: token.hash(), before, kind, constant }
                }
            }
            path.constant = constant;
        } else if matches!(kind, Kind::OpenParen | Kind::OpenBracket) {
            self.parens = self.parens.saturating_add(1);
        } else if matches!(kind, Kind::CloseParen | Kind::CloseBracket) {
            self.parens = self.parens.saturating_sub(1);
        }
        self.previous = [kind, self.previous[0]];
    }

    /// Whether this token lies in an operand of `sizeof`.
    fn is_unevaluated(&mut self, kind: Kind) -> bool {
        let Some(outside) = self.unevaluated else {
            self.unevaluated = (kind == Kind::Sizeof).then_some(self.parens);
            return false;
        };
        let continues = match kind {
            _ if self.parens > outside => kind != Kind::Semicolon,
            _ if self.previous[0] == Kind::CloseParen => false,
            Kind::Star | Kind::OpenParen => !ends_operand(self.previous[0]),
            _ => kind.is_name() || matches!(kind, Kind::Member | Kind::OpenBracket),
        };
        if !continues {
            self.unevaluated = None;
            self.previous[0] = Kind::Number;
        }
        continues
    }
}

#[derive(Default)]
pub(crate) struct Cues {
    context: Context,
    used: bool,
    calls: Calls,
    lifetimes: Lifetimes,
    pub found: Found,
}

impl Cues {
    pub(crate) fn clear(&mut self) {
        if core::mem::take(&mut self.used) {
            (self.context, self.calls, self.lifetimes) = Default::default();
            self.found.listed.clear();
            self.found.unlisted = 0;
        }
    }

    #[inline(never)]
    pub(crate) fn token(&mut self, token: &Token<'_>) {
        self.used = true;
        self.found.offset = token.start as u32;
        if self.context.is_unevaluated(token.kind) {
            self.calls.unevaluated(token);
        } else {
            self.calls.token(token, &self.context, &mut self.found);
            self.lifetimes.token(token, &self.context, &mut self.found);
        }
        self.context.advance(token);
    }

    /// What was released in one arm of an `#if` is not released in the next.
    pub(crate) fn other_arm(&mut self) {
        self.lifetimes.forget();
    }
}
