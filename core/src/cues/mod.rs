//! Cues: lines that are wrong or unchecked, found by following values through one function.
//!
//! `syntax` parses the function, `flow` follows it, and `rules` judge what it does. Cues are
//! never the model's input, so they are free to change.

#[cfg(feature = "std")]
mod analyser;
mod analysis;
mod base;
mod cue;
mod flow;
mod memory;
mod rules;
mod syntax;

#[cfg(feature = "std")]
pub use analyser::Analyser;
pub use analysis::{Code, Cues, TooLarge};
pub use base::behaviour::{Argument, Behaviour, Effect, Ending, NO_ARGUMENT};
pub use base::facts::{Declaration, Facts, Known, Usage};
pub use base::library::library_function;
pub use cue::{Cue, Note};
pub use flow::summary::Summary;
pub(crate) use memory::Memory;
pub use memory::{Allot, MAX_CUES, Workspace};
pub use rules::{CueKind, Level, Role};
