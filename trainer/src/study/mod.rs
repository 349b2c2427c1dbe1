//! Experiments on any data set: protocols side by side, baselines and ablations on identical
//! folds, outside models, diagnostics and claims.

pub mod claims;
mod curve;
pub mod diagnostics;
mod exported;
mod measured;
mod model;
mod outside;
pub(crate) mod plan;
mod protocol;
mod run;
mod variants;

pub use curve::Point;
pub use measured::{Estimate, Measured, Ranged};
pub(crate) use measured::{deviation, mean};
pub use model::{ModelName, Predicted, Verdicts};
pub use outside::Outside;
pub use plan::{Plan, Run};
pub use protocol::{Protocol, RunFigures};
pub use run::{Method, Outcome};

use crate::data::Row;
use crate::fit::FitError;
use crate::fit::features::Features;
use diagnostics::Diagnostics;
use rayon::prelude::*;
use serde::Serialize;
use std::sync::Arc;
use vulngate_host::Progress;

/// Which of vulngate's own models are trained. Length alone is always measured.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Models {
    /// None.
    None,
    /// The full model.
    Full,
    /// The full model, the baselines and the ablations.
    #[default]
    All,
}

/// What a study does.
pub struct Design {
    /// The plan that every model is tested on.
    pub main: Plan,
    /// Plans that only the full model is tested on.
    pub others: Vec<Plan>,
    /// How runs are fitted.
    pub method: Method,
    /// What is trained.
    pub models: Models,
    /// Predictions for the main plan.
    pub outside: Vec<Outside>,
}

/// A whole set of experiments.
#[derive(Serialize)]
pub struct Study {
    /// The main protocol, and then the others.
    pub protocols: Vec<Protocol>,
    /// Probes of the full model, if it was trained.
    pub diagnostics: Option<Diagnostics>,
    /// The outside models whose predictions do not say which folds they were made on.
    pub folds_taken_on_trust: Vec<String>,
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

impl StudyError {
    fn in_fold(plan: &Plan, fold: &str) -> impl FnOnce(FitError) -> Self {
        |cause| Self { plan: plan.name.clone(), fold: fold.into(), cause }
    }
}

impl Study {
    /// Runs every plan.
    pub fn run(rows: &[Row], design: Design, progress: &Progress) -> Result<Self, StudyError> {
        let Design { main, others, method, models, outside } = design;
        let unchecked = outside.iter().filter(|model| !model.names_folds);
        let folds_taken_on_trust = unchecked.map(|model| model.name.clone()).collect();
        let of_outside = |run| {
            let each =
                outside.iter().map(|model| model.predict(&main, run, method.recipe.threshold));
            each.flatten().collect::<Vec<_>>()
        };
        if models == Models::None {
            let runs = main.runs.par_iter().map(|run| {
                let length = method.length_alone(rows, &main, run);
                let mut predicted = of_outside(run);
                predicted.push(length.map_err(StudyError::in_fold(&main, &run.fold))?);
                Ok(predicted)
            });
            let runs = runs.collect::<Vec<_>>().into_iter().collect::<Result<_, _>>()?;
            let protocols = vec![Protocol::new(rows, main, runs)];
            return Ok(Self { protocols, diagnostics: None, folds_taken_on_trust });
        }

        let compare = models == Models::All;
        let other_runs: usize = others.iter().map(|plan| plan.runs.len()).sum();
        progress
            .stage("training networks", main.runs.len() * method.networks(compare) + other_runs);
        let mut outcomes = train(rows, &main, &method, compare, progress)?;
        for (run, outcome) in main.runs.iter().zip(&mut outcomes) {
            outcome.predictions.extend(of_outside(run));
        }
        let main = summarise(rows, main, &mut outcomes);
        let diagnostics = Diagnostics::of(rows, &main, &outcomes)
            .map_err(StudyError::in_fold(&main.plan, "any"))?;
        let mut protocols = vec![main];
        for plan in others {
            let mut outcomes = train(rows, &plan, &method, false, progress)?;
            protocols.push(summarise(rows, plan, &mut outcomes));
        }
        Ok(Self { protocols, diagnostics: Some(diagnostics), folds_taken_on_trust })
    }

    /// The protocol that every model was tested under.
    pub fn main(&self) -> &Protocol {
        &self.protocols[0]
    }

    /// The protocol whose plan has this name.
    pub fn protocol(&self, name: &str) -> Option<&Protocol> {
        self.protocols.iter().find(|protocol| protocol.name == name)
    }
}

fn train(
    rows: &[Row],
    plan: &Plan,
    method: &Method,
    compare: bool,
    progress: &Progress,
) -> Result<Vec<Outcome>, StudyError> {
    let mut preprocessed = None;
    if plan.preprocesses_first {
        let all: Vec<_> = rows.iter().map(Row::example).collect();
        let (features, _) = Features::fit(&all, &method.recipe, &progress.muted())
            .map_err(StudyError::in_fold(plan, "all"))?;
        preprocessed = Some(Arc::new(features));
    }
    let outcomes = plan.runs.par_iter().map(|run| {
        method
            .run(rows, (plan, run), preprocessed.clone(), compare, progress)
            .map_err(StudyError::in_fold(plan, &run.fold))
    });
    // The first failure is reported, whichever thread met one first.
    outcomes.collect::<Vec<_>>().into_iter().collect()
}

/// Moves the predictions out of the outcomes.
fn summarise(rows: &[Row], plan: Plan, outcomes: &mut [Outcome]) -> Protocol {
    let runs =
        outcomes.iter_mut().map(|outcome| std::mem::take(&mut outcome.predictions)).collect();
    let sampled_safe_rows = outcomes.iter().any(|outcome| outcome.sampled);
    Protocol { sampled_safe_rows, ..Protocol::new(rows, plan, runs) }
}
