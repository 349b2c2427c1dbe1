//! Use after free and double free, along the paths that braces and jumps make plain.

use super::{Context, CueKind, Found, ends_operand};
use crate::Count;
use crate::lex::{Kind, Token, is_capitals};

#[derive(Clone, Copy)]
struct Released {
    path: u32,
    root: u32,
    /// If a `goto` followed: its label, where the pointer dangles again.
    label: u32,
    level: u8,
    /// Every path to here has released it. If not, only unconditional uses count.
    certain: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Jump {
    #[default]
    None,
    Leave,
    Goto,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Callee {
    #[default]
    Uses,
    /// A macro, or a message that may print only the address.
    Unknown,
    /// A loop macro such as `list_for_each`, which gives it a new value.
    Assigns,
}

#[derive(Default)]
pub(super) struct Lifetimes {
    released: heapless::Vec<Released, 5, u8>,
    braces: u8,
    /// The statement is under an `if`, `else` or loop with no braces of its own.
    guarded: bool,
    jump: Jump,
    /// A path that is being assigned. It still dangles on the right side, as in `p = p->next`.
    assigned: Option<u32>,
    /// Inside the parentheses of a `free`, or after `delete`.
    releasing: bool,
    /// What the call that is being read does with a dangling argument.
    callee: Callee,
    /// Semicolons seen in the head of a `for`.
    clauses: u8,
    /// The pointer that the last `for` follows in its step, its line and its braces.
    step: Option<(u32, u32, u8)>,
}

impl Lifetimes {
    pub(super) fn forget(&mut self) {
        self.released.clear();
    }

    fn level(&self) -> u8 {
        self.braces.saturating_add(self.guarded.into())
    }

    #[inline]
    pub(super) fn token(&mut self, token: &Token<'_>, context: &Context, found: &mut Found) {
        let (kind, previous) = (token.kind, context.previous[0]);
        if previous.is_name() && (self.releasing || self.clauses == 2 || !self.released.is_empty())
        {
            self.mention(token, context, found);
        }
        match kind {
            Kind::OpenParen if previous.is_name() => {
                self.releasing = context.path.kind == Kind::Release;
                if context.path.kind == Kind::Exit {
                    self.jump = Jump::Leave;
                }
            }
            Kind::Name if !self.released.is_empty() && context.parens == 0 => {
                let is_loop =
                    token.text().windows(4).any(|part| part.eq_ignore_ascii_case(b"each"));
                self.callee = match is_capitals(token.text()) {
                    _ if is_loop => Callee::Assigns,
                    true => Callee::Unknown,
                    false => Callee::Uses,
                };
            }
            Kind::Conversion if token.text() == b"%p" => self.callee = Callee::Unknown,
            Kind::Delete => self.releasing = true,
            Kind::If | Kind::Else | Kind::Loop => self.guarded = true,
            Kind::Return | Kind::Break | Kind::Qualifier if token.count != Count::OtherKeywords => {
                self.jump = Jump::Leave
            }
            Kind::Goto => self.jump = Jump::Goto,
            Kind::Case => {
                self.drop_where(|released, level| released.level >= level || !released.certain)
            }
            Kind::Semicolon if context.parens > 0 => {
                self.clauses = self.clauses.saturating_add(1);
                self.end_assignment();
            }
            Kind::Logic | Kind::Comma => self.end_assignment(),
            Kind::CloseParen if context.parens <= 1 => {
                self.clauses = 0;
                self.end_assignment();
            }
            Kind::Semicolon => self.end_statement(context, found),
            Kind::OpenBrace => {
                self.end_assignment();
                (self.braces, self.guarded) = (self.braces.saturating_add(1), false);
            }
            Kind::CloseBrace => {
                (self.braces, self.guarded) = (self.braces.saturating_sub(1), false);
                self.leave_level(found);
            }
            _ => {}
        }
    }

    /// Looks at the path that ends just before `token`.
    #[inline(never)]
    fn mention(&mut self, token: &Token<'_>, context: &Context, found: &mut Found) {
        let (kind, path, level) = (token.kind, &context.path, self.level());
        let [before, earlier] = path.before;
        let is_followed = token.count == Count::Arrows || kind == Kind::OpenBracket;
        if self.clauses == 2 && token.count == Count::Arrows {
            self.step = Some((path.whole, token.line, self.braces));
        }
        let is_release = self.releasing
            && match (before, kind) {
                (Kind::OpenParen, Kind::CloseParen) => earlier == Kind::Release,
                (Kind::CloseParen, Kind::CloseParen) => earlier == Kind::Star,
                (Kind::Delete | Kind::CloseBracket, Kind::Semicolon) => true,
                _ => false,
            };
        let is_argument = matches!(kind, Kind::Comma | Kind::CloseParen)
            && (before == Kind::Comma || (before == Kind::OpenParen && earlier.is_name()));
        let is_dereferenced = before == Kind::Star && !ends_operand(earlier) && !earlier.is_word()
            || (before, earlier) == (Kind::Star, Kind::Return);
        let is_returned = (before, kind) == (Kind::Return, Kind::Semicolon);
        if kind == Kind::Colon
            && matches!(before, Kind::Semicolon | Kind::OpenBrace | Kind::CloseBrace | Kind::Colon)
        {
            for released in self.released.iter_mut().filter(|released| released.label == path.whole)
            {
                (released.label, released.level, released.certain) = (0, level, false);
            }
            return;
        }
        let dangling = self
            .released
            .iter()
            .find(|released| released.path == path.whole && released.label == 0);
        if let Some(&Released { certain, level: released_at, .. }) = dangling {
            let is_use = is_followed
                || is_dereferenced
                || is_returned
                || (is_argument && certain && self.callee == Callee::Uses);
            if (is_release || is_use)
                && (certain || (level <= released_at && self.jump != Jump::Goto))
            {
                found.add(
                    if is_release { CueKind::DoubleFree } else { CueKind::UseAfterFree },
                    token.line,
                );
                self.drop_where(|released, _| released.path == path.whole);
            }
        }
        if is_release {
            self.drop_where(|released, _| released.path == path.whole && released.label == 0);
            if self.released.is_full() {
                self.forget();
            }
            let _ = self.released.push(Released {
                path: path.whole,
                root: path.root,
                label: 0,
                level,
                certain: true,
            });
        } else if matches!(kind, Kind::Assign | Kind::Update) && !is_dereferenced {
            self.end_assignment();
            self.assigned = Some(path.whole);
        } else if (context.ends_variable(kind) && matches!(before, Kind::Ampersand | Kind::Update))
            || (is_argument && self.callee == Callee::Assigns)
        {
            self.renew(path.whole);
        } else if is_argument {
            // The callee may give the members new values.
            self.drop_where(|released, _| released.root == path.whole);
        }
    }

    fn end_assignment(&mut self) {
        if let Some(path) = self.assigned.take() {
            self.renew(path);
        }
    }

    fn renew(&mut self, path: u32) {
        self.drop_where(|released, _| {
            released.label == 0 && (released.path == path || released.root == path)
        });
    }

    fn end_statement(&mut self, context: &Context, found: &mut Found) {
        self.end_assignment();
        let (level, jump) = (self.level(), core::mem::take(&mut self.jump));
        if jump == Jump::Goto {
            for released in
                self.released.iter_mut().filter(|r| r.certain && r.label == 0 && r.level >= level)
            {
                released.label = context.path.whole;
            }
        }
        if jump != Jump::None {
            // The jump may share its condition with an uncertain release.
            self.drop_where(|released, level| {
                released.label == 0 && (released.level >= level || !released.certain)
            });
        }
        (self.releasing, self.callee) = Default::default();
        if core::mem::take(&mut self.guarded) {
            self.leave_level(found);
        }
    }

    fn leave_level(&mut self, found: &mut Found) {
        let level = self.level();
        // Two conditions away from a release, too much is unknown.
        self.drop_where(|released, level| {
            released.level > level && !released.certain && released.label == 0
        });
        let step = self.step.take_if(|(_, _, braces)| *braces >= level);
        for released in self.released.iter_mut().filter(|released| released.level > level) {
            if let Some((_, line, _)) = step
                .filter(|step| step.0 == released.path && released.certain && released.label == 0)
            {
                found.add(CueKind::UseAfterFree, line);
            }
            (released.level, released.certain) = (level, false);
        }
    }

    #[inline(always)]
    fn drop_where(&mut self, doomed: impl Fn(&Released, u8) -> bool) {
        if !self.released.is_empty() {
            self.drop_each(&doomed);
        }
    }

    #[inline(never)]
    fn drop_each(&mut self, doomed: &dyn Fn(&Released, u8) -> bool) {
        let level = self.level();
        self.released.retain(|released| !doomed(released, level));
    }
}
