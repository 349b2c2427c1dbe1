//! Reports: one self-contained HTML page, JSON, and the rows, folds and predictions as CSV.

mod audit;
mod clean;
pub(crate) mod diagnostics;
pub(crate) mod experiments;
mod folder;
pub(crate) mod page;
pub(crate) mod plot;
pub(crate) mod profile;
mod summary;
pub(crate) mod tables;

pub use audit::{AuditFolders, AuditReport};
pub use folder::{Folder, ReportFile};
pub(crate) use folder::{hex, sha256};
