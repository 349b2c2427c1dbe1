//! What the splitter finds.

use core::ops::Range;

/// A function's name and place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Definition<'a> {
    /// The enclosing namespaces and classes, each followed by `::`.
    pub scope: &'a [u8],
    /// What qualifies the name where it is defined, ending in `::`.
    pub qualifier: &'a [u8],
    /// The last identifier, such as `size`, `~Shelf` or `operator==`; or a macro's name.
    pub name: &'a [u8],
    /// The offsets of the first argument, if the head is a macro such as `TEST(a, b)`.
    pub macro_argument: Option<Range<usize>>,
    /// The line of the name, from 1.
    pub line: u32,
    /// The line of the first specifier.
    pub start_line: u32,
    /// The line of the last brace.
    pub end_line: u32,
    /// The offsets from the first specifier to just past the last brace.
    pub bytes: Range<usize>,
    /// False if it was cut short, or found while recovering from one that was; or if the model
    /// reads raw text, and the first token is spliced or over 48 bytes long. A stream cannot
    /// rewind, so its score then covers slightly other text than `bytes`.
    pub intact: bool,
}

/// A sign that some of a file's code may have been misread.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Damage {
    /// What was wrong.
    pub kind: DamageKind,
    /// Where.
    pub line: u32,
}

/// The ways in which a file can be unbalanced.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DamageKind {
    /// A brace or parenthesis is never closed.
    Unclosed,
    /// A closing brace matches nothing.
    Unopened,
    /// A comment or a raw string is never closed.
    UnclosedComment,
    /// A statement stands outside any function that was recognised.
    StrayCode,
    /// An `#else` arm was passed over because its first arm is unbalanced, and it holds a block.
    SkippedArm,
}
