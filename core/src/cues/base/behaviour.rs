//! What calling a function does.

/// The position of an argument, from 0.
pub type Argument = u8;

/// Stands for an argument that a function does not have.
pub const NO_ARGUMENT: Argument = u8::MAX;

/// What a call does, as far as the cues care.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Behaviour {
    /// What it does with its arguments, and what it gives.
    pub effect: Effect,
    /// Whether it comes back.
    pub ending: Ending,
}

impl Behaviour {
    /// Has this effect, and returns.
    pub const fn of(effect: Effect) -> Self {
        Self { effect, ending: Ending::Returns }
    }

    /// Ends the program or the thread, or jumps away.
    pub const NEVER_RETURNS: Self = Self { effect: Effect::Unknown, ending: Ending::Never };
}

/// Whether a call comes back.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Ending {
    /// It does.
    Returns,
    /// It may not, so a path on which it comes last proves nothing.
    #[default]
    Unsure,
    /// It does not.
    Never,
}

/// The things that a function can be known to do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "a variant's sentence names its fields")]
pub enum Effect {
    /// Anything that a function can.
    #[default]
    Unknown,
    /// Anything that a macro can: it may also assign to its arguments, or test them.
    Macro,
    /// Gives a block of the heap of `size` times `count` bytes, or null if it `may_fail`.
    Allocates { size: Argument, count: Argument, may_fail: bool },
    /// The same, and releases `block` if it succeeds.
    Reallocates { block: Argument, size: Argument, count: Argument, may_fail: bool },
    /// Gives a block of the stack.
    AllocatesOnStack,
    /// Gives a copy of its first argument's text on the heap, or null if it `may_fail`.
    Duplicates { may_fail: bool },
    /// Gives a new object or handle, or null if it `may_fail`.
    Creates { may_fail: bool },
    /// Releases the argument.
    Releases(Argument),
    /// Releases the argument and sets it to null.
    Clears(Argument),
    /// Gives the length of the argument's text.
    Measures(Argument),
    /// Gives the argument, or a translation of it.
    Passes(Argument),
    /// Reads through each argument whose bit is set, and changes nothing.
    Reads(u8),
    /// Gives a pointer into its first argument, or null.
    Finds,
    /// As `memcmp`.
    Compares,
    /// As `memcpy`.
    CopiesBytes { to: Argument, from: Argument },
    /// As `memset`, with the length in this argument.
    Fills(Argument),
    /// As `strcpy`, `strcat`, `strncpy` or `strncat`.
    CopiesText { appends: bool, limited: bool, wide: bool },
    /// Writes text of at most `size` bytes, with its end, as `strlcpy` does.
    Writes { to: Argument, size: Argument },
    /// Reads at most `size` times `count` bytes from outside.
    Receives { to: Argument, size: Argument, count: Argument },
    /// As `fgets`.
    ReceivesLine,
    /// As `gets`.
    Gets,
    /// As `printf`, into the first argument if `buffered`, with a `va_list` if `listed`.
    Prints { format: Argument, buffered: bool, listed: bool, wide: bool },
    /// As `scanf`.
    Scans { format: Argument, from_text: bool },
    /// Hands its first argument to a shell.
    Runs,
    /// As `execl`.
    Executes,
    /// Gives a number of so many bits that comes from outside.
    Inputs { bits: u8, signed: bool },
    /// Gives the number that its first argument's text spells.
    Parses,
    /// Gives text from outside, or null.
    InputsText,
    /// Always gives this number.
    Constant(i16),
    /// Returns only if its first argument is true.
    Asserts,
    /// Gives the lesser of its last two arguments.
    Least,
    /// Returns a second time, as `setjmp` does.
    ReturnsTwice,
}
