use super::rule::{Finding, Level, Role, Rule};
use crate::cues::flow::event::Event;
use crate::cues::flow::value::{Bound, Origin, Size};

pub(super) const RULE: Rule = Rule {
    id: "unchecked-index",
    cwe: 129,
    level: Level::Warning,
    summary: "index that may lie outside its array",
    reason: "An index comes from an input and is not checked at one of its ends, or an index has a \
        check that allows more than the array holds.",
    remedy: "Compare the index with zero and with the array's length first.",
    flawed: "int f(const char *s) { int a[4] = {0}; int i = atoi(s); return i < 4 ? a[i] : 0; }",
    fixed: "int f(const char *s) { int a[4] = {0}; unsigned i = atoi(s); return i < 4 ? a[i] : 0; }",
};

#[inline]
pub(super) fn check(event: &Event<'_>) -> Option<Finding> {
    let Event::Access { pointer, length, is_element: true } = event else { return None };
    let is_foreign = |bound| match bound {
        Bound::Open => pointer.origin == Origin::Input,
        Bound::Stated => pointer.origin >= Origin::Stored,
        _ => false,
    };
    let may_pass = match pointer.buffer.size {
        Size::Exact(room) => pointer.range.plus(length.range).hi > room.into(),
        Size::Fixed => pointer.high == Bound::Open && pointer.range.hi >= i32::MAX.into(),
        _ => false,
    };
    let may_precede = pointer.range.lo < 0 && pointer.low == Bound::Open && is_foreign(pointer.low);
    Finding::noted(
        may_precede || (may_pass && is_foreign(pointer.high)),
        Role::Buffer,
        pointer.buffer.at,
    )
    .map(|finding| finding.and(Role::Source, pointer.at))
}
