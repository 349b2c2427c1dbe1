use super::{Level, Rule};

pub(super) const RULE: Rule = Rule {
    id: "double-free",
    cwe: 415,
    level: Level::Error,
    summary: "double free",
    reason: "A second release corrupts the heap.",
    remedy: "Release it once, and set the pointer to null.",
};
