use super::rule::{Finding, Level, Rule};
use crate::cues::flow::event::Event;
use crate::cues::flow::value::Origin;

pub(super) const RULE: Rule = Rule {
    id: "format",
    cwe: 134,
    level: Level::Warning,
    summary: "format that is not a constant",
    reason: "Text from a variable is a format with no arguments, or text from an input is a format. A \
        `%` in it reads or writes memory.",
    remedy: "Pass the text as the argument of `\"%s\"`.",
    flawed: "void f(const char *s) { printf(s); }",
    fixed: "void f(const char *s) { printf(\"%s\", s); }",
};

#[inline]
pub(super) fn check(event: &Event<'_>) -> Option<Finding> {
    let Event::Format { format, has_arguments } = event else { return None };
    let least = if *has_arguments { Origin::Input } else { Origin::Stored };
    Finding::when(format.text.origin >= least)
}
