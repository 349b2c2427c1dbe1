//! What the rules are told.

use super::value::{Form, Text, Value};
use crate::cues::syntax::tree::Tree;

/// Something that a function does. Doubted hazards and bounds are gone from its values.
pub(crate) enum Event<'v> {
    /// Memory is read or written through the pointer.
    Dereference(&'v Value),
    /// The pointer goes where it will be read, if it is not null.
    Handover(&'v Value),
    /// A pointer that the function itself names is compared with null.
    NullTest(&'v Value),
    /// `length` bytes, or units, are reached from a pointer with a buffer.
    Access {
        pointer: &'v Value,
        length: &'v Value,
        is_element: bool,
    },
    /// An element of a string is taken.
    Subscript {
        base: &'v Value,
        index: &'v Value,
    },
    /// One element is written.
    Store {
        pointer: &'v Value,
        value: &'v Value,
    },
    /// A string is copied whole.
    Copy(&'v TextCopy<'v>),
    /// A number is used as the length of a copy or a read.
    Length(&'v Value),
    /// A number is used as the size of an allocation.
    Allocation(&'v Value),
    Release(&'v Value),
    /// A function whose result is a pointer returns this.
    Return(&'v Value),
    /// An integer is divided by this.
    Division(&'v Value),
    /// The text goes to a shell.
    Command(&'v Value),
    /// A format that is not a literal is used.
    Format {
        format: &'v Value,
        has_arguments: bool,
    },
    /// A literal format has more conversions than the call has arguments.
    MissingArgument,
    /// The size of a pointer is given as the size of what it points to.
    PointerSize,
    /// In `a && b`, `a` reads at a position that `b` then compares with its limit.
    LateTest,
    Gets,
}

pub(crate) struct TextCopy<'v> {
    pub to: &'v Value,
    pub text: Text,
    /// The text's length, as a symbol.
    pub length: Form,
    /// The least that the destination holds besides, its final zero not counted.
    pub besides: u32,
    /// The text comes from an array, whose size may have been chosen to fit.
    pub is_from_array: bool,
}

pub(crate) trait Observer {
    /// True if the event made a cue.
    fn see(&mut self, event: &Event<'_>, at: u32, tree: &Tree<'_>) -> bool;
}
