use super::{Level, Rule};

pub(super) const RULE: Rule = Rule {
    id: "unbounded-copy",
    cwe: 120,
    level: Level::Warning,
    summary: "unbounded copy from a non-literal source",
    reason: "Long text overruns the destination.",
    remedy: "Check the length first, or use snprintf.",
};
