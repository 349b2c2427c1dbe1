use super::rule::{Finding, Level, Role, Rule};
use crate::cues::flow::event::Event;
use crate::cues::flow::value::Danger;

pub(super) const RULE: Rule = Rule {
    id: "unchecked-allocation",
    cwe: 690,
    level: Level::Warning,
    summary: "result of an allocator is used untested",
    reason: "A pointer from `malloc`, `fopen` or a function that passes on their failure is used \
        before anything tests it for null.",
    remedy: "Test it, or use an allocator that cannot return null.",
    flawed: "int *f(void) { int *p = malloc(sizeof *p); *p = 0; return p; }",
    fixed: "int *f(void) { int *p = malloc(sizeof *p); if (p) *p = 0; return p; }",
};

#[inline]
pub(super) fn check(event: &Event<'_>) -> Option<Finding> {
    let Event::Dereference(pointer) = event else { return None };
    Finding::noted(pointer.hazard.danger == Danger::Untested, Role::Source, pointer.hazard.at)
}
