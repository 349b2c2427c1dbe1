use super::rule::{Finding, Level, Role, Rule};
use crate::cues::flow::event::Event;
use crate::cues::flow::value::{Origin, Wrap};

pub(super) const RULE: Rule = Rule {
    id: "allocation-overflow",
    cwe: 190,
    level: Level::Warning,
    summary: "allocation size that may wrap",
    reason: "The size multiplies a parameter or an input, or adds to an input, that nothing has \
        limited. Where `size_t` or the operands have 32 bits it can wrap, and the block is then \
        too small.",
    remedy: "Limit the count first, or use `calloc` or `reallocarray`.",
    flawed: "long *f(size_t n) { return malloc(n * sizeof(long)); }",
    fixed: "long *f(size_t n) { return calloc(n, sizeof(long)); }",
};

#[inline]
pub(super) fn check(event: &Event<'_>) -> Option<Finding> {
    let Event::Allocation(size) = event else { return None };
    let may_wrap = match size.wrap {
        Wrap::Product(origin) => origin >= Origin::Parameter,
        wrap => wrap == Wrap::Sum,
    };
    Finding::noted(may_wrap, Role::Source, size.at)
}
