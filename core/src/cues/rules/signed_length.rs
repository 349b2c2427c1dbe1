use super::rule::{Finding, Level, Role, Rule};
use crate::cues::flow::event::Event;
use crate::cues::flow::value::{Bound, Origin};

pub(super) const RULE: Rule = Rule {
    id: "signed-length",
    cwe: 195,
    level: Level::Warning,
    summary: "signed length that is checked only from above",
    reason: "A signed number from a parameter or an input is compared with a limit and then used as a \
        length. A negative one passes the test, and becomes a huge size.",
    remedy: "Make the length unsigned, or refuse a negative one.",
    flawed: "void f(char *to, char *from, int n) { if (n < 64) memcpy(to, from, n); }",
    fixed: "void f(char *to, char *from, size_t n) { if (n < 64) memcpy(to, from, n); }",
};

#[inline]
pub(super) fn check(event: &Event<'_>) -> Option<Finding> {
    let Event::Length(length) = event else { return None };
    let may_be_negative = length.range.lo < 0 && length.low == Bound::Open && !length.is_length();
    let is_limited = length.high == Bound::Stated && length.origin >= Origin::Parameter;
    Finding::noted(may_be_negative && is_limited, Role::Source, length.at)
}
