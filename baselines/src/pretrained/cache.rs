//! The encoder's output for each chunk, kept on disk.
//!
//! A chunk has a file of its own, named by its tokens, in a folder named by the model's bytes. Files
//! appear whole or not at all, so runs may be stopped, and may share the cache.

use anyhow::{Context, Result};
use std::path::{Path, PathBuf};
use vulngate_host::output::write_atomically;
use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

pub struct Cache(PathBuf);

impl Cache {
    pub fn new(folder: &Path, model: u128) -> Self {
        Self(folder.join(format!("{model:032x}")))
    }

    /// None if the file is missing or damaged.
    pub fn get(&self, tokens: &[u32]) -> Option<Vec<f32>> {
        let stored = std::fs::read(self.path(tokens)).ok()?;
        let (values, checksum) = stored.split_last_chunk()?;
        let floats = values.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes));
        (xxh3_64(values) == u64::from_le_bytes(*checksum)).then(|| floats.collect())
    }

    pub fn put(&self, tokens: &[u32], vector: &[f32]) -> Result<()> {
        let mut stored: Vec<_> = vector.iter().flat_map(|value| value.to_le_bytes()).collect();
        stored.extend(xxh3_64(&stored).to_le_bytes());
        let path = self.path(tokens);
        std::fs::create_dir_all(path.parent().unwrap_or(&self.0))
            .and_then(|()| write_atomically(&path, |file| file.write_all(&stored)))
            .with_context(|| format!("cannot write to the cache {}", self.0.display()))
    }

    fn path(&self, tokens: &[u32]) -> PathBuf {
        let bytes: Vec<_> = tokens.iter().flat_map(|token| token.to_le_bytes()).collect();
        let name = format!("{:032x}", xxh3_128(&bytes));
        self.0.join(&name[..2]).join(&name[2..])
    }
}
