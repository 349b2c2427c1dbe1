//! The signs of a security fix, in a commit's message and in its change. Their points add up.

use crate::code::{Line, LineChanges};
use regex::bytes::{RegexSet, RegexSetBuilder};
use std::sync::LazyLock;

/// The points that make a fix. They are the coefficients of a logistic regression, times ten and
/// rounded, and the threshold takes no more commits than plain keywords do.
pub(super) const THRESHOLD: i32 = 38;
/// The most that a change can add, so a message further short than this settles the matter.
const MOST_FOR_A_CHANGE: i32 = 20;

/// Messages that name a vulnerability, a memory-safety fault or a tool that finds them. One is
/// enough, unless the rest speaks against it.
const FAULTS: &[(i32, &str)] = &[
    (2 * THRESHOLD, r"\bcve-\d{4}-\d+|\bghsa-\w{4}-|\bosv-\d{4}-\d"),
    (THRESHOLD, r"oss[- ]?fuzz|clusterfuzz|crbug\.com|bugs\.chromium"),
    (THRESHOLD, r"\b(a|m|ub)san\b|(address|memory|behaviou?r) ?sanitizer"),
    (THRESHOLD, r"(buffer|heap|stack|array)[- ](based )?(over|under)[- ]?(flow|run|read|write)"),
    (THRESHOLD, r"out[- ]of[- ](bounds?|array|buffer)|\boob\b|over-?read"),
    (THRESHOLD, r"(invalid|illegal) (read|write|free|memory)|(memory|heap|stack) corruption"),
    (THRESHOLD, r"(read|writ|access)\w* (past|beyond|outside)"),
    (THRESHOLD, r"use[- ]after[- ](free|poison|scope|return)|\buaf\b|double[- ]free"),
    (THRESHOLD, r"(integer|\bint|signed|size_t|arithmetic)[- ](over|under)flow"),
];

/// Messages that suggest a fault, or speak against one. `\A.*` keeps a pattern to the subject.
const HINTS: &[(i32, &str)] = &[
    (14, r"fuzz|\bpoc\b|\bafl\b"),
    (13, r"vulnerab|exploit|attack|malicious|denial.of.service|\bsecurity\b"),
    (13, r"(infinite|endless) loop|recursion|divi\w+[- ]by[- ](zero|0)"),
    (13, r"\bbound(s|ary|aries)?\b|off[- ]by[- ]one"),
    (10, r"overflow|underflow|overrun|underrun"),
    (10, r"\b(bug|issue)s?:? \d|#\d|/issues/\d|show_bug"),
    (8, r"\b(check|validat|saniti[sz]|sanity)"),
    (8, r"\b(reject|limit|refuse|bail|guard|protect)"),
    (6, r"\btoo (small|short|large|long|big|many)|\bnegative\b|longer than"),
    (6, r"malformed|crafted|corrupt|damaged|truncated"),
    (6, r"crash|segfault|segv|segmentation"),
    (6, r"null[- ](pointer|ptr|deref)|dereferenc"),
    (5, r"\binvalid\b"),
    (5, r"\b(pars|decod|read)"),
    (5, r"\A.*\bfix"),
    (3, r"\A.*\b(avoid|prevent)"),
    (3, r"(reported|found|discovered)[- ]by|thanks to|credit"),
    (2, r"uninit|undefined behavio"),
    (2, r"\b(buffer|length|size)\b"),
    (-5, r"\A.*\b(support|implement|new|move|remove)"),
    (-7, r"\A.*\b(warning|typo|compil|build|refactor|clean ?up|comment|document|rename|simplif)"),
    (-8, r"coverity|\bcid\b|clang|cppcheck|static analy"),
];

/// What added lines may hold. Their tokens are each followed by one space.
const GUARDS: &[(i32, &str)] = &[
    (6, r"^(\} )?(else )?(if|while|for) \(.* [<>]=? "),
    (5, r"^(if \(.* )?(return|goto|break|continue|throw) "),
    (3, r#""[^"\n]*(invalid|too |corrupt|bad |overflow)"#),
    (2, r"^(\} )?(else )?if \(.*(len|size|count|end|max|offset)"),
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
pub(crate) struct Message {
    pub(super) points: i32,
    pub(super) names_a_fault: bool,
}

impl Message {
    pub(crate) fn read(message: &str) -> Self {
        static SIGNS: LazyLock<[Signs; 2]> = LazyLock::new(|| [FAULTS, HINTS].map(Signs::new));
        let [fault, hints] = SIGNS.each_ref().map(|signs| signs.points(message.as_bytes()));
        Self { points: fault + hints, names_a_fault: fault > 0 }
    }

    /// Whether some change could make it a fix.
    pub(crate) fn may_be_a_fix(self) -> bool {
        self.points + MOST_FOR_A_CHANGE >= THRESHOLD
    }
}

/// The points of a commit's edits, one to a function.
pub(super) fn change_points(edits: &[LineChanges]) -> i32 {
    static SIGNS: LazyLock<Signs> = LazyLock::new(|| Signs::new(GUARDS));
    let added: Vec<&Line> = edits.iter().flat_map(|edit| &edit.added).collect();
    let removed: usize = edits.iter().map(|edit| edit.removed.len()).sum();
    let size = match added.len() + removed {
        0..=12 => 8,
        13..=40 => 3,
        _ => 0,
    };
    let shape = 2 * i32::from(edits.len() == 1) - 3 * i32::from(removed > added.len());
    let guards = SIGNS.points(&bstr::join("\n", added.iter().map(|line| &line.tokens)));
    (size + shape + guards).clamp(0, MOST_FOR_A_CHANGE)
}
