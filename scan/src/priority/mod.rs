//! The order in which to read a tree's functions.

use crate::file::{File, FunctionId};
use vulngate_core::Function;
use vulngate_history::GitError;
use vulngate_host::Progress;

/// How functions are ranked.
#[derive(Clone, Default)]
pub struct Ranking {
    /// Whether to use the git history of the scanned tree.
    pub history: bool,
    /// Whether to rank by risk per line.
    pub per_line: bool,
}

/// What is noted of one file's functions, as it is split.
#[derive(Default)]
pub(crate) struct Traits {}

impl Traits {
    /// Takes the file's next function.
    pub(crate) fn function(&mut self, _: &Function<'_>) {}
}

/// The priority of each function of a tree.
#[derive(Default)]
pub(crate) struct Priorities {
    by_file: Vec<Vec<f32>>,
    /// Sentences on how far they can be trusted.
    pub notes: Vec<String>,
}

impl Priorities {
    pub(crate) fn new(
        files: &[(&File, &Traits)],
        _: &Ranking,
        _: &Progress,
    ) -> Result<Self, GitError> {
        let logits = |file: &File| {
            file.functions.iter().map(|function| function.score.logit.0 as f32 / 65536.0).collect()
        };
        Ok(Self { by_file: files.iter().map(|(file, _)| logits(file)).collect(), notes: vec![] })
    }

    /// Higher is read first.
    pub(crate) fn of(&self, id: FunctionId) -> f32 {
        self.by_file[id.file as usize][id.index as usize]
    }

    /// Why, in a few words each.
    pub(crate) fn reasons(&self, id: FunctionId, file: &File) -> Vec<String> {
        let lines = file.functions[id.index as usize].lines();
        vec![vulngate_host::text::counted(lines as usize, "line")]
    }
}
