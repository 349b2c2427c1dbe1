use super::rule::{Finding, Level, Role, Rule};
use crate::cues::flow::event::Event;
use crate::cues::flow::value::{Bound, Origin, Size};

pub(super) const RULE: Rule = Rule {
    id: "unbounded-copy",
    cwe: 120,
    level: Level::Warning,
    summary: "copy of a string that may not fit",
    reason: "`strcpy`, `strcat`, `sprintf` or `scanf` writes text from a parameter, an input or a \
        larger array, and nothing has held its length to the destination's size.",
    remedy: "Check the length first, or use `snprintf`, or give the conversion a width.",
    flawed: "void f(const char *s) { char b[16]; strcpy(b, s); puts(b); }",
    fixed: "void f(const char *s) { char b[16]; snprintf(b, sizeof b, \"%s\", s); puts(b); }",
};

#[inline]
pub(super) fn check(event: &Event<'_>) -> Option<Finding> {
    let Event::Copy(copy) = event else { return None };
    let (text, to) = (copy.text, copy.to);
    if text.origin < Origin::Stored || text.high == Bound::Checked {
        return None;
    }
    let is_endless = text.high == Bound::Open && !copy.is_from_array;
    let may_not_fit = match to.buffer.size {
        Size::Exact(room) => to.range.lo.max(0).saturating_add(text.max.into()) >= room.into(),
        Size::Fixed => is_endless && text.max == u32::MAX,
        // Nothing that is not measured can be known to fit. A block's size may have allowed for it.
        Size::Unknown | Size::Like(_) => {
            let is_given = !to.has_buffer() && to.text.origin == Origin::Parameter;
            let is_foreign = text.origin >= Origin::Parameter && text.max == u32::MAX;
            is_given && is_foreign && is_endless && !text.measured
        }
    };
    Finding::noted(may_not_fit, Role::Buffer, to.buffer.at)
}
