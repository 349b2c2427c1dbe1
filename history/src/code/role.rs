//! What a file is for, by its path.

use regex::bytes::{Regex, RegexBuilder};
use std::sync::LazyLock;

/// Whether a file's code is the project's own, and reaches its users.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It is, and it does.
    Product,
    /// Tests, fuzzers, benchmarks, examples and documentation.
    Test,
    /// Other people's code.
    Vendored,
}

static TEST: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(^|/)( (tests?|testing|testsuite|unit_?tests?|regress|\w+[-_]tests?|fuzz\w*
                  |bench|benchmarks?|examples?|samples?|demos?|docs?)/
               | (tests?_[^/]*|tests?|[^/]*[-_](tests?|unittest|fuzzer))\.\w+$ )",
    )
});

static VENDORED: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(^|/)(contrib|(third|3rd)[-_]?party|vendor)/"));

fn pattern(pattern: &str) -> Regex {
    let mut builder = RegexBuilder::new(pattern);
    builder.unicode(false).case_insensitive(true).ignore_whitespace(true);
    builder.build().expect("the pattern is valid")
}

impl Role {
    /// The role of a path from the top of its tree, with `/` between folders.
    pub fn of(path: &[u8]) -> Self {
        if TEST.is_match(path) {
            Self::Test
        } else if VENDORED.is_match(path) {
            Self::Vendored
        } else {
            Self::Product
        }
    }
}
