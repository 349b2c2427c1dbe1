//! Experiments on any data set: protocols side by side, baselines and ablations on identical
//! folds, outside models, diagnostics and claims.

pub mod claims;
pub mod diagnostics;
mod exported;
mod outside;
pub(crate) mod plan;
mod run;
mod variants;

pub(crate) use exported::{TRAIN, VALID};
pub use outside::Outside;
pub use plan::{Plan, Run};
pub use run::{Method, Outcome};
pub(crate) use variants::{FULL, LENGTH, UNCALIBRATED};

use crate::data::Row;
use crate::evaluation::{Bootstrap, Interval, Metrics, Prediction};
use crate::fit::FitError;
use crate::fit::features::Features;
use diagnostics::Diagnostics;
use rayon::prelude::*;
use serde::Serialize;
use std::sync::Arc;
use vulngate_host::Progress;

const RESAMPLES: usize = 500;

/// A model's figures: the mean over runs.
#[derive(Clone, Debug, Serialize)]
pub struct Measured {
    /// What was measured.
    pub name: String,
    /// Its figures.
    #[serde(flatten)]
    pub metrics: Metrics,
    /// Their 95% intervals.
    pub interval: Interval,
    /// The paired interval of its figures less the full model's.
    pub minus_full: Interval,
}

/// The full model in one run.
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
    /// The full model first.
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
    /// What each of its runs produced.
    #[serde(skip)]
    pub outcomes: Vec<Outcome>,
}

impl Protocol {
    /// One model's figures.
    pub fn model(&self, name: &str) -> Option<&Measured> {
        self.models.iter().find(|model| model.name == name)
    }

    /// The full model's figures.
    pub fn full(&self) -> &Measured {
        &self.models[0]
    }

    /// All runs' predictions of the model at this place in `models`.
    pub(crate) fn pooled(&self, model: usize) -> Vec<Prediction> {
        self.outcomes.iter().flat_map(|outcome| &outcome.predictions[model].1).copied().collect()
    }
}

/// A whole set of experiments.
#[derive(Serialize)]
pub struct Study {
    /// The main protocol, which has the baselines and ablations, and then the others.
    pub protocols: Vec<Protocol>,
    /// The full model under the main protocol: seed by seed, and then in the final fold.
    pub parts: Vec<Measured>,
    /// Probes of the full model.
    pub diagnostics: Diagnostics,
}

/// Why a study could not be run.
#[derive(Debug, thiserror::Error)]
#[error("{plan}, fold {fold}: {cause}")]
pub struct StudyError {
    /// The plan's name.
    pub plan: String,
    /// The fold that failed.
    pub fold: String,
    /// Why.
    pub cause: FitError,
}

impl Study {
    /// Runs every plan. The first is the main one; `outside` must be predictions for it, and
    /// without `compare` it has no ablations.
    pub fn run(
        rows: &[Row],
        plans: Vec<Plan>,
        method: &Method,
        outside: &[Outside],
        compare: bool,
        progress: &Progress,
    ) -> Result<Self, StudyError> {
        let networks = plans
            .iter()
            .enumerate()
            .map(|(at, plan)| plan.runs.len() * method.networks(compare && at == 0));
        progress.stage("training networks", networks.sum());
        let mut protocols = Vec::new();
        for plan in plans {
            let is_main = protocols.is_empty();
            let mut outcomes = run_plan(rows, &plan, method, compare && is_main, progress)?;
            for model in outside.iter().filter(|_| is_main) {
                let runs = outcomes.iter_mut().zip(&model.runs);
                runs.for_each(|(outcome, predictions)| {
                    outcome.predictions.push((model.name.clone(), predictions.clone()))
                });
            }
            protocols.push(summarise(rows, plan, outcomes));
        }
        let main = &protocols[0];
        let (bootstrap, last) = (bootstrap(rows, &main.plan), main.runs.len() - 1);
        let seeds = main.plan.seeds().into_iter().map(|seed| {
            (
                format!("seed {seed}"),
                (0..=last).filter(|&run| main.runs[run].seed == seed).collect(),
            )
        });
        let parts =
            seeds.chain([("final fold".into(), vec![last])]).map(|(name, runs): (_, Vec<_>)| {
                let runs = runs.iter().map(|&run| {
                    (&*main.plan.runs[run].test, &*main.outcomes[run].predictions[0].1)
                });
                measure(name, &runs.collect::<Vec<_>>(), &bootstrap, None).0
            });
        let parts = parts.collect();
        let failure = |cause| StudyError {
            plan: main.name.clone(),
            fold: main.runs[last].fold.clone(),
            cause,
        };
        Ok(Self { parts, diagnostics: Diagnostics::of(rows, main).map_err(failure)?, protocols })
    }

    /// The protocol with the baselines and ablations.
    pub fn main(&self) -> &Protocol {
        &self.protocols[0]
    }
}

fn run_plan(
    rows: &[Row],
    plan: &Plan,
    method: &Method,
    compare: bool,
    progress: &Progress,
) -> Result<Vec<Outcome>, StudyError> {
    let failure =
        |fold: &str, cause| StudyError { plan: plan.name.clone(), fold: fold.into(), cause };
    let preprocess = || {
        let all: Vec<_> = rows.iter().map(Row::example).collect();
        Features::fit(&all, &method.recipe, &Progress::hidden())
            .map(|(features, _)| Arc::new(features))
    };
    let preprocessed = plan
        .preprocesses_first
        .then(preprocess)
        .transpose()
        .map_err(|cause| failure("all", cause))?;
    let outcomes = plan.runs.par_iter().map(|run| {
        method
            .run(rows, (plan, run), preprocessed.clone(), compare, progress)
            .map_err(|cause| failure(&run.fold, cause))
    });
    outcomes.collect::<Vec<_>>().into_iter().collect()
}

fn bootstrap(rows: &[Row], plan: &Plan) -> Bootstrap {
    Bootstrap::new(&plan::groups(rows.iter(), plan.grouping), RESAMPLES, 0)
}

/// The figures of some runs, and their figures on each resample.
fn measure(
    name: String,
    runs: &[(&[usize], &[Prediction])],
    bootstrap: &Bootstrap,
    full: Option<&[Metrics]>,
) -> (Measured, Vec<Metrics>) {
    let metrics = Metrics::mean(
        &runs.iter().map(|(_, predictions)| Metrics::of(predictions)).collect::<Vec<_>>(),
    );
    let resamples = bootstrap.resample(runs);
    let minus_full = Interval::of_difference(&resamples, full.unwrap_or(&resamples));
    (Measured { name, metrics, interval: Interval::of(&resamples), minus_full }, resamples)
}

fn summarise(rows: &[Row], plan: Plan, outcomes: Vec<Outcome>) -> Protocol {
    let (bootstrap, mut models, mut full) = (bootstrap(rows, &plan), Vec::new(), None);
    for (at, (name, _)) in outcomes[0].predictions.iter().enumerate() {
        let runs = plan
            .runs
            .iter()
            .zip(&outcomes)
            .map(|(run, outcome)| (&*run.test, &*outcome.predictions[at].1));
        let (measured, resamples) =
            measure(name.clone(), &runs.collect::<Vec<_>>(), &bootstrap, full.as_deref());
        models.push(measured);
        full.get_or_insert(resamples);
    }
    let runs = plan.runs.iter().zip(&outcomes).map(|(run, outcome)| {
        let vulnerable = run.test.iter().filter(|&&row| rows[row].vulnerable).count();
        let figures = |name| {
            outcome
                .predictions
                .iter()
                .find(|(of, _)| of == name)
                .map(|(_, predictions)| Metrics::of(predictions))
        };
        let [metrics, length] = [FULL, LENGTH].map(|name| figures(name).unwrap_or_default());
        RunFigures {
            seed: run.seed,
            fold: run.fold.clone(),
            safe: run.test.len() - vulnerable,
            vulnerable,
            metrics,
            length,
        }
    });
    Protocol {
        name: plan.name.clone(),
        models,
        runs: runs.collect(),
        resampled_units: bootstrap.units(),
        sampled_safe_rows: outcomes.iter().any(|outcome| outcome.sampled),
        plan,
        outcomes,
    }
}
