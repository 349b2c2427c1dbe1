//! An encoder's files, from a folder or from the Hugging Face hub.

use anyhow::{Context, Result, ensure};
use std::path::{Path, PathBuf};

pub enum Files {
    Folder(PathBuf),
    #[cfg(feature = "hub")]
    Hub(Box<super::hub::Repository>),
}

impl Files {
    /// A folder wins over a name, and what can only be a path is never sent to the hub.
    pub fn open(encoder: &Path) -> Result<Self> {
        if encoder.is_dir() {
            return Ok(Self::Folder(encoder.into()));
        }
        ensure!(!encoder.exists(), "it is a file; give the folder that holds config.json");
        let name = encoder.to_str().filter(|name| is_hub_name(name));
        Self::on_hub(name.context("there is no such folder")?)
    }

    #[cfg(feature = "hub")]
    fn on_hub(name: &str) -> Result<Self> {
        Ok(Self::Hub(Box::new(super::hub::Repository::new(name)?)))
    }

    #[cfg(not(feature = "hub"))]
    fn on_hub(_name: &str) -> Result<Self> {
        anyhow::bail!("there is no such folder, and this build lacks the feature `hub`")
    }

    /// The first of these files that the encoder has.
    pub fn any(&self, names: &[&str]) -> Result<PathBuf> {
        self.find(names)?.with_context(|| format!("it has no {}", names.join(" or ")))
    }

    /// The same, if it has one.
    pub fn find(&self, names: &[&str]) -> Result<Option<PathBuf>> {
        match self {
            Self::Folder(folder) => {
                Ok(names.iter().map(|name| folder.join(name)).find(|path| path.is_file()))
            }
            #[cfg(feature = "hub")]
            Self::Hub(repository) => repository.find(names),
        }
    }
}

/// `name` or `owner/name`.
fn is_hub_name(name: &str) -> bool {
    let is_part = |part: &str| {
        part.starts_with(|first: char| first.is_ascii_alphanumeric())
            && part.chars().all(|one| one.is_ascii_alphanumeric() || "-_.".contains(one))
    };
    name.splitn(2, '/').all(is_part)
}

#[test]
fn paths_are_not_names_on_the_hub() {
    assert!(["microsoft/codebert-base", "roberta-base", "a_b/v1.5"].into_iter().all(is_hub_name));
    assert!(!["./model", "/model", "../model", "a/b/c", "model/", ""].into_iter().any(is_hub_name));
}
