use super::rule::{Finding, Level, Role, Rule};
use crate::cues::flow::event::Event;
use crate::cues::flow::value::Danger;

pub(super) const RULE: Rule = Rule {
    id: "partial-null-check",
    cwe: 476,
    level: Level::Warning,
    summary: "pointer that is tested for null, but also used untested",
    reason: "The function tests a pointer for null, and also uses it where that test does not protect \
        it. Either the use can crash or the test is needless.",
    remedy: "Put the test before every use, or remove it.",
    flawed: "int f(struct job *p) { if (p) p->runs++; return p->id; }",
    fixed: "int f(struct job *p) { if (!p) return -1; p->runs++; return p->id; }",
};

#[inline]
pub(super) fn check(event: &Event<'_>) -> Option<Finding> {
    match event {
        Event::Dereference(pointer) => {
            Finding::noted(pointer.hazard.danger == Danger::Null, Role::Null, pointer.hazard.at)
        }
        Event::NullTest(pointer) => {
            Finding::noted(pointer.hazard.danger == Danger::Used, Role::Used, pointer.hazard.at)
        }
        _ => None,
    }
}
