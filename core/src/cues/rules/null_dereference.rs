use super::rule::{Finding, Level, Role, Rule};
use crate::cues::flow::event::Event;
use crate::cues::flow::value::Danger;

pub(super) const RULE: Rule = Rule {
    id: "null-dereference",
    cwe: 476,
    level: Level::Error,
    summary: "use of a null pointer",
    reason: "The pointer is null on every path that leads here.",
    remedy: "Correct the test or the assignment that makes it null.",
    flawed: "int f(struct job *p) { if (!p) return p->id; return 0; }",
    fixed: "int f(struct job *p) { if (p) return p->id; return 0; }",
};

#[inline]
pub(super) fn check(event: &Event<'_>) -> Option<Finding> {
    let Event::Dereference(pointer) = event else { return None };
    let at = if pointer.hazard.danger == Danger::Null { pointer.hazard.at } else { pointer.at };
    Finding::noted(pointer.is_zero(), Role::Null, at)
}
