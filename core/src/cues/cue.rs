//! What the analyser reports.

use super::CueKind;
use core::fmt;

/// How sure a cue is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Level {
    /// A check is missing.
    Warning,
    /// Some path through the function is wrong.
    Error,
}

impl Level {
    /// `warning` or `error`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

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

impl fmt::Display for Cue {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.kind.describe())?;
        match self.sizes {
            Some((reached, room)) => write!(out, " (reaches {reached} bytes of {room})"),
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

/// What another line has to do with a cue.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Role {
    /// The buffer is declared or allocated there.
    Buffer,
    /// The memory is released there.
    Released,
    /// The pointer is set to null there, or found to be.
    Null,
    /// The value is read or computed there.
    Source,
    /// The value is tested there.
    Checked,
}

impl Role {
    /// A phrase that "at line 12" or "here" can follow.
    pub fn describe(self) -> &'static str {
        match self {
            Self::Buffer => "the buffer is made",
            Self::Released => "it is released",
            Self::Null => "it is null",
            Self::Source => "the value arises",
            Self::Checked => "it is tested",
        }
    }
}
