//! Every signal of every function of a tree, and the priorities and reasons that they give.

use super::census::Census;
use super::past::{self, Story};
use super::signal::Signal;
use super::traits::Traits;
use super::weights::Weights;
use super::{Ranking, surroundings};
use crate::file::{File, FunctionId};
use rayon::prelude::*;
use vulngate_history::{FilePast, RECENT_YEARS};
use vulngate_host::text::counted;

/// Flaws in tests and examples seldom reach users. Fixes there are not learnt from, so this is a
/// choice: a test is read when its odds would be twenty times those of the product's code.
const TEST_PENALTY: f32 = 3.0;
/// What it costs to turn to another function, in lines.
const LINES_TO_BEGIN: u32 = 2;
/// A signal that adds less than this to the log-odds is no reason.
const LEAST_REASON: f32 = 0.15;
const MOST_REASONS: usize = 3;

#[derive(Default)]
pub(super) struct Measures {
    /// In the order of [`Signal::ALL`], as far as they are known. Each has a mean of zero.
    columns: Vec<Vec<f32>>,
    /// Where each file's functions start in a column.
    starts: Vec<usize>,
    is_test: Vec<bool>,
    /// Empty without a history.
    stories: Vec<Story>,
}

impl Measures {
    /// `pasts` has an entry for each file, or none.
    pub(super) fn new(files: &[(&File, &Traits)], pasts: &[Option<&FilePast<'_>>]) -> Self {
        let census = Census::new(files);
        let mut columns = surroundings::signals(&census);
        let mut stories = Vec::new();
        if pasts.iter().any(Option::is_some) {
            let files: Vec<_> =
                files.iter().zip(pasts).map(|(&(file, _), &past)| (file, past)).collect();
            let more;
            (more, stories) = past::signals(&census, &files);
            columns.extend(more);
        }
        columns.sort_by_key(|&(signal, _)| signal);
        Self {
            columns: columns.into_par_iter().map(|(_, values)| census.centred(values)).collect(),
            starts: census.files.iter().map(|members| members.start).collect(),
            is_test: census.members.iter().map(|member| member.is_test).collect(),
            stories,
        }
    }

    /// A function's place among all of the tree's.
    pub(super) fn place(&self, id: FunctionId) -> usize {
        self.starts[id.file as usize] + id.index as usize
    }

    /// A function's signals. Those of a history that is not known are zero.
    pub(super) fn values(&self, id: FunctionId) -> impl Iterator<Item = f32> {
        let at = self.place(id);
        (0..Signal::ALL.len())
            .map(move |signal| self.columns.get(signal).map_or(0.0, |all| all[at]))
    }

    fn weights(&self, ranking: &Ranking) -> &'static [f32] {
        Weights::builtin().of(ranking.history && !self.stories.is_empty())
    }

    /// The log-odds of a later security fix, over those of the tree's average function.
    pub(super) fn priority(&self, id: FunctionId, file: &File, ranking: &Ranking) -> f32 {
        let terms =
            self.values(id).zip(self.weights(ranking)).map(|(value, weight)| value * weight);
        let mut priority: f32 = terms.sum();
        if self.is_test[self.place(id)] {
            priority -= TEST_PENALTY;
        }
        if ranking.per_line {
            priority -=
                libm::logf((file.functions[id.index as usize].lines() + LINES_TO_BEGIN) as f32);
        }
        priority
    }

    /// Its security fixes, the signals that raise it most, and its length.
    pub(super) fn reasons(&self, id: FunctionId, file: &File, ranking: &Ranking) -> Vec<String> {
        let story = self.stories.get(self.place(id)).copied().unwrap_or_default();
        let terms = Signal::ALL.iter().zip(self.values(id)).zip(self.weights(ranking));
        let mut raising: Vec<_> = terms
            .filter(|&((_, value), weight)| value > 0.0 && value * weight >= LEAST_REASON)
            .map(|((&signal, value), weight)| (value * weight, signal))
            .collect();
        raising.sort_by(|a, b| b.0.total_cmp(&a.0));

        let mut reasons = Vec::new();
        if story.fixes > 0 {
            reasons.push(format!(
                "fixed for security {} since {}",
                times(story.fixes),
                story.since
            ));
        }
        for (_, signal) in raising {
            let reason = match signal {
                Signal::Edits if story.edits > story.fixes => {
                    Some(format!("changed {} in {RECENT_YEARS} years", times(story.edits)))
                }
                _ => signal.reason().map(String::from),
            };
            reasons
                .extend(reason.filter(|it| reasons.len() < MOST_REASONS && !reasons.contains(it)));
        }
        if self.is_test[self.place(id)] {
            reasons.push("lowered as a test or example".into());
        }
        reasons.push(counted(file.functions[id.index as usize].lines() as usize, "line"));
        reasons
    }
}

fn times(count: u16) -> String {
    match count {
        1 => "once".into(),
        2 => "twice".into(),
        _ => format!("{count} times"),
    }
}
