use super::{Level, Rule};

pub(super) const RULE: Rule = Rule {
    id: "format",
    cwe: 134,
    level: Level::Warning,
    summary: "non-literal format with no arguments",
    reason: "A conversion in the text reads or writes memory.",
    remedy: "Pass the text as an argument.",
};
