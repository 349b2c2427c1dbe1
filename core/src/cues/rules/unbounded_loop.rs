use super::rule::{Finding, Level, Role, Rule};
use crate::cues::flow::event::Event;
use crate::cues::flow::value::{Origin, Size};

pub(super) const RULE: Rule = Rule {
    id: "unbounded-loop",
    cwe: 787,
    level: Level::Warning,
    summary: "loop that fills a buffer with no limit",
    reason: "A loop copies a parameter's or an input's characters into a buffer of a fixed size for \
        as long as they last, and compares no position with a limit.",
    remedy: "Stop the loop at the end of the buffer too.",
    flawed: "void f(const char *s) { char b[8]; int i; for (i = 0; s[i]; i++) b[i] = s[i]; use(b); }",
    fixed: "void f(const char *s) { char b[8]; int i; for (i = 0; i < 8 && s[i]; i++) b[i] = s[i]; use(b); }",
};

#[inline]
pub(super) fn check(event: &Event<'_>) -> Option<Finding> {
    let Event::Store { pointer, value } = event else { return None };
    let is_fixed = matches!(pointer.buffer.size, Size::Exact(_) | Size::Fixed);
    Finding::noted(is_fixed && value.origin >= Origin::Parameter, Role::Buffer, pointer.buffer.at)
}
