use super::rule::{Finding, Level, Rule};
use crate::cues::flow::event::Event;
use crate::cues::flow::value::Origin;

pub(super) const RULE: Rule = Rule {
    id: "command",
    cwe: 78,
    level: Level::Warning,
    summary: "shell command that is not a constant",
    reason: "Text from a variable goes to `system`, `popen` or `sh -c`, where its punctuation can run \
        other commands.",
    remedy: "Run the program with `execv` or `posix_spawn`, which take its arguments one by one.",
    flawed: "int f(const char *command) { return system(command); }",
    fixed: "int f(const char *path) { return execl(\"/bin/ls\", \"ls\", \"--\", path, NULL); }",
};

#[inline]
pub(super) fn check(event: &Event<'_>) -> Option<Finding> {
    let Event::Command(command) = event else { return None };
    Finding::when(command.text.origin >= Origin::Stored)
}
