use super::rule::{Finding, Level, Rule};
use crate::cues::flow::event::Event;

pub(super) const RULE: Rule = Rule {
    id: "late-bound-check",
    cwe: 125,
    level: Level::Warning,
    summary: "read before the test of its position",
    reason: "In `a[i] == x && i < n` the element is read before its position is tested, so the last \
        read is past the limit.",
    remedy: "Exchange the two tests.",
    flawed: "int f(char *a, int n) { int i = 0; while (a[i] == ' ' && i < n) i++; return i; }",
    fixed: "int f(char *a, int n) { int i = 0; while (i < n && a[i] == ' ') i++; return i; }",
};

#[inline]
pub(super) fn check(event: &Event<'_>) -> Option<Finding> {
    Finding::when(matches!(event, Event::LateTest))
}
