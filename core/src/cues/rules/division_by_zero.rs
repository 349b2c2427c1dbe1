use super::rule::{Finding, Level, Role, Rule};
use crate::cues::flow::event::Event;
use crate::cues::flow::value::{Bound, Origin};

pub(super) const RULE: Rule = Rule {
    id: "division-by-zero",
    cwe: 369,
    level: Level::Warning,
    summary: "division by a number that may be zero",
    reason: "An integer is divided by zero, or by an input that nothing has tested for zero.",
    remedy: "Refuse a zero first.",
    flawed: "int f(const char *s) { int n = atoi(s); return 100 / n; }",
    fixed: "int f(const char *s) { int n = atoi(s); return n ? 100 / n : 0; }",
};

#[inline]
pub(super) fn check(event: &Event<'_>) -> Option<Finding> {
    let Event::Division(divisor) = event else { return None };
    let may_be_zero = divisor.signs() & 0b010 != 0 && divisor.low != Bound::Checked;
    let is_free = may_be_zero && divisor.origin == Origin::Input;
    Finding::noted(divisor.is_zero() || is_free, Role::Source, divisor.at)
}
