use super::{Level, Rule};

pub(super) const RULE: Rule = Rule {
    id: "command",
    cwe: 78,
    level: Level::Warning,
    summary: "shell command that is not a literal",
    reason: "The shell gives meaning to characters in the text.",
    remedy: "Run the program with execv or posix_spawn.",
};
