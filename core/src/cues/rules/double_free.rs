use super::rule::{Finding, Level, Role, Rule};
use crate::cues::flow::event::Event;
use crate::cues::flow::value::Danger;

pub(super) const RULE: Rule = Rule {
    id: "double-free",
    cwe: 415,
    level: Level::Error,
    summary: "double free",
    reason: "Memory is released on a path that has released it already, which corrupts the heap.",
    remedy: "Release it in one place, or set the pointer to null after the first.",
    flawed: "void f(char *p, int bad) { if (bad) free(p); free(p); }",
    fixed: "void f(char *p, int bad) { if (bad) { free(p); p = NULL; } free(p); }",
};

#[inline]
pub(super) fn check(event: &Event<'_>) -> Option<Finding> {
    let Event::Release(pointer) = event else { return None };
    Finding::noted(pointer.hazard.danger == Danger::Released, Role::Released, pointer.hazard.at)
}
