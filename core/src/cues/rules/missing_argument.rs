use super::rule::{Finding, Level, Rule};
use crate::cues::flow::event::Event;

pub(super) const RULE: Rule = Rule {
    id: "missing-argument",
    cwe: 685,
    level: Level::Error,
    summary: "format with more conversions than arguments",
    reason: "A conversion has no argument, so it takes whatever lies in a register or on the stack.",
    remedy: "Add the argument, or write `%%` for a percent sign.",
    flawed: "void f(int n) { printf(\"%d of %d\", n); }",
    fixed: "void f(int n) { printf(\"%d of %d\", n, 10); }",
};

#[inline]
pub(super) fn check(event: &Event<'_>) -> Option<Finding> {
    Finding::when(matches!(event, Event::MissingArgument))
}
