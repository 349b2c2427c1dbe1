//! Reads a repository through git's plumbing commands. Nothing is written, nothing is fetched, and
//! no program that the repository configures is run.

mod blobs;
mod command;
mod id;
mod log;
mod repository;
mod tree;

pub use command::GitError;
pub use id::ObjectId;
pub use log::{Commit, FileChange};
pub use repository::Repository;
pub use tree::{Entry, Index, Mode};
