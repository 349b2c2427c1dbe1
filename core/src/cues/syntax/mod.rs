//! From a function's text to its syntax tree, with types and with names resolved.
//!
//! The parser takes C and the C++ that functions are commonly written in. A statement that it
//! cannot read becomes one that may do anything.

mod arms;
mod declarations;
mod expressions;
pub(super) mod folding;
pub(super) mod format;
mod head;
mod lexing;
mod macros;
mod names;
mod operands;
mod parser;
mod postfix;
mod statements;
pub(super) mod tree;
pub(super) mod types;
pub(super) mod words;

pub(super) use head::Head;
pub(super) use lexing::Source;
pub(super) use parser::Parser;
