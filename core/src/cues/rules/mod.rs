//! The rules, one to a file. Help, SARIF and the docs draw their words from here.

mod allocation_overflow;
mod buffer_overrun;
mod command;
mod division_by_zero;
mod double_free;
mod empty_string;
mod format;
mod gets;
mod invalid_free;
mod late_bound_check;
mod missing_argument;
mod narrowed_size;
mod null_dereference;
mod partial_null_check;
mod pointer_size;
mod returned_local;
mod rule;
mod signed_length;
mod unbounded_copy;
mod unbounded_loop;
mod unchecked_allocation;
mod unchecked_index;
mod unchecked_length;
mod use_after_free;

use super::flow::event::Event;
pub(super) use rule::Finding;
use rule::Rule;
pub use rule::{Level, Role};

macro_rules! kinds {
    ($($(#[$doc:meta])* $kind:ident => $module:ident,)*) => {
        /// The rules.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum CueKind {
            $($(#[$doc])* $kind,)*
        }

        impl CueKind {
            /// Every rule.
            pub const ALL: &[Self] = &[$(Self::$kind,)*];

            /// Its number in the Common Weakness Enumeration. Rules may share one.
            // Not through `rule`, so that a device links none of the prose.
            pub fn cwe(self) -> u16 {
                match self {
                    $(Self::$kind => $module::RULE.cwe,)*
                }
            }

            /// How sure its cues are.
            pub fn level(self) -> Level {
                match self {
                    $(Self::$kind => $module::RULE.level,)*
                }
            }

            /// What the first rule to object to an event finds.
            pub(super) fn check(event: &Event<'_>) -> Option<(Self, Finding)> {
                None$(.or_else(|| $module::check(event).map(|finding| (Self::$kind, finding))))*
            }

            fn rule(self) -> &'static Rule {
                match self {
                    $(Self::$kind => &$module::RULE,)*
                }
            }
        }
    };
}

kinds! {
    /// Access outside a buffer.
    BufferOverrun => buffer_overrun,
    /// Copy of a string that may not fit.
    UnboundedCopy => unbounded_copy,
    /// Length that may exceed its buffer.
    UncheckedLength => unchecked_length,
    /// Index that may lie outside its array.
    UncheckedIndex => unchecked_index,
    /// Loop that fills a buffer with no limit.
    UnboundedLoop => unbounded_loop,
    /// Signed length that is checked only from above.
    SignedLength => signed_length,
    /// Last character of a string that may be empty.
    EmptyString => empty_string,
    /// Read before the test of its position.
    LateBoundCheck => late_bound_check,
    /// Size of a pointer used for what it points to.
    PointerSize => pointer_size,
    /// Allocation size that may wrap.
    AllocationOverflow => allocation_overflow,
    /// Allocation size that has been narrowed.
    NarrowedSize => narrowed_size,
    /// Use after free.
    UseAfterFree => use_after_free,
    /// Double free.
    DoubleFree => double_free,
    /// Release of memory that is not on the heap.
    InvalidFree => invalid_free,
    /// Address of a local is returned.
    ReturnedLocal => returned_local,
    /// Use of a null pointer.
    NullDereference => null_dereference,
    /// Pointer that is tested for null, but also used untested.
    PartialNullCheck => partial_null_check,
    /// Result of an allocator is used untested.
    UncheckedAllocation => unchecked_allocation,
    /// Division by a number that may be zero.
    DivisionByZero => division_by_zero,
    /// Shell command that is not a constant.
    Command => command,
    /// Format that is not a constant.
    Format => format,
    /// Format with more conversions than arguments.
    MissingArgument => missing_argument,
    /// `gets` cannot limit its input.
    Gets => gets,
}

impl CueKind {
    /// Its name in reports and settings, such as `double-free`.
    pub fn id(self) -> &'static str {
        self.rule().id
    }

    /// The rule of this name.
    pub fn from_id(id: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|kind| kind.id() == id)
    }

    /// What is wrong, in a few words.
    pub fn describe(self) -> &'static str {
        self.rule().summary
    }

    /// When the rule fires and why that matters, in whole sentences.
    pub fn reason(self) -> &'static str {
        self.rule().reason
    }

    /// What to do about it, in whole sentences.
    pub fn remedy(self) -> &'static str {
        self.rule().remedy
    }

    /// A function that has this cue, and the same function put right.
    pub fn example(self) -> (&'static str, &'static str) {
        (self.rule().flawed, self.rule().fixed)
    }
}
