//! The signs of a security fix, in a commit's message and in its change. Their points add up.

use crate::code::{Line, LineChanges};
use regex::bytes::{RegexSet, RegexSetBuilder};
use std::sync::LazyLock;

/// The points that make a fix.
pub(super) const THRESHOLD: i32 = 20;
/// The most that a change can add, so a message further short than this settles the matter.
pub(super) const MOST_FOR_A_CHANGE: i32 = 10;

/// Messages that name a vulnerability, a memory-safety fault or a tool that finds them.
const FAULTS: &[(i32, &str)] = &[
    (30, r"\bcve-\d{4}-\d+|\bghsa-\w{4}-|\bosv-\d{4}-\d"),
    (22, r"oss-?fuzz|clusterfuzz|crbug\.com|bugs\.chromium"),
    (20, r"\b(a|m|ub)san\b|(address|memory|behaviou?r) ?sanitizer"),
    (
        22,
        r"(buffer|heap|stack|array|global)[- ](based |buffer[- ])*(over|under)[- ]?(flow|run|read|write)|over-?read",
    ),
    (
        22,
        r"out[- ]of[- ](bounds?|array)|\boob\b|invalid (read|write|free|memory)|(memory|heap|stack) corruption|(read|writ)\w* (past|beyond)",
    ),
    (22, r"use[- ]after[- ](free|poison|scope|return)|\buaf\b|double[- ]free"),
    (20, r"(integer|int|signed|size_t|arithmetic)[- ](over|under)flow"),
];

/// Messages that suggest a fault, or speak against one.
const HINTS: &[(i32, &str)] = &[
    (14, r"overflow|underflow|overrun|underrun"),
    (
        14,
        r"vulnerab|exploit|attacker|malicious|denial.of.service|security (issue|fix|bug|flaw|hole|problem|advisory)",
    ),
    (12, r"fuzz|\bpoc\b"),
    (12, r"crash|segfault|segv|segmentation"),
    (14, r"null[- ](pointer|ptr|deref)|dereferenc"),
    (12, r"(infinite|endless) (loop|recursion)|divi\w+[- ]by[- ](zero|0)"),
    (8, r"uninit|undefined behavio"),
    (10, r"malformed|crafted|corrupt|bounds? ?check|off[- ]by[- ]one"),
    (6, r"leak"),
    (4, r"\b(check|validat|saniti[sz]|reject|limit)"),
    (4, r"\A.*\b(fix|avoid|prevent)"),
    (-8, r"\A.*\b(warning|typo|compil|build|refactor|clean ?up|cosmetic|comment|document|rename)"),
];

/// What added lines may hold. Their tokens are each followed by one space.
const GUARDS: &[(i32, &str)] = &[
    (3, r"^(\} )?(else )?(if|while|for) \(.* (<|>|<=|>=) "),
    (2, r"^(if \(.* )?(return|goto|break|continue|throw) "),
];

struct Signs {
    patterns: RegexSet,
    points: Vec<i32>,
}

impl Signs {
    fn new(signs: &[(i32, &str)]) -> Self {
        let mut builder = RegexSetBuilder::new(signs.iter().map(|(_, pattern)| pattern));
        builder.unicode(false).case_insensitive(true).multi_line(true);
        Self {
            patterns: builder.build().expect("the patterns are valid"),
            points: signs.iter().map(|&(points, _)| points).collect(),
        }
    }

    fn points(&self, text: &[u8]) -> i32 {
        self.patterns.matches(text).iter().map(|sign| self.points[sign]).sum()
    }
}

/// What a message says.
#[derive(Clone, Copy)]
pub(super) struct Message {
    pub(super) points: i32,
    pub(super) names_a_fault: bool,
}

impl Message {
    pub(super) fn read(message: &str) -> Self {
        static SIGNS: LazyLock<[Signs; 2]> = LazyLock::new(|| [FAULTS, HINTS].map(Signs::new));
        let [fault, hints] = SIGNS.each_ref().map(|signs| signs.points(message.as_bytes()));
        Self { points: fault + hints, names_a_fault: fault > 0 }
    }
}

/// The points of a commit's edits, one to a function.
pub(super) fn change_points(edits: &[LineChanges]) -> i32 {
    static SIGNS: LazyLock<Signs> = LazyLock::new(|| Signs::new(GUARDS));
    let added: Vec<&Line> = edits.iter().flat_map(|edit| &edit.added).collect();
    let removed: usize = edits.iter().map(|edit| edit.removed.len()).sum();
    let size = match added.len() + removed {
        0..=12 => 4,
        13..=40 => 2,
        41..=120 => 0,
        _ => -6,
    };
    let guards = SIGNS.points(&bstr::join("\n", added.iter().map(|line| &line.tokens)));
    (size + guards).min(MOST_FOR_A_CHANGE)
}
