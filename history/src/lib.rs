//! A git repository as changes to C and C++ functions, and which of them are security fixes.
//!
//! ```no_run
//! use vulngate_history::{History, Repository, Scope};
//! use vulngate_host::Progress;
//!
//! let repository = Repository::open("curl".as_ref())?;
//! let history = History::read(&repository, Scope::default(), &Progress::hidden())?;
//! for fix in history.fixes(&Progress::hidden())?.fixes {
//!     println!("{:.12} fixes {}", fix.commit, fix.functions[0].before.name);
//! }
//! # Ok::<(), vulngate_history::GitError>(())
//! ```
#![deny(unsafe_code, missing_docs)]

mod advisories;
mod code;
mod date;
mod fixes;
mod git;
mod mine;
mod record;
mod snapshot;
mod timeline;

pub use advisories::{Advisory, AdvisoryError};
pub use code::{Change, Edit, Function, Line, LineChanges, Outline, Role, Version};
pub use date::{Date, Time};
pub use fixes::{Evidence, Findings, Fix, PassedOver};
pub use git::{Commit, Entry, FileChange, GitError, Index, Mode, ObjectId, Repository};
pub use mine::{Miner, Row, Tally};
pub use record::{FilePast, Purpose, RECENT_YEARS, Record, Touch};
pub use snapshot::{Snapshot, SnapshotFile};
pub use timeline::{Ancestry, History, PastVersion, Scope};
