//! Names that the lexer does not give as one identifier.

use super::{Head, Part};
use crate::Count;
use crate::lex::{Kind, Token};

impl Head {
    /// Whether this token is a `$`, or what follows one inside a name such as `sys$open`.
    pub(super) fn continues_at_dollar(&self, token: &Token<'_>) -> bool {
        self.previous_end == token.start
            && self.previous == Some(Kind::Name)
            && (token.text() == b"$"
                || (self.current.whole().last() == Some(&b'$')
                    && (token.kind.is_word() || token.kind == Kind::Number)))
    }

    /// Whether this is a keyword of C++ alone, where C could have it as a function's name.
    pub(super) fn may_be_c_name(&self, token: &Token<'_>) -> bool {
        use Kind::{
            Access, Catch, Class, Namespace, Qualifier, Requires, Specifier, Template, Try,
        };
        let is_keyword = matches!(
            token.kind,
            Access | Catch | Class | Namespace | Qualifier | Requires | Specifier | Template | Try
        );
        is_keyword
            && token.count == Count::Names
            && matches!(self.previous, Some(Kind::Type | Kind::Name | Kind::Star))
            && self.part == Part::Declarator
            && self.best.is_none()
            && self.angles == 0
    }

    /// Keeps such a keyword's spelling until the next token shows what it is.
    pub(super) fn hold_keyword(&mut self, token: &Token<'_>) {
        self.current.clear();
        self.current.push(token.text());
        self.current_line = token.line;
        self.holds_keyword = true;
    }

    /// It was a name if parameters follow.
    pub(super) fn settle_keyword(&mut self, next: Kind) {
        self.holds_keyword = false;
        if next == Kind::OpenParen {
            self.previous = Some(Kind::Name);
            self.types = self.types.saturating_add(1);
            self.key = None;
            self.follows_key = false;
        } else {
            self.current.clear();
        }
    }

    /// Until there is a candidate, its buffer keeps the last argument that could be a name.
    pub(super) fn note_argument(&mut self, token: &Token<'_>) {
        let is_argument = matches!(self.previous, Some(Kind::OpenParen | Kind::Comma));
        if is_argument && token.kind.is_name() && !crate::lex::is_capitals(token.text()) {
            self.name.clear();
            self.name.push(token.text());
        }
    }

    /// Whether this parenthesis follows a macro that wraps the name, as in `METHOD(Release)(void)`.
    /// Then `current` is that name.
    pub(super) fn follows_wrapper(&self) -> bool {
        self.previous == Some(Kind::CloseParen)
            && self.just_weighed
            && !self.current.whole().is_empty()
    }
}
