//! The files of a commit and of the index.

use super::command::parse_id;
use super::{GitError, ObjectId, Repository};
use bstr::{BString, ByteSlice};

/// What a path holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// A file, executable or not.
    File,
    /// A symbolic link, whose blob is its target.
    Link,
    /// A commit of another repository, which has no blob.
    Submodule,
}

impl Mode {
    pub(super) fn parse(octal: &[u8]) -> Option<Self> {
        match octal {
            [b'1', b'0', ..] => Some(Self::File),
            b"120000" => Some(Self::Link),
            b"160000" => Some(Self::Submodule),
            _ => None,
        }
    }
}

/// A path and its contents.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// From the repository's top, with `/` between folders.
    pub path: BString,
    /// What it is.
    pub mode: Mode,
    /// Its blob.
    pub id: ObjectId,
}

/// What the next commit would hold.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Index {
    /// The staged files, in order of path.
    pub entries: Vec<Entry>,
    /// The paths with an unresolved conflict, which are not among `entries`.
    pub unmerged: Vec<BString>,
}

impl Repository {
    /// Every file of a commit, in order of path.
    pub fn tree(&self, commit: ObjectId) -> Result<Vec<Entry>, GitError> {
        let arguments = ["ls-tree", "-r", "-z", "--full-tree", &commit.to_string()];
        let listing = self.location.run(&arguments, b"")?;
        let entries = records(&listing).map(|record| {
            let ([mode, _, id], path) = record?;
            entry(mode, id, path)
        });
        entries.collect()
    }

    /// Every file of the index.
    pub fn index(&self) -> Result<Index, GitError> {
        let arguments =
            ["--no-literal-pathspecs", "ls-files", "--stage", "-z", "--full-name", ":/"];
        let listing = self.location.run(&arguments, b"")?;
        let mut index = Index::default();
        for record in records(&listing) {
            match record? {
                ([mode, id, b"0"], path) => index.entries.push(entry(mode, id, path)?),
                (_, path) => index.unmerged.push(path.into()),
            }
        }
        index.unmerged.dedup();
        Ok(index)
    }
}

/// Three fields, and a path.
type Record<'a> = ([&'a [u8]; 3], &'a [u8]);

fn records(listing: &[u8]) -> impl Iterator<Item = Result<Record<'_>, GitError>> {
    listing.split_str("\0").filter(|record| !record.is_empty()).map(|record| {
        let (fields, path) = record.split_once_str("\t").ok_or(GitError::Garbled)?;
        let fields: Vec<_> = fields.split_str(" ").collect();
        Ok((fields.try_into().map_err(|_| GitError::Garbled)?, path))
    })
}

fn entry(mode: &[u8], id: &[u8], path: &[u8]) -> Result<Entry, GitError> {
    let mode = Mode::parse(mode).ok_or(GitError::Garbled)?;
    Ok(Entry { path: path.into(), mode, id: parse_id(id)? })
}
