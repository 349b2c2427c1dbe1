use super::rule::{Finding, Level, Role, Rule};
use crate::cues::flow::event::Event;
use crate::cues::flow::value::Storage;

pub(super) const RULE: Rule = Rule {
    id: "invalid-free",
    cwe: 590,
    level: Level::Error,
    summary: "release of memory that is not on the heap",
    reason: "The pointer that is released points to a local, a global or a literal.",
    remedy: "Release only what an allocator gave.",
    flawed: "void f(void) { char b[8]; char *p = b; use(p); free(p); }",
    fixed: "void f(void) { char b[8]; char *p = b; use(p); }",
};

#[inline]
pub(super) fn check(event: &Event<'_>) -> Option<Finding> {
    let Event::Release(pointer) = event else { return None };
    let is_elsewhere =
        matches!(pointer.buffer.storage, Storage::Stack | Storage::Static | Storage::Literal);
    Finding::noted(is_elsewhere, Role::Buffer, pointer.buffer.at)
}
