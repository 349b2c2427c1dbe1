//! A frozen, pretrained encoder, which gives each function one vector.
//!
//! A vector depends on its function alone, so all rows are encoded once, before any fold is fitted.

mod cache;
mod chunks;
mod files;
#[cfg(feature = "hub")]
mod hub;
mod model;
mod old_torch;
#[cfg(test)]
mod tests;
mod tokenizer;

use anyhow::{Context, Result, ensure};
use cache::Cache;
use chunks::Encoded;
use files::Files;
use model::Model;
use rayon::prelude::*;
use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use tokenizer::Tokenizer;

/// The tokens that open and close a chunk.
const MARKS: usize = 2;
/// Progress is reported after each so many functions.
const REPORT_EVERY: usize = 200;

#[derive(clap::Args)]
#[command(next_help_heading = "The pretrained encoder, for `encoder` and `hybrid`")]
pub struct Settings {
    /// A BERT or RoBERTa model: a name on the Hugging Face hub, or a folder
    #[arg(long, value_name = "NAME", default_value = "microsoft/codebert-base")]
    encoder: PathBuf,
    /// The tokens that it reads at once [default: its limit]
    #[arg(long, value_name = "N")]
    chunk_tokens: Option<usize>,
    /// Read only the first so many chunks of a function; 1 cuts it at the limit [default: all]
    #[arg(long, value_name = "N")]
    chunks: Option<NonZeroUsize>,
    /// Where its outputs are kept [default: vulngate/encoder in the user's cache folder]
    #[arg(long, value_name = "DIR")]
    cache: Option<PathBuf>,
}

/// Each function's vector, by its code.
pub type Vectors<'a> = HashMap<&'a [u8], Vec<f32>>;

pub struct Pretrained {
    tokenizer: Tokenizer,
    model: Model,
    cache: Cache,
    /// The tokens of a chunk, without its marks.
    chunk_size: usize,
    most_chunks: usize,
}

impl Pretrained {
    pub fn load(settings: &Settings) -> Result<Self> {
        let loading = || format!("cannot load the encoder {}", settings.encoder.display());
        let files = Files::open(&settings.encoder).with_context(loading)?;
        let model = Model::load(&files).with_context(loading)?;
        let chunk_tokens = settings.chunk_tokens.unwrap_or(model.limit);
        ensure!(
            (MARKS + 1..=model.limit).contains(&chunk_tokens),
            "a chunk of this encoder holds from {} to {} tokens, not {chunk_tokens}",
            MARKS + 1,
            model.limit,
        );
        let usual = || Some(dirs::cache_dir()?.join("vulngate").join("encoder"));
        let folder = settings.cache.clone().or_else(usual).context("there is no cache folder")?;
        Ok(Self {
            tokenizer: Tokenizer::load(&files).with_context(loading)?,
            cache: Cache::new(&folder, model.digest),
            model,
            chunk_size: chunk_tokens - MARKS,
            most_chunks: settings.chunks.map_or(usize::MAX, Into::into),
        })
    }

    /// Encodes the chunks that the cache lacks, and adds each to it at once.
    pub fn vectors<'a>(&self, mut functions: Vec<&'a [u8]>) -> Result<Vectors<'a>> {
        functions.sort_unstable();
        functions.dedup();
        let done = AtomicUsize::new(0);
        let encoded = AtomicUsize::new(0);
        let cached_mean = |tokens: &[u32]| {
            if let Some(mean) = self.cache.get(tokens) {
                return Ok(mean);
            }
            let mean = self.mean_state(tokens)?;
            self.cache.put(tokens, &mean)?;
            encoded.fetch_add(1, Relaxed);
            Ok(mean)
        };
        let vectors = functions.par_iter().with_max_len(1).map(|&code| {
            let vector = self.pooled(code, cached_mean)?;
            let done = done.fetch_add(1, Relaxed) + 1;
            if done.is_multiple_of(REPORT_EVERY) || done == functions.len() {
                let encoded = encoded.load(Relaxed);
                eprintln!("read {done} of {} functions; new chunks: {encoded}", functions.len());
            }
            Ok((code, vector))
        });
        vectors.collect()
    }

    /// One function's vector, without the cache.
    pub fn vector(&self, code: &[u8]) -> Result<Vec<f32>> {
        self.pooled(code, |tokens| self.mean_state(tokens))
    }

    /// The size of its weights.
    pub fn bytes(&self) -> usize {
        self.model.bytes
    }

    fn pooled(&self, code: &[u8], mean: impl Fn(&[u32]) -> Result<Vec<f32>>) -> Result<Vec<f32>> {
        let tokens = self.tokenizer.tokens(code)?;
        let chunks = chunks::overlapping(&tokens, self.chunk_size).take(self.most_chunks);
        let encoded = chunks.map(|chunk| {
            let marked = self.tokenizer.marked(chunk);
            Ok(Encoded { tokens: marked.len(), mean: mean(&marked)? })
        });
        Ok(chunks::pool(&encoded.collect::<Result<Vec<_>>>()?, self.model.width))
    }

    fn mean_state(&self, tokens: &[u32]) -> Result<Vec<f32>> {
        let mean: Vec<f32> = self.model.states(tokens)?.mean(0)?.to_vec1()?;
        ensure!(mean.iter().all(|value| value.is_finite()), "the encoder's output is not finite");
        Ok(mean)
    }
}
