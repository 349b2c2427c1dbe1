//! What the analyser reports.

use super::rules::{CueKind, Level, Role};
use core::fmt;

/// A line that is wrong, or lacks a check. It displays as what is wrong, with any sizes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cue {
    /// Its line, from 1.
    pub line: u32,
    /// The offset in the file of the token that it is about.
    pub offset: u32,
    /// The rule that found it.
    pub kind: CueKind,
    pub(crate) notes: [Option<Note>; 2],
    /// How many bytes of a buffer are reached, and how many it has.
    pub(crate) sizes: Option<(u32, u32)>,
}

impl Cue {
    /// A cue with no notes.
    pub const fn new(kind: CueKind, line: u32, offset: u32) -> Self {
        Self { line, offset, kind, notes: [None; 2], sizes: None }
    }

    /// Its rule's level.
    pub fn level(&self) -> Level {
        self.kind.level()
    }

    /// The other lines involved.
    pub fn notes(&self) -> impl Iterator<Item = Note> {
        self.notes.into_iter().flatten()
    }
}

/// Fills memory that holds no cue yet.
impl Default for Cue {
    fn default() -> Self {
        Self::new(CueKind::BufferOverrun, 0, 0)
    }
}

impl fmt::Display for Cue {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.kind.describe())?;
        match self.sizes {
            Some((reached, room)) => write!(out, " (needs {reached} bytes and has {room})"),
            None => Ok(()),
        }
    }
}

/// Another line that a cue involves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Note {
    /// The line, from 1.
    pub line: u32,
    /// What happens there.
    pub role: Role,
}
