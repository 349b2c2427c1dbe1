//! One version of a function, as the builder keeps it.

use crate::fixes::statements::{Features, Statement, statements};
use std::sync::OnceLock;
use vulngate_core::text::LexemeKind;
use vulngate_core::{CodeToken, code_tokens, spelling_hash};

/// What is known of a statement besides its loose hash.
#[derive(Clone, Copy, Debug)]
pub(super) struct Detail {
    pub(super) exact: u32,
    /// A bit for each of its names and constants.
    pub(super) words: u64,
    pub(super) is_condition: bool,
    /// A declaration or a directive. Adding one only prepares for a fix.
    pub(super) is_preparation: bool,
}

impl Detail {
    fn new(statement: &Statement<'_>) -> Self {
        let is_word = |token: &&CodeToken| {
            matches!(token.kind(), LexemeKind::Name | LexemeKind::Number | LexemeKind::Literal)
        };
        let bit = |token| 1 << (statement.word(token).wrapping_mul(0x9e37_79b1) >> 26);
        Self {
            exact: statement.exact(),
            words: statement.tokens.iter().filter(is_word).map(bit).fold(0, |all, bit| all | bit),
            is_condition: statement.is_condition(),
            is_preparation: is_preparation(statement.tokens),
        }
    }

    /// About how many different names and constants it has.
    pub(super) fn weight(&self) -> u32 {
        self.words.count_ones()
    }

    /// The share of their names and constants that two statements of one sort have in common.
    pub(super) fn likeness(&self, other: &Self) -> f32 {
        if self.is_condition != other.is_condition {
            return 0.0;
        }
        let shared = (self.words & other.words).count_ones();
        2.0 * shared as f32 / (self.weight() + other.weight()).max(1) as f32
    }
}

fn is_preparation(tokens: &[CodeToken]) -> bool {
    const ACTIONS: [&[u8]; 5] = [b"return", b"goto", b"case", b"delete", b"throw"];
    let is_word =
        |token: &CodeToken| matches!(token.kind(), LexemeKind::Name | LexemeKind::Keyword);
    let [first, second, ..] = tokens else { return false };
    let is_action = ACTIONS.iter().any(|action| first.hash == spelling_hash(action));
    first.kind() == LexemeKind::Directive
        || is_word(first) && !is_action && (is_word(second) || second.hash == spelling_hash(b"*"))
}

/// A function's statements.
#[derive(Debug)]
pub(super) struct Body {
    pub(super) name: String,
    pub(super) loose: Vec<u32>,
    /// One for each of `loose`.
    pub(super) details: Vec<Detail>,
    pub(super) uses: Vec<u32>,
    features: OnceLock<Features>,
}

impl Body {
    pub(super) fn new(name: &str, text: &[u8]) -> Self {
        let mut tokens = Vec::new();
        code_tokens(text, &mut tokens);
        let statements: Vec<_> = statements(&tokens, text).collect();
        Self {
            name: name.into(),
            loose: statements.iter().map(Statement::loose).collect(),
            details: statements.iter().map(Detail::new).collect(),
            uses: statements.iter().flat_map(Statement::uses).collect(),
            features: OnceLock::new(),
        }
    }

    pub(super) fn exact(&self) -> impl Iterator<Item = u32> {
        self.details.iter().map(|detail| detail.exact)
    }

    /// The loose hashes of the statements with at least so many names and constants.
    pub(super) fn weighty(&self, least: u32) -> impl Iterator<Item = (u32, &Detail)> {
        let all = self.loose.iter().copied().zip(&self.details);
        all.filter(move |(_, detail)| detail.weight() >= least)
    }

    /// The first few different features, of these, that it does not have.
    pub(super) fn lacked(&self, features: impl Iterator<Item = u32>, most: usize) -> Vec<u32> {
        let mut lacked = Vec::new();
        for feature in features {
            if lacked.len() < most && !lacked.contains(&feature) && !self.features().has(feature) {
                lacked.push(feature);
            }
        }
        lacked
    }

    pub(super) fn features(&self) -> &Features {
        let others = || self.exact().chain(self.uses.iter().copied());
        self.features.get_or_init(|| Features::new(&self.loose, others()))
    }
}
