//! Two versions of a tree.

use crate::tree::{Source, Tree};
use std::collections::HashMap;
use std::ops::Range;
use std::path::PathBuf;

/// By real path, the files that were changed or added. A patch also gives the offsets that it
/// touches: the functions there are reported whole.
pub(crate) type Changed = HashMap<PathBuf, Vec<Range<usize>>>;

/// A tree, and what it was before a change.
#[derive(Default)]
pub struct Change {
    /// All of the later version, as its cues draw on every file. It lists only the skipped files
    /// that have changed.
    pub(crate) tree: Tree,
    /// The earlier text of the files that were changed or removed.
    pub(crate) before: Vec<Source>,
    pub(crate) changed: Changed,
    /// Sentences on what was left out.
    pub(crate) notes: Vec<String>,
}
