//! A git repository as changes to functions.
#![deny(unsafe_code, missing_docs)]

mod git;

pub use git::{Entry, GitError, Index, Mode, ObjectId, Repository};
