use super::{Level, Rule};

pub(super) const RULE: Rule = Rule {
    id: "allocation-overflow",
    cwe: 190,
    level: Level::Warning,
    summary: "unchecked multiplication in an allocation size",
    reason: "A size that wraps gives a block that is too small.",
    remedy: "Bound the count first, or use calloc.",
};
