//! Measures a model on labelled rows, always beside ranking by length.

mod bootstrap;
pub(crate) mod calibrate;
pub mod length;
mod lines;
pub(crate) mod metrics;
#[cfg(test)]
mod tests;
mod triage;

pub(crate) use bootstrap::Bootstrap;
pub use bootstrap::Interval;
pub use calibrate::Calibration;
pub use lines::LineAccuracy;
pub use metrics::{Metrics, Prediction};
pub(crate) use triage::within_bands;
pub use triage::{Pairs, Triage};

use crate::data::{Example, Field, Row, folds};
use calibrate::best_threshold;
use rayon::prelude::*;
use serde::Serialize;
use vulngate_core::{IndexedModel, Score};
use vulngate_host::float::to_real;

/// Resamples behind each interval.
const RESAMPLES: usize = 1000;

/// Scores functions through the integer core, on all threads.
pub fn score_all(model: &IndexedModel<'_>, examples: &[Example<'_>]) -> Vec<Score> {
    let scorer = || Box::new(model.scorer());
    examples.par_iter().map_init(scorer, |scorer, example| scorer.score(example.code)).collect()
}

/// A model's predictions.
pub fn predict(model: &IndexedModel<'_>, examples: &[Example<'_>]) -> Vec<Prediction> {
    let predict = |(score, example): (Score, &Example<'_>)| {
        Prediction::from_logit(to_real(score.logit.0), score.flagged, example.vulnerable)
    };
    score_all(model, examples).into_iter().zip(examples).map(predict).collect()
}

/// Turns any model's scores on test rows into predictions, with the calibration and the threshold
/// that its scores on validation rows give.
pub fn calibrated(
    (validation, known): (&[Example<'_>], &[f64]),
    (test, scores): (&[Example<'_>], &[f64]),
) -> Vec<Prediction> {
    let truth = crate::data::labels(validation);
    let (calibration, threshold) = (Calibration::fit(known, &truth), best_threshold(known, &truth));
    let predict = |(&score, example): (&f64, &Example<'_>)| {
        Prediction::from_logit(calibration.apply(score), score >= threshold, example.vulnerable)
    };
    scores.iter().zip(test).map(predict).collect()
}

/// One ranking's figures.
#[derive(Clone, Debug, Serialize)]
pub struct Figures {
    /// On the rows as they are.
    #[serde(flatten)]
    pub metrics: Metrics,
    /// How far they might move on other rows of the same kind.
    pub interval: Interval,
    /// What the ranking is worth in use.
    #[serde(flatten)]
    pub triage: Triage,
}

/// A model beside length alone.
#[derive(Clone, Debug, Serialize)]
pub struct Evaluation {
    /// The number of rows.
    pub rows: usize,
    /// The number of vulnerable rows.
    pub vulnerable: usize,
    /// The number of commits, pairs or rows that the intervals resample.
    pub resampled_units: usize,
    /// The model's figures.
    pub model: Figures,
    /// Those of ranking by length, with the calibration and threshold that the model recorded.
    pub length: Figures,
    /// The paired interval of the model's figures less those of length.
    pub model_minus_length: Interval,
}

impl Evaluation {
    /// Scores and measures.
    pub fn of(model: &IndexedModel<'_>, rows: &[&Row]) -> Self {
        let examples: Vec<_> = rows.iter().map(|row| row.example()).collect();
        let groups = rows.iter().enumerate().map(|(at, row)| {
            [Field::Commit, Field::Pair].into_iter().find_map(|field| row.get(field)).ok_or(at)
        });
        let bootstrap = Bootstrap::new(&folds::group_by(groups), RESAMPLES, 0);
        let all: Vec<_> = (0..rows.len()).collect();
        let measure = |predictions: Vec<Prediction>| {
            let resamples = bootstrap.resample(&[(&all, &predictions)]);
            let (metrics, triage) = (Metrics::of(&predictions), Triage::of(rows, &predictions));
            (Figures { metrics, interval: Interval::of(&resamples), triage }, resamples)
        };
        let baseline = model.model().contents().provenance().length_baseline;
        let (model, model_resamples) = measure(predict(model, &examples));
        let (length, length_resamples) = measure(length::predict(baseline, &examples));
        Self {
            rows: rows.len(),
            vulnerable: rows.iter().filter(|row| row.vulnerable).count(),
            resampled_units: bootstrap.units(),
            model,
            length,
            model_minus_length: Interval::of_difference(&model_resamples, &length_resamples),
        }
    }
}
