//! What a rule says of itself, and of what it finds.

pub(super) struct Rule {
    pub id: &'static str,
    pub cwe: u16,
    pub level: Level,
    pub summary: &'static str,
    pub reason: &'static str,
    pub remedy: &'static str,
    /// A function that has this cue and no other.
    pub flawed: &'static str,
    /// The same function, with none.
    pub fixed: &'static str,
}

/// The details of a cue.
#[derive(Clone, Copy, Default)]
pub(crate) struct Finding {
    /// Offsets in the function. 0 stands for a place outside it.
    pub notes: [Option<(Role, u32)>; 2],
    pub sizes: Option<(u32, u32)>,
}

impl Finding {
    /// A finding with no details, if the condition holds.
    pub(super) fn when(condition: bool) -> Option<Self> {
        condition.then(Self::default)
    }

    /// The same with one note.
    pub(super) fn noted(condition: bool, role: Role, at: u32) -> Option<Self> {
        Self::when(condition).map(|finding| finding.and(role, at))
    }

    pub(super) fn and(self, role: Role, at: u32) -> Self {
        let [first, _] = self.notes;
        let note = Some((role, at));
        Self { notes: if first.is_some() { [first, note] } else { [note, None] }, ..self }
    }
}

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
    /// The pointer is used there.
    Used,
}

impl Role {
    /// A phrase that "at line 12" or "here" can follow.
    pub fn describe(self) -> &'static str {
        match self {
            Self::Buffer => "the buffer is made",
            Self::Released => "it is released",
            Self::Null => "it is null",
            Self::Source => "the value arises",
            Self::Used => "it is used",
        }
    }
}
