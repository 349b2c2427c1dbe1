use super::rule::{Finding, Level, Rule};
use crate::cues::flow::event::Event;
use crate::cues::flow::value::{Bound, LENGTH, Origin};

pub(super) const RULE: Rule = Rule {
    id: "empty-string",
    cwe: 786,
    level: Level::Warning,
    summary: "last character of a string that may be empty",
    reason: "`s[strlen(s) - 1]` lies before the string if it is empty, and nothing has looked at the \
        string or its length.",
    remedy: "Test that the length is not zero first.",
    flawed: "int f(const char *s) { return s[strlen(s) - 1] == '/'; }",
    fixed: "int f(const char *s) { return *s && s[strlen(s) - 1] == '/'; }",
};

#[inline]
pub(super) fn check(event: &Event<'_>) -> Option<Finding> {
    let Event::Subscript { base, index } = event else { return None };
    let is_own_length = index.form.symbol == base.form.symbol | LENGTH && base.is_at_start();
    let may_precede = index.range.lo < 0 && index.low == Bound::Open && index.form.shift == -1;
    Finding::when(is_own_length && may_precede && index.origin >= Origin::Parameter)
}
