use super::rule::{Finding, Level, Role, Rule};
use crate::cues::flow::event::Event;
use crate::cues::flow::value::{Bound, Origin, Size};

pub(super) const RULE: Rule = Rule {
    id: "unchecked-length",
    cwe: 805,
    level: Level::Warning,
    summary: "length that may exceed its buffer",
    reason: "The length of a copy or a read comes from a parameter or an input. It is not checked, or \
        its check allows more than the buffer holds.",
    remedy: "Compare the length with the buffer's size first.",
    flawed: "void f(const uint8_t *p) { char b[16]; memcpy(b, p + 1, p[0]); use(b); }",
    fixed: "void f(const uint8_t *p) { char b[16]; if (p[0] <= 16) memcpy(b, p + 1, p[0]); use(b); }",
};

#[inline]
pub(super) fn check(event: &Event<'_>) -> Option<Finding> {
    let Event::Access { pointer, length, is_element: false } = event else { return None };
    let is_foreign = match length.high {
        Bound::Open => length.origin >= Origin::Parameter,
        Bound::Stated => length.origin >= Origin::Stored,
        _ => false,
    };
    let may_pass = match pointer.buffer.size {
        Size::Exact(room) => pointer.range.lo.max(0).saturating_add(length.range.hi) > room.into(),
        Size::Fixed => length.high == Bound::Open && length.range.hi > u16::MAX.into(),
        _ => false,
    };
    Finding::noted(is_foreign && may_pass, Role::Buffer, pointer.buffer.at)
        .map(|finding| finding.and(Role::Source, length.at))
}
