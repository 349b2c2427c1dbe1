//! A model on the Hugging Face hub. Downloads go where the hub's other clients keep theirs.

use anyhow::{Result, bail};
use hf_hub::{HFClientSync, HFError, HFRepositorySync, RepoTypeModel};
use std::path::PathBuf;

pub struct Repository(HFRepositorySync<RepoTypeModel>);

impl Repository {
    pub fn new(name: &str) -> Result<Self> {
        let (owner, name) = hf_hub::split_id(name);
        Ok(Self(HFClientSync::new()?.model(owner, name)))
    }

    /// The first of these files that it has. Earlier downloads come before all, so a second run
    /// needs no network.
    pub fn find(&self, names: &[&str]) -> Result<Option<PathBuf>> {
        let request = |name: &str| self.0.download_file().filename(name);
        let downloaded = |name: &&str| request(name).local_files_only(true).send().ok();
        if let Some(path) = names.iter().find_map(downloaded) {
            return Ok(Some(path));
        }
        for name in names {
            eprintln!("asking the hub for {name}");
            match request(name).send() {
                Ok(path) => return Ok(Some(path)),
                Err(HFError::EntryNotFound { .. }) => {}
                // The error's text already holds its causes.
                Err(error) => bail!("it is no folder, and the hub did not give {name}: {error}"),
            }
        }
        Ok(None)
    }
}
