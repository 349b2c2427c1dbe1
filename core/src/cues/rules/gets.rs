use super::{Level, Rule};

pub(super) const RULE: Rule = Rule {
    id: "gets",
    cwe: 242,
    level: Level::Error,
    summary: "gets cannot limit its input",
    reason: "A long line overruns any buffer.",
    remedy: "Use fgets.",
};
