//! Which rows each run trains and is tested on.

use crate::data::folds::{group_by, stratified};
use crate::data::{Example, Field, Row};
use crate::fit::{FitError, Partition};

/// One fit and its test. The numbers are rows.
#[derive(Clone, Debug)]
pub struct Run {
    /// The seed of the folds and of the fit.
    pub seed: u64,
    /// The fold's number or name.
    pub fold: String,
    /// The rows that it may learn from.
    pub training: Vec<usize>,
    /// The rows that calibrate it. If there are none, some training rows are held out.
    pub validation: Vec<usize>,
    /// The rows that it is reported on.
    pub test: Vec<usize>,
}

/// A way of evaluating.
#[derive(Clone, Debug)]
pub struct Plan {
    /// Its name in reports.
    pub name: String,
    /// Its runs.
    pub runs: Vec<Run>,
    /// Rows that share this stay together when rows are held out for calibration or resampled.
    pub grouping: Option<Field>,
    /// Whether preprocessing is fitted on all rows before they are split. That is a leak.
    pub preprocesses_first: bool,
}

impl Plan {
    /// One run per fold and seed. `assign` gives each row's fold for a seed, or leaves it out.
    pub(crate) fn from_folds(
        name: &str,
        seeds: &[u64],
        mut assign: impl FnMut(u64) -> Vec<Option<usize>>,
    ) -> Self {
        let mut runs = Vec::new();
        for &seed in seeds {
            let folds = assign(seed);
            for fold in folds.iter().flatten().copied().collect::<std::collections::BTreeSet<_>>() {
                let used = (0..folds.len()).filter(|&row| folds[row].is_some());
                let (test, training) = used.partition(|&row| folds[row] == Some(fold));
                runs.push(Run {
                    seed,
                    fold: fold.to_string(),
                    training,
                    validation: Vec::new(),
                    test,
                });
            }
        }
        Self { name: name.into(), runs, grouping: None, preprocesses_first: false }
    }

    /// Stratified folds of single rows.
    pub fn by_rows(name: &str, rows: &[Row], folds: usize, seeds: &[u64]) -> Self {
        let labels: Vec<_> = rows.iter().map(|row| row.vulnerable).collect();
        let alone: Vec<_> = (0..rows.len()).collect();
        Self::from_folds(name, seeds, |seed| {
            stratified(&labels, &alone, folds, seed).into_iter().map(Some).collect()
        })
    }

    /// Holds out each value of a field in turn.
    pub(crate) fn leave_one_out(name: &str, rows: &[Row], field: Field, seed: u64) -> Self {
        let groups = groups(rows.iter(), Some(field));
        let mut plan =
            Self::from_folds(name, &[seed], |_| groups.iter().copied().map(Some).collect());
        plan.runs
            .iter_mut()
            .for_each(|run| run.fold = rows[run.test[0]].get(field).unwrap_or_default().into());
        plan.runs.sort_by(|a, b| a.fold.cmp(&b.fold));
        plan
    }

    /// The rows that a run is fitted and calibrated on. It reads nothing of the test rows.
    pub fn partition<'a>(&self, rows: &'a [Row], run: &Run) -> Result<Partition<'a>, FitError> {
        let training = examples(rows, &run.training);
        let validation = examples(rows, &run.validation);
        if !validation.is_empty() || self.grouping.is_none() {
            return Partition::new(
                &training,
                (!validation.is_empty()).then_some(&validation),
                run.seed,
            );
        }
        let by_field = groups(run.training.iter().map(|&row| &rows[row]), self.grouping);
        Partition::by_groups(&training, &by_field, run.seed)
            .or_else(|_| Partition::new(&training, None, run.seed))
    }

    /// The seeds, in order.
    pub fn seeds(&self) -> Vec<u64> {
        self.runs.chunk_by(|a, b| a.seed == b.seed).map(|runs| runs[0].seed).collect()
    }
}

/// Group numbers by a field. A row without it is a group of its own.
pub(crate) fn groups<'a>(rows: impl Iterator<Item = &'a Row>, field: Option<Field>) -> Vec<usize> {
    group_by(rows.enumerate().map(|(at, row)| field.and_then(|field| row.get(field)).ok_or(at)))
}

pub(super) fn examples<'a>(rows: &'a [Row], chosen: &[usize]) -> Vec<Example<'a>> {
    chosen.iter().map(|&row| rows[row].example()).collect()
}
