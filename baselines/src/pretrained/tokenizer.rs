//! An encoder's own tokenizer, from `tokenizer.json` or from the older files that it replaced.

use super::files::Files;
use anyhow::{Context, Result, anyhow, bail};
use std::path::Path;
use tokenizers::models::{bpe::BPE, wordpiece::WordPiece};
use tokenizers::normalizers::BertNormalizer;
use tokenizers::pre_tokenizers::{bert::BertPreTokenizer, byte_level::ByteLevel};
use tokenizers::processors::bert::BertProcessing;

const WHOLE: &str = "tokenizer.json";
const BYTE_PAIRS: &str = "vocab.json";
const WORD_PIECES: &str = "vocab.txt";

pub struct Tokenizer {
    inner: tokenizers::Tokenizer,
    opening: u32,
    closing: u32,
}

impl Tokenizer {
    pub fn load(files: &Files) -> Result<Self> {
        let path = files.any(&[WHOLE, BYTE_PAIRS, WORD_PIECES])?;
        let inner = if path.ends_with(BYTE_PAIRS) {
            byte_pairs(&path, &files.any(&["merges.txt"])?)
        } else if path.ends_with(WORD_PIECES) {
            word_pieces(&path, files.find(&["tokenizer_config.json"])?.as_deref())
        } else {
            tokenizers::Tokenizer::from_file(&path)
        };
        let failure = |error| anyhow!("no tokenizer can be made from {}: {error}", path.display());
        let mut inner = inner.map_err(failure)?;
        // A file may ask for these, and would then cut long functions short without a word.
        inner.with_padding(None).with_truncation(None).map_err(failure)?;
        // In C, `bits[MASK]` and `vector<s>` are text.
        inner.set_encode_special_tokens(true);
        let &[opening, closing] = inner.encode_fast("", true).map_err(failure)?.get_ids() else {
            bail!("its tokenizer does not put a text between two marks, as BERT's does");
        };
        Ok(Self { inner, opening, closing })
    }

    /// All of a function's tokens, without the marks.
    pub fn tokens(&self, code: &[u8]) -> Result<Vec<u32>> {
        let encoding = self.inner.encode_fast(String::from_utf8_lossy(code), false);
        let encoding = encoding.map_err(anyhow::Error::from_boxed);
        Ok(encoding.context("the encoder's tokenizer failed")?.get_ids().into())
    }

    /// Tokens between the two marks, as the model takes them.
    pub fn marked(&self, tokens: &[u32]) -> Vec<u32> {
        [&[self.opening], tokens, &[self.closing]].concat()
    }
}

/// RoBERTa's and CodeBERT's.
fn byte_pairs(vocabulary: &Path, merges: &Path) -> tokenizers::Result<tokenizers::Tokenizer> {
    let model = BPE::from_file(&vocabulary.to_string_lossy(), &merges.to_string_lossy()).build()?;
    let mut tokenizer = tokenizers::Tokenizer::new(model);
    tokenizer.with_pre_tokenizer(Some(ByteLevel::default().add_prefix_space(false)));
    with_marks(tokenizer, "<s>", "</s>")
}

/// What `tokenizer_config.json` says of BERT's normaliser.
#[derive(Default, serde::Deserialize)]
struct Casing {
    do_lower_case: Option<bool>,
    strip_accents: Option<bool>,
}

/// BERT's.
fn word_pieces(
    vocabulary: &Path,
    settings: Option<&Path>,
) -> tokenizers::Result<tokenizers::Tokenizer> {
    let casing: Casing = match settings {
        Some(path) => serde_json::from_slice(&std::fs::read(path)?)?,
        None => Casing::default(),
    };
    let model = WordPiece::from_file(&vocabulary.to_string_lossy()).build()?;
    let mut tokenizer = tokenizers::Tokenizer::new(model);
    let mut normaliser = BertNormalizer::default();
    normaliser.lowercase = casing.do_lower_case.unwrap_or(true);
    normaliser.strip_accents = casing.strip_accents;
    tokenizer.with_pre_tokenizer(Some(BertPreTokenizer)).with_normalizer(Some(normaliser));
    with_marks(tokenizer, "[CLS]", "[SEP]")
}

fn with_marks(
    mut tokenizer: tokenizers::Tokenizer,
    opening: &str,
    closing: &str,
) -> tokenizers::Result<tokenizers::Tokenizer> {
    let mark = |text: &str| match tokenizer.token_to_id(text) {
        Some(number) => Ok((text.to_string(), number)),
        None => Err(format!("it has no {text}")),
    };
    let processor = BertProcessing::new(mark(closing)?, mark(opening)?);
    tokenizer.with_post_processor(Some(processor));
    Ok(tokenizer)
}
