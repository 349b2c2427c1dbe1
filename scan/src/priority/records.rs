//! The histories of the repositories that hold a tree's files.

use crate::file::File;
use crate::tree::repository_top;
use rustc_hash::FxHashMap;
use std::collections::hash_map::Entry;
use std::path::PathBuf;
use vulngate_history::{GitError, Record, Repository};
use vulngate_host::Progress;
use vulngate_host::text::counted;

/// A tree may span submodules, or several clones.
#[derive(Default)]
pub(super) struct Records {
    /// Each with the top of its work tree.
    pub records: Vec<(PathBuf, Record)>,
    /// For each file, its record.
    pub of_file: Vec<Option<usize>>,
    /// Sentences on what the histories lack.
    pub notes: Vec<String>,
}

impl Records {
    /// Fails if no file is in a repository.
    pub(super) fn read(files: &[&File], progress: &Progress) -> Result<Self, GitError> {
        let mut all = Self::default();
        let mut by_folder = FxHashMap::default();
        let mut by_top = FxHashMap::default();
        let mut refusals = Vec::new();
        for file in files {
            let folder = file.place.real.parent().unwrap_or(&file.place.real);
            let top = *by_folder.entry(folder).or_insert_with(|| repository_top(folder));
            if let Entry::Vacant(entry) = by_top.entry(top) {
                entry.insert(match Repository::open(top.unwrap_or(folder)) {
                    Ok(repository) => all.add(&repository, progress)?,
                    Err(refusal) => {
                        refusals.push(refusal);
                        None
                    }
                });
            }
            all.of_file.push(by_top[&top]);
        }
        if refusals.len() == by_top.len() && !refusals.is_empty() {
            return Err(refusals.swap_remove(0));
        }
        all.notes.extend(
            refusals.iter().map(|refusal| format!("Some files have no history: {refusal}.")),
        );
        Ok(all)
    }

    fn add(
        &mut self,
        repository: &Repository,
        progress: &Progress,
    ) -> Result<Option<usize>, GitError> {
        let name = repository.name();
        let (Some(top), Some(head)) = (repository.work_tree(), repository.head()?) else {
            self.notes.push(format!("{name} has no commits yet, so it has no history."));
            return Ok(None);
        };
        let record = Record::read(repository, head, cache_folder().as_deref(), progress)?;
        if repository.is_shallow() {
            self.notes.push(format!(
                "{name} is a shallow clone of {}, which leaves the history little to go on: \
                 run `git fetch --unshallow`.",
                counted(record.commits, "commit")
            ));
        }
        if record.unreadable > 0 {
            let commits = counted(record.unreadable, "commit");
            self.notes.push(format!(
                "The history of {name} leaves out {commits} whose files the clone lacks."
            ));
        }
        self.records.push((top.into(), record));
        Ok(Some(self.records.len() - 1))
    }
}

/// The user's own folder of caches, so that the repository is only read.
fn cache_folder() -> Option<PathBuf> {
    Some(dirs::cache_dir()?.join("vulngate"))
}
