use super::rule::{Finding, Level, Rule};
use crate::cues::flow::event::Event;

pub(super) const RULE: Rule = Rule {
    id: "gets",
    cwe: 242,
    level: Level::Error,
    summary: "gets cannot limit its input",
    reason: "A long enough line overruns any buffer.",
    remedy: "Use `fgets`.",
    flawed: "void f(void) { char b[80]; gets(b); }",
    fixed: "void f(void) { char b[80]; fgets(b, sizeof b, stdin); }",
};

#[inline]
pub(super) fn check(event: &Event<'_>) -> Option<Finding> {
    Finding::when(matches!(event, Event::Gets))
}
