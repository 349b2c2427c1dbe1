//! The lines of code that an edit removes and adds.

use super::Edit;
use bstr::{BString, ByteSlice};
use imara_diff::{Algorithm, Diff, InternedInput};
use std::borrow::Cow;
use vulngate_core::text::{Lexeme, LexemeKind, lexemes};

/// A line of a function that holds code.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    /// From 1, at the function's first line.
    pub number: u32,
    /// Its tokens, each followed by one space.
    pub tokens: BString,
}

/// The difference between two versions of a function.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LineChanges {
    /// Lines of the earlier version that were deleted or rewritten.
    pub removed: Vec<Line>,
    /// Lines of the later version that are new or rewritten.
    pub added: Vec<Line>,
}

impl Edit {
    /// The changed lines, without those that were only indented, wrapped or commented anew.
    pub fn lines(&self) -> LineChanges {
        let before = lines(&self.before.text);
        let after = lines(&self.after.text);
        let mut input = InternedInput::default();
        input.update_before(before.iter().map(|line| line.tokens.as_slice()));
        input.update_after(after.iter().map(|line| line.tokens.as_slice()));
        let mut changes = LineChanges::default();
        for hunk in Diff::compute(Algorithm::Histogram, &input).hunks() {
            let removed = &before[hunk.before.start as usize..hunk.before.end as usize];
            let added = &after[hunk.after.start as usize..hunk.after.end as usize];
            if !joined(removed).eq(joined(added)) {
                changes.removed.extend_from_slice(removed);
                changes.added.extend_from_slice(added);
            }
        }
        changes
    }
}

fn joined(lines: &[Line]) -> impl Iterator<Item = &u8> {
    lines.iter().flat_map(|line| line.tokens.iter())
}

fn lines(code: &[u8]) -> Vec<Line> {
    let mut lines = Vec::<Line>::new();
    lexemes(code, |lexeme| {
        if lexeme.kind == LexemeKind::DirectiveEnd {
            return;
        }
        if lines.last().is_none_or(|last| last.number != lexeme.line) {
            lines.push(Line { number: lexeme.line, tokens: BString::default() });
        }
        if let Some(line) = lines.last_mut() {
            line.tokens.extend_from_slice(&spelling(&lexeme));
            line.tokens.push(b' ');
        }
    });
    lines
}

/// A raw or spliced string holds line ends, which a commit may convert.
pub(super) fn spelling<'a>(lexeme: &Lexeme<'a>) -> Cow<'a, [u8]> {
    if lexeme.kind == LexemeKind::Literal && lexeme.text.contains(&b'\r') {
        lexeme.text.replace("\r", "").into()
    } else {
        lexeme.text.into()
    }
}
