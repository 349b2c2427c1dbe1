use super::rule::{Finding, Level, Role, Rule};
use crate::cues::flow::event::Event;
use crate::cues::flow::value::Danger;

pub(super) const RULE: Rule = Rule {
    id: "use-after-free",
    cwe: 416,
    level: Level::Error,
    summary: "use after free",
    reason: "Memory is read, written, returned or passed to a function that reads it, on a path that \
        has released it.",
    remedy: "Release it after its last use, and set the pointer to null.",
    flawed: "int f(struct job *p) { free(p); return p->id; }",
    fixed: "int f(struct job *p) { int id = p->id; free(p); return id; }",
};

#[inline]
pub(super) fn check(event: &Event<'_>) -> Option<Finding> {
    let (Event::Dereference(pointer) | Event::Handover(pointer)) = event else { return None };
    Finding::noted(pointer.hazard.danger == Danger::Released, Role::Released, pointer.hazard.at)
}
