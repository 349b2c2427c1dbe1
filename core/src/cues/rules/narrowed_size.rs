use super::rule::{Finding, Level, Role, Rule};
use crate::cues::flow::event::Event;
use crate::cues::flow::value::Wrap;

pub(super) const RULE: Rule = Rule {
    id: "narrowed-size",
    cwe: 197,
    level: Level::Warning,
    summary: "allocation size that has been narrowed",
    reason: "An unchecked size is cut to 16 bits before an allocation, so the block can be smaller \
        than what is put in it.",
    remedy: "Keep the size in a `size_t`, or check that it fits.",
    flawed: "char *f(const char *s) { unsigned short n = strlen(s) + 1; return malloc(n); }",
    fixed: "char *f(const char *s) { size_t n = strlen(s) + 1; return malloc(n); }",
};

#[inline]
pub(super) fn check(event: &Event<'_>) -> Option<Finding> {
    let Event::Allocation(size) = event else { return None };
    Finding::noted(size.wrap == Wrap::Narrowed, Role::Source, size.at)
}
