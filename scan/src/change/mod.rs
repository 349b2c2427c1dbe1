//! A change to a tree, from git or from a patch, and what is new in it.

mod diff;
mod git;
mod novelty;
mod patch;
mod versions;

pub use diff::PatchError;
pub use git::RevisionError;
pub(crate) use novelty::keep_new;
pub use versions::Change;
