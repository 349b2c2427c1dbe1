//! Code that a scan could not judge.

use super::finding::Status;
use crate::file::FunctionId;
use crate::tree::Skipped;
use vulngate_core::Damage;

/// Why code went unjudged.
#[derive(Clone, Debug)]
pub enum Cause {
    /// A file was not read.
    Skipped(Skipped),
    /// A file is unbalanced, so some of its code may be outside any function that was found.
    Damaged {
        /// Which file.
        file: u32,
        /// How and where.
        damage: Damage,
    },
    /// A function is past the analyser's limits.
    TooLarge(FunctionId),
}

/// A place that was not fully scanned.
#[derive(Clone, Debug)]
pub struct Gap {
    /// Why not.
    pub cause: Cause,
    /// Whether it is accepted.
    pub status: Status,
}

impl From<Cause> for Gap {
    fn from(cause: Cause) -> Self {
        Self { cause, status: Status::Active }
    }
}
