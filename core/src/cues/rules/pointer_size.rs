use super::rule::{Finding, Level, Rule};
use crate::cues::flow::event::Event;

pub(super) const RULE: Rule = Rule {
    id: "pointer-size",
    cwe: 467,
    level: Level::Error,
    summary: "size of a pointer used for what it points to",
    reason: "`sizeof p` is the size of the pointer, but it is given as the size of the memory at `p`.",
    remedy: "Write `sizeof *p`, or pass the buffer's real size.",
    flawed: "void f(struct job *p) { memset(p, 0, sizeof p); }",
    fixed: "void f(struct job *p) { memset(p, 0, sizeof *p); }",
};

#[inline]
pub(super) fn check(event: &Event<'_>) -> Option<Finding> {
    Finding::when(matches!(event, Event::PointerSize))
}
