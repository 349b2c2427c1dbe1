//! Functions as sequences of numbers, one for each of the core's C tokens.

use std::collections::HashMap;
use vulngate_core::text::{Reader, Sink, TextMode};
use vulngate_trainer::Example;

/// A function is cut to this many tokens, as it is for CodeBERT and LineVul.
pub const MAX_TOKENS: usize = 512;
const MAX_VOCABULARY: usize = 10_000;
/// A rarer token is left unknown, so that training meets unknown tokens too.
const MIN_FUNCTIONS: u32 = 3;
pub const PADDING: u32 = 0;
const UNKNOWN: u32 = 1;

/// The core's character stream: lower-case tokens, each followed by a space.
#[derive(Default)]
struct Characters(Vec<u8>);

impl Sink for Characters {
    fn streams(&mut self, _words: &[u8], characters: &[u8]) {
        self.0.extend_from_slice(characters);
    }

    fn clear(&mut self) {
        self.0.clear();
    }
}

/// Shows `look` a function's first tokens. There is always one, which is empty if there are none.
fn with_tokens<T>(code: &[u8], look: impl FnOnce(Vec<&[u8]>) -> T) -> T {
    let mut reader = Reader::new(TextMode::Tokens, Characters::default());
    reader.push(code);
    reader.finish(|Characters(text), _| {
        look(text.trim_ascii_end().split(|&byte| byte == b' ').take(MAX_TOKENS).collect())
    })
}

/// The tokens that the most training functions have.
pub struct Vocabulary(HashMap<Vec<u8>, u32>);

impl Vocabulary {
    pub fn fit(training: &[Example<'_>]) -> Self {
        let mut functions = HashMap::<Vec<u8>, u32>::new();
        for example in training {
            with_tokens(example.code, |mut tokens| {
                tokens.sort_unstable();
                tokens.dedup();
                tokens.iter().for_each(|&token| *functions.entry(token.into()).or_default() += 1);
            });
        }
        let mut ranked: Vec<_> =
            functions.into_iter().filter(|one| one.1 >= MIN_FUNCTIONS).collect();
        ranked.sort_unstable_by(|a, b| b.1.cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
        let kept = ranked.into_iter().take(MAX_VOCABULARY).map(|(token, _)| token);
        Self(kept.zip(UNKNOWN + 1..).collect())
    }

    /// How many numbers there are, padding and the unknown token included.
    pub fn size(&self) -> usize {
        self.0.len() + UNKNOWN as usize + 1
    }

    /// The size of the tokens' text, with a separator each.
    pub fn bytes(&self) -> usize {
        self.0.keys().map(|token| token.len() + 1).sum()
    }

    pub fn encode(&self, code: &[u8]) -> Vec<u32> {
        let number = |token: &&[u8]| self.0.get(*token).copied().unwrap_or(UNKNOWN);
        with_tokens(code, |tokens| tokens.iter().map(number).collect())
    }
}
