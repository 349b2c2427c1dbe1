//! The order in which to read a tree's functions: a weighted sum of the model's score, the
//! function's surroundings and, on request, its history. It never uses cues or missing fixes.

mod calls;
mod census;
mod measures;
mod past;
mod profile;
mod records;
mod signal;
mod surroundings;
mod traits;
mod weights;

pub use profile::Profile;
pub use signal::Signal;
pub(crate) use traits::Traits;
pub use weights::Weights;

use crate::file::{File, FunctionId};
use census::slashed;
use measures::Measures;
use rayon::prelude::*;
use records::Records;
use vulngate_history::{Date, GitError};
use vulngate_host::Progress;

/// The last day that the built-in model and weights know anything of.
pub const LEARNT_UNTIL: Date = Date::constant(2022, 12, 31);

/// How functions are ranked.
#[derive(Clone, Default)]
pub struct Ranking {
    /// Whether to use the git history of the scanned tree.
    pub history: bool,
    /// Whether to rank by risk per line.
    pub per_line: bool,
}

/// The priority of each function of a tree.
#[derive(Default)]
pub(crate) struct Priorities {
    ranking: Ranking,
    measures: Measures,
    /// File by file.
    values: Vec<f32>,
    /// Sentences on how far they can be trusted.
    pub notes: Vec<String>,
}

impl Priorities {
    pub(crate) fn new(
        files: &[(&File, &Traits)],
        ranking: &Ranking,
        progress: &Progress,
    ) -> Result<Self, GitError> {
        let mut records = Records::default();
        if ranking.history {
            records =
                Records::read(&files.iter().map(|&(file, _)| file).collect::<Vec<_>>(), progress)?;
        }
        let recorded: Vec<_> = records.records.iter().map(|(top, it)| (top, it.files())).collect();
        let pasts = files.iter().zip(&records.of_file).map(|((file, _), &record)| {
            let (top, pasts) = &recorded[record?];
            pasts.get(&*slashed(file.place.real.strip_prefix(top).ok()?))
        });
        let measures = Measures::new(files, &pasts.collect::<Vec<_>>());
        let values = files.par_iter().enumerate().flat_map_iter(|(at, &(file, _))| {
            let ids = (0..file.functions.len() as u32)
                .map(move |index| FunctionId { file: at as u32, index });
            ids.map(|id| measures.priority(id, file, ranking))
        });
        Ok(Self {
            ranking: ranking.clone(),
            values: values.collect(),
            measures,
            notes: records.notes,
        })
    }

    /// Higher is read first.
    pub(crate) fn of(&self, id: FunctionId) -> f32 {
        self.values[self.measures.place(id)]
    }

    /// Why, in a few words each.
    pub(crate) fn reasons(&self, id: FunctionId, file: &File) -> Vec<String> {
        self.measures.reasons(id, file, &self.ranking)
    }
}
