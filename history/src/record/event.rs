//! What one commit did, in a form that is small enough to keep.

use crate::code::{Change, Role, Version};
use crate::date::Time;
use crate::fixes::{Evidence, Message, PassedOver, Verdict, change_key};
use crate::git::{Commit, GitError, ObjectId};
use crate::timeline::History;
use bstr::ByteSlice;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

/// What a commit was for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Purpose {
    /// Its message names a vulnerability or a memory-safety fault.
    SecurityFix,
    /// Its message and its change look like those of a security fix.
    LikelySecurityFix,
    /// Anything else.
    Other,
}

/// A function's path and name.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct Address {
    pub path: Vec<u8>,
    pub name: String,
}

impl From<&Version> for Address {
    fn from(version: &Version) -> Self {
        Self { path: version.path.to_vec(), name: version.name.clone() }
    }
}

/// It depends on nothing but its commit, so it is worked out once.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Event {
    pub commit: ObjectId,
    pub time: Time,
    pub purpose: Purpose,
    /// For a security fix, what it shares with its backports.
    pub change_key: Option<u128>,
    /// Files that moved, from and to.
    pub moved_files: Vec<(Vec<u8>, Vec<u8>)>,
    /// Functions that moved or were renamed, from and to.
    pub moved: Vec<(Address, Address)>,
    pub edited: Vec<Address>,
}

impl Event {
    /// `None` if the clone lacks the commit's files.
    pub(super) fn of(history: &History<'_>, commit: &Commit) -> Result<Option<Self>, GitError> {
        let changes = history.product_changes(commit, false)?;
        if changes == Err(PassedOver::Unreadable) {
            return Ok(None);
        }
        let message = Message::read(&commit.message);
        let mut event = Self {
            commit: commit.id,
            time: commit.time,
            purpose: Purpose::Other,
            change_key: None,
            moved_files: Vec::new(),
            moved: Vec::new(),
            edited: Vec::new(),
        };
        event.note_files(commit);
        changes.iter().flatten().for_each(|change| event.note(change));
        if let Verdict::Fix(evidence, edits) = Verdict::new(message, false, changes) {
            event.change_key = Some(change_key(&edits));
            event.purpose = match evidence {
                Evidence::Advisory | Evidence::Message => Purpose::SecurityFix,
                Evidence::Change => Purpose::LikelySecurityFix,
            };
        }
        Ok(Some(event))
    }

    /// A sweeping commit's code is not read, so a file has moved if one with its contents or its
    /// name went away.
    fn note_files(&mut self, commit: &Commit) {
        let files =
            || commit.files.iter().flatten().filter(|file| Role::of(&file.path) != Role::Test);
        let name = |path: &[u8]| path.rsplit_str("/").next().unwrap_or_default().to_vec();
        let deleted = || files().filter(|file| file.after.is_none());
        let by_blob: FxHashMap<_, _> = deleted().map(|file| (file.before.first(), file)).collect();
        let by_name: FxHashMap<_, _> = deleted().map(|file| (name(&file.path), file)).collect();
        for new in files().filter(|file| file.before.is_empty()) {
            if let Some(old) =
                by_blob.get(&new.after.as_ref()).or_else(|| by_name.get(&name(&new.path)))
            {
                self.moved_files.push((old.path.to_vec(), new.path.to_vec()));
            }
        }
    }

    fn note(&mut self, change: &Change) {
        let (Change::Moved(edit) | Change::Edited(edit)) = change else { return };
        let from = Address::from(&edit.before);
        let to = Address::from(&edit.after);
        if matches!(change, Change::Edited(_)) {
            self.edited.push(to.clone());
        }
        if from != to {
            self.moved.push((from, to));
        }
    }
}
