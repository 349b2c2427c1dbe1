//! Follows a function back through its edits, moves and renames.

use super::History;
use crate::code::{Change, Outline, Version};
use crate::date::Time;
use crate::git::{Commit, FileChange, GitError, ObjectId};
use bstr::ByteSlice;
use rustc_hash::FxHashMap;
use vulngate_host::source::digest;

/// For each blob, the places of the commits that put it at some path, in order.
pub(super) type Makers = FxHashMap<ObjectId, Vec<usize>>;

/// A function as it was for a while.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PastVersion {
    /// Its code, name and path. The comments and the blob are the last that it had.
    pub version: Version,
    /// The commit that gave it this code, name or path.
    pub commit: ObjectId,
    /// That commit's time.
    pub time: Time,
}

impl History<'_> {
    /// The versions of a function that `commit`, or a parent of it, has: that one first, and then
    /// back to the first that can be read. Each step is worked out when it is asked for.
    pub fn versions(
        &self,
        commit: ObjectId,
        function: &Version,
    ) -> impl Iterator<Item = Result<PastVersion, GitError>> {
        let mut next = self.place(commit).map(|place| (place, function.clone()));
        std::iter::from_fn(move || {
            let (place, version) = next.take()?;
            let (place, earlier) = match self.origin(place, &version).transpose()? {
                Ok(origin) => origin,
                Err(error) => return Some(Err(error)),
            };
            next = earlier.map(|earlier| (place + 1, earlier));
            let Commit { id, time, .. } = self.commits[place];
            Some(Ok(PastVersion { version, commit: id, time }))
        })
    }

    /// The place of the commit, at `from` or older, that made this version, and what it replaced.
    fn origin(
        &self,
        mut from: usize,
        version: &Version,
    ) -> Result<Option<(usize, Option<Version>)>, GitError> {
        let mut current = version.clone();
        let mut oldest = None;
        while let Some((place, file)) = self.maker(from, &current) {
            match self.predecessor(&self.commits[place], file, &current)? {
                Some(earlier) if is_same(&earlier, &current) => current = earlier,
                earlier => return Ok(Some((place, earlier))),
            }
            oldest = Some((place, None));
            from = place + 1;
        }
        Ok(oldest)
    }

    /// The newest commit, at `from` or older, that gave the version's file its contents.
    fn maker(&self, from: usize, version: &Version) -> Option<(usize, &FileChange)> {
        let makers = self.makers.get_or_init(|| {
            let mut makers = Makers::default();
            for (place, commit) in self.commits.iter().enumerate() {
                for blob in commit.files.iter().flatten().filter_map(|file| file.after) {
                    makers.entry(blob).or_default().push(place);
                }
            }
            makers
        });
        let is_made =
            |file: &&FileChange| file.after == Some(version.blob) && file.path == version.path;
        let mut places = makers.get(&version.blob)?.iter().filter(|&&place| place >= from);
        places.find_map(|&place| {
            Some((place, self.commits[place].files.iter().flatten().find(is_made)?))
        })
    }

    /// The function before a commit changed its file. The cheapest ways are tried first.
    fn predecessor(
        &self,
        commit: &Commit,
        file: &FileChange,
        version: &Version,
    ) -> Result<Option<Version>, GitError> {
        let mut first_parent = None;
        for &blob in &file.before {
            let Some(text) = self.repository.blob(blob)?.and_then(Outline::decode) else {
                continue;
            };
            if text.contains_str(&version.text) {
                return Ok(Some(Version { blob, ..version.clone() }));
            }
            first_parent.get_or_insert((blob, text));
        }
        if let Some((blob, text)) = first_parent {
            let outline = Outline::new(text);
            let namesakes: Vec<_> =
                outline.functions.iter().filter(|f| f.name == version.name).collect();
            let same_code =
                namesakes.iter().find(|f| digest(outline.code(f)) == digest(&version.text));
            if let Some(function) = same_code.or(namesakes.first().filter(|_| namesakes.len() == 1))
            {
                return Ok(Some(outline.version(function, &file.path, blob)));
            }
        }
        self.moved_from(commit.files.as_deref().unwrap_or_default(), file, version)
    }

    /// The function under another name or path, or among overloads.
    fn moved_from(
        &self,
        files: &[FileChange],
        file: &FileChange,
        version: &Version,
    ) -> Result<Option<Version>, GitError> {
        let deleted = || files.iter().filter(|other| other.after.is_none());
        if let Some(source) = deleted().find(|other| other.before.contains(&version.blob)) {
            return Ok(Some(Version { path: source.path.clone(), ..version.clone() }));
        }
        // In a sweeping commit, only files that could have been moved here are worth splitting.
        let sources =
            files.iter().filter(|other| other.path != file.path && !other.before.is_empty());
        let mut sources: Vec<_> = sources.collect();
        if sources.len() > MOST_SOURCES {
            sources
                .sort_by_key(|other| (file_name(other) != file_name(file), other.after.is_some()));
            sources.truncate(MOST_SOURCES);
        }
        let changes = self.changes([file].into_iter().chain(sources))?;
        Ok(changes.into_iter().flatten().find_map(|change| match change {
            Change::Moved(edit) | Change::Edited(edit) if edit.after == *version => {
                Some(edit.before)
            }
            _ => None,
        }))
    }
}

/// How many of a commit's other files are searched for a function that moved.
const MOST_SOURCES: usize = 24;

fn file_name(file: &FileChange) -> Option<&[u8]> {
    file.path.rsplit_str("/").next()
}

fn is_same(one: &Version, other: &Version) -> bool {
    one.path == other.path
        && one.name == other.name
        && (one.text == other.text || digest(&one.text) == digest(&other.text))
}
