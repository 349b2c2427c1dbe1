//! A tree as it stood on some day, and which of its functions were fixed afterwards.

use crate::code::{Outline, Role, Version};
use crate::date::Date;
use crate::fixes::Fix;
use crate::git::{Entry, GitError, Mode, ObjectId, Repository};
use crate::timeline::{Ancestry, History};
use bstr::{BString, ByteSlice};
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use vulngate_host::source::has_source_name;

/// The C and C++ files of one commit.
#[derive(Clone, Debug)]
pub struct Snapshot {
    /// The commit.
    pub commit: ObjectId,
    /// In order of path.
    pub files: Vec<SnapshotFile>,
    /// How many more files the clone lacks, or are not text.
    pub unreadable: usize,
}

/// One file of a [`Snapshot`].
#[derive(Clone, Debug)]
pub struct SnapshotFile {
    /// From the repository's top.
    pub path: BString,
    /// Whether it is the project's own product. Rankings are judged on those files alone.
    pub role: Role,
    /// Its text and functions.
    pub outline: Outline,
    /// For each function, the first later fix that changed it.
    pub fixed_by: Vec<Option<ObjectId>>,
}

impl History<'_> {
    /// The main line's tree at the end of `day`, unless it began later. Functions are labelled by
    /// those of `fixes` that it does not have yet, which must come oldest first.
    pub fn snapshot<'f>(
        &self,
        day: Date,
        fixes: impl IntoIterator<Item = &'f Fix>,
    ) -> Result<Option<Snapshot>, GitError> {
        let Some(commit) = self.commit_on(day) else { return Ok(None) };
        let mut snapshot = Snapshot::read(self.repository, commit.id)?;
        let past = self.ancestry([commit.id]);
        let main = self.ancestry(self.tip().map(|tip| tip.id));
        let is_later = |fix: &&Fix| {
            let is_had =
                [&fix.commit].into_iter().chain(&fix.backports).any(|&id| self.is_in(id, &past));
            !is_had && (self.is_in(fix.commit, &main) || fix.time > commit.time)
        };
        let flawed = fixes
            .into_iter()
            .filter(is_later)
            .flat_map(|fix| fix.functions.iter().map(|edit| (fix.commit, &edit.before)));
        // Following a function back is slow, and its first fix is the nearest place to start from.
        let mut followed = FxHashSet::default();
        let flawed = flawed.filter(|(_, function)| {
            !snapshot.places(function).is_empty()
                || followed.insert((&function.path, &function.name))
        });
        let found = flawed
            .collect::<Vec<_>>()
            .into_par_iter()
            .map(|(fix, function)| Ok((fix, self.find(&snapshot, &past, fix, function)?)));
        for (fix, places) in found.collect::<Result<Vec<_>, GitError>>()? {
            for (file, function) in places {
                snapshot.files[file].fixed_by[function].get_or_insert(fix);
            }
        }
        Ok(Some(snapshot))
    }

    /// Where the snapshot has a function of a later commit, under that name or an earlier one.
    fn find(
        &self,
        snapshot: &Snapshot,
        past: &Ancestry,
        commit: ObjectId,
        function: &Version,
    ) -> Result<Vec<(usize, usize)>, GitError> {
        let mut places = snapshot.places(function);
        let mut versions = self.versions(commit, function);
        while places.is_empty()
            && let Some(earlier) = versions.next().transpose()?
        {
            places = snapshot.places(&earlier.version);
            if self.is_in(earlier.commit, past) {
                break;
            }
        }
        Ok(places)
    }
}

impl Snapshot {
    /// A commit's tree, with no function labelled.
    pub fn read(repository: &Repository, commit: ObjectId) -> Result<Self, GitError> {
        let mut entries = repository.tree(commit)?;
        entries.retain(|entry| {
            entry.mode == Mode::File && has_source_name(&entry.path.to_path_lossy())
        });
        let listed = entries.len();
        let file = |entry: Entry| {
            Ok(Outline::read(repository, entry.id)?.map(|outline| SnapshotFile {
                role: Role::of(&entry.path),
                path: entry.path,
                fixed_by: vec![None; outline.functions.len()],
                outline,
            }))
        };
        let files = entries.into_par_iter().map(file).filter_map(Result::transpose);
        let files: Vec<_> = files.collect::<Result<_, GitError>>()?;
        Ok(Self { commit, unreadable: listed - files.len(), files })
    }

    /// The file and number of each function with this path and name. Overloads are not told apart,
    /// unless one has the very same text.
    fn places(&self, version: &Version) -> Vec<(usize, usize)> {
        let Ok(file) = self.files.binary_search_by(|file| file.path.cmp(&version.path)) else {
            return Vec::new();
        };
        let outline = &self.files[file].outline;
        let mut namesakes: Vec<_> = outline.functions.iter().enumerate().collect();
        namesakes.retain(|(_, function)| function.name == version.name);
        if namesakes.iter().any(|(_, function)| outline.code(function) == version.text) {
            namesakes.retain(|(_, function)| outline.code(function) == version.text);
        }
        namesakes.into_iter().map(|(at, _)| (file, at)).collect()
    }
}
