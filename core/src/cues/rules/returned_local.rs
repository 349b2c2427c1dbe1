use super::rule::{Finding, Level, Role, Rule};
use crate::cues::flow::event::Event;
use crate::cues::flow::value::Storage;

pub(super) const RULE: Rule = Rule {
    id: "returned-local",
    cwe: 562,
    level: Level::Error,
    summary: "address of a local is returned",
    reason: "The function returns a pointer into its own stack frame, which is gone when the caller \
        uses it.",
    remedy: "Let the caller give the buffer, or allocate it.",
    flawed: "char *f(void) { char b[8] = \"ok\"; return b; }",
    fixed: "char *f(void) { static char b[8] = \"ok\"; return b; }",
};

#[inline]
pub(super) fn check(event: &Event<'_>) -> Option<Finding> {
    let Event::Return(pointer) = event else { return None };
    Finding::noted(pointer.buffer.storage == Storage::Stack, Role::Buffer, pointer.buffer.at)
}
