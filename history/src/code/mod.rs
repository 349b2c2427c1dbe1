//! Source files as functions, and how the functions of two revisions differ. Comments and layout
//! are no difference.

mod change;
mod lines;
mod outline;
mod role;

pub(crate) use change::Comparison;
pub use change::{Change, Edit};
pub use lines::{Line, LineChanges};
pub use outline::{Function, Outline, Version};
pub use role::Role;
