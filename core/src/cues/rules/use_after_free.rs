use super::{Level, Rule};

pub(super) const RULE: Rule = Rule {
    id: "use-after-free",
    cwe: 416,
    level: Level::Error,
    summary: "use after free",
    reason: "Released memory may already hold something else.",
    remedy: "Release it after its last use.",
};
