//! The results of one plan.

use super::plan::groups;
use super::{Measured, ModelName, Plan, Predicted};
use crate::data::Row;
use crate::evaluation::{Bootstrap, Metrics};
use serde::Serialize;

const RESAMPLES: usize = 500;

/// The leading model in one run.
#[derive(Clone, Debug, Serialize)]
pub struct RunFigures {
    /// The run's seed.
    pub seed: u64,
    /// Its fold.
    pub fold: String,
    /// The safe test rows.
    pub safe: usize,
    /// The vulnerable ones.
    pub vulnerable: usize,
    /// The figures on them.
    #[serde(flatten)]
    pub metrics: Metrics,
    /// The figures of length alone on them.
    pub length: Metrics,
}

/// The results of one plan.
#[derive(Serialize)]
pub struct Protocol {
    /// The plan's name.
    pub name: String,
    /// The leading model first.
    pub models: Vec<Measured>,
    /// Run by run.
    pub runs: Vec<RunFigures>,
    /// The number of groups or rows that the intervals resample.
    pub resampled_units: usize,
    /// Whether safe training rows were sampled.
    pub sampled_safe_rows: bool,
    /// The plan.
    #[serde(skip)]
    pub plan: Plan,
}

impl Protocol {
    /// Measures what each run of a plan predicted. Every run has the same models in the same order.
    pub(super) fn new(rows: &[Row], plan: Plan, runs: Vec<Vec<Predicted>>) -> Self {
        let bootstrap = Bootstrap::new(&groups(rows.iter(), plan.grouping), RESAMPLES, 0);
        let mut runs: Vec<_> = runs.into_iter().map(Vec::into_iter).collect();
        let by_model = std::iter::from_fn(|| runs.iter_mut().map(Iterator::next).collect());
        let mut protocol = Self {
            name: plan.name.clone(),
            models: by_model.map(|runs| Measured::of(runs, &plan, &bootstrap)).collect(),
            runs: Vec::new(),
            resampled_units: bootstrap.units(),
            sampled_safe_rows: false,
            plan,
        };
        let full = protocol.model(&ModelName::Full).cloned();
        let length = protocol.model(&ModelName::Length).cloned();
        for model in &mut protocol.models {
            model.minus_full = full.as_ref().map(|full| model.minus(full).interval);
            model.minus_length = length.as_ref().map(|length| model.minus(length).interval);
        }
        protocol.runs = (0..protocol.plan.runs.len()).map(|run| protocol.figures(run)).collect();
        protocol
    }

    fn figures(&self, at: usize) -> RunFigures {
        let run = &self.plan.runs[at];
        let predictions = &self.leading().runs[at];
        let vulnerable = predictions.iter().filter(|one| one.vulnerable).count();
        let length = self.model(&ModelName::Length).map(|length| Metrics::of(&length.runs[at]));
        RunFigures {
            seed: run.seed,
            fold: run.fold.clone(),
            safe: predictions.len() - vulnerable,
            vulnerable,
            metrics: Metrics::of(predictions),
            length: length.unwrap_or_default(),
        }
    }

    /// One model's figures.
    pub fn model(&self, name: &ModelName) -> Option<&Measured> {
        self.models.iter().find(|model| model.name == *name)
    }

    /// The full model, or where none was trained the first outside one.
    pub fn leading(&self) -> &Measured {
        &self.models[0]
    }

    /// The leading model's macro F1 in each fold of a seed.
    pub(crate) fn macro_f1_by_fold(&self, seed: u64) -> Vec<f64> {
        self.runs.iter().filter(|run| run.seed == seed).map(|run| run.metrics.macro_f1).collect()
    }
}
