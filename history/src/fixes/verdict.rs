//! Whether one commit is a security fix.

use super::signs::{self, MOST_FOR_A_CHANGE, Message, THRESHOLD};
use crate::code::{Change, Edit, Role};
use crate::git::{Commit, FileChange, GitError};
use crate::timeline::History;

/// A commit that edits more functions than this is sweeping. An advisory's word allows more.
const MOST_FUNCTIONS: usize = 8;
const MOST_FUNCTIONS_WITH_AN_ADVISORY: usize = 24;

/// Why a commit is taken for a security fix, the surest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Evidence {
    /// An advisory names it.
    Advisory,
    /// Its message names a vulnerability, a memory-safety fault, a sanitizer or a fuzzer's report.
    Message,
    /// Its message suggests a fault, and its change looks like a fix.
    Change,
}

/// Why a commit that an advisory or its own message puts forward is not taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum PassedOver {
    /// Its changes belong to the commits that it merges.
    Merge,
    /// It undoes another commit.
    Revert,
    /// A later commit undoes it.
    Reverted,
    /// It changes only tests, fuzzers or examples.
    Tests,
    /// It changes too many functions to say which were flawed.
    Sweeping,
    /// It edits no C or C++ function, or only comments and layout.
    NoFunction,
    /// Another commit makes the same change.
    Backport,
    /// The clone lacks its files, or they are not text.
    Unreadable,
}

impl PassedOver {
    /// A few words that follow a number of commits.
    pub fn describe(self) -> &'static str {
        match self {
            Self::Merge => "merging others",
            Self::Revert => "reverting another",
            Self::Reverted => "reverted later",
            Self::Tests => "changing only tests or examples",
            Self::Sweeping => "too sweeping",
            Self::NoFunction => "editing no function",
            Self::Backport => "repeating another",
            Self::Unreadable => "with missing or binary files",
        }
    }
}

pub(crate) enum Verdict {
    Ordinary,
    PassedOver(PassedOver),
    Fix(Evidence, Vec<Edit>),
}

impl History<'_> {
    /// Reads the commit's code only if its message leaves the question open.
    pub(crate) fn judge(&self, commit: &Commit) -> Result<Verdict, GitError> {
        let is_named = !self.advisories(commit.id).is_empty();
        let message = Message::read(&commit.message);
        if !is_named && message.points + MOST_FOR_A_CHANGE < THRESHOLD {
            return Ok(Verdict::Ordinary);
        }
        let most = if is_named { MOST_FUNCTIONS_WITH_AN_ADVISORY } else { MOST_FUNCTIONS };
        let edits = match self.edits(commit, most)? {
            Ok(edits) => edits,
            Err(why) if is_named || message.points >= THRESHOLD => {
                return Ok(Verdict::PassedOver(why));
            }
            Err(_) => return Ok(Verdict::Ordinary),
        };
        let lines: Vec<_> = edits.iter().map(Edit::lines).collect();
        Ok(if is_named {
            Verdict::Fix(Evidence::Advisory, edits)
        } else if message.points + signs::change_points(&lines) < THRESHOLD {
            Verdict::Ordinary
        } else if message.names_a_fault {
            Verdict::Fix(Evidence::Message, edits)
        } else {
            Verdict::Fix(Evidence::Change, edits)
        })
    }

    /// The functions that a commit edits outside tests, if there are from one to `most`.
    pub(crate) fn edits(
        &self,
        commit: &Commit,
        most: usize,
    ) -> Result<Result<Vec<Edit>, PassedOver>, GitError> {
        let files = match files_to_read(commit, most) {
            Ok(files) => files,
            Err(why) => return Ok(Err(why)),
        };
        let Some(changes) = self.changes(files)? else { return Ok(Err(PassedOver::Unreadable)) };
        let changed = changes.len();
        let edits = changes.into_iter().filter_map(|change| match change {
            Change::Edited(edit) => Some(edit),
            _ => None,
        });
        let edits: Vec<_> = edits.collect();
        Ok(match edits.len() {
            0 => Err(PassedOver::NoFunction),
            edited if edited > most || changed > 2 * most => Err(PassedOver::Sweeping),
            _ => Ok(edits),
        })
    }
}

fn files_to_read(commit: &Commit, most: usize) -> Result<Vec<&FileChange>, PassedOver> {
    let all = commit.files.as_ref().ok_or(PassedOver::Unreadable)?;
    let files: Vec<_> = all.iter().filter(|file| Role::of(&file.path) != Role::Test).collect();
    if commit.parents.len() > 1 {
        Err(PassedOver::Merge)
    } else if is_revert(commit) {
        Err(PassedOver::Revert)
    } else if all.is_empty() || commit.parents.is_empty() {
        Err(PassedOver::NoFunction)
    } else if files.is_empty() {
        Err(PassedOver::Tests)
    } else if files.len() > most + most / 2 {
        Err(PassedOver::Sweeping)
    } else {
        Ok(files)
    }
}

/// By its subject, after any prefix such as `http:`. To revert a revert is to fix again.
fn is_revert(commit: &Commit) -> bool {
    let subject = commit.subject().to_lowercase();
    let opens = |text: &str| text.trim_start().starts_with("revert");
    let prefixed = subject.split_once([':', ']']).is_some_and(|(_, rest)| opens(rest));
    (opens(&subject) || prefixed) && !subject.starts_with("revert \"revert")
}
