//! Carries out one run of a plan.

use super::plan::{Plan, Run, examples};
use super::variants::{FULL, LENGTH, UNCALIBRATED, ablations};
use crate::calibrate::{length, to_real};
use crate::data::Row;
use crate::evaluation::{Metrics, Prediction, calibrated, predict};
use crate::features::{Features, Input, Sparse};
use crate::fit::labels;
use crate::logistic::Logistic;
use crate::{Example, FitError, Fitted, Partition, Prepared, Progress, Recipe, random, score_all};
use rayon::prelude::*;
use std::sync::Arc;
use vulngate_core::{IndexedModel, Model, Score, TERMS};

/// How runs are fitted.
#[derive(Clone)]
pub struct Method {
    /// The full model's recipe. Each run gives it its own seed.
    pub recipe: Recipe,
    /// The most safe rows that a run is fitted on. Calibration and tests always see them all.
    pub safe_rows: usize,
}

/// What one run produced.
pub struct Outcome {
    /// The full model.
    pub fitted: Fitted,
    pub(crate) features: Arc<Features>,
    /// Its scores on the test rows.
    pub scores: Vec<Score>,
    /// Each model's predictions on them.
    pub predictions: Vec<(String, Vec<Prediction>)>,
    /// Whether safe training rows were sampled.
    pub sampled: bool,
}

impl Method {
    /// Fits and tests the full model; with `compare`, the baselines and ablations too.
    /// `preprocessed` is for plans that preprocess first.
    pub fn run(
        &self,
        rows: &[Row],
        (plan, run): (&Plan, &Run),
        preprocessed: Option<Arc<Features>>,
        compare: bool,
        progress: &Progress,
    ) -> Result<Outcome, FitError> {
        let (recipe, quiet) =
            (Recipe { seed: run.seed, ..self.recipe.clone() }, Progress::hidden());
        let mut partition = plan.partition(rows, run)?;
        let sampled = sample_safe_rows(&mut partition.training, self.safe_rows, run.seed);
        let prepared = match preprocessed {
            Some(features) => Prepared::leaking(&partition, features),
            None => Prepared::fit(&partition, &recipe, &quiet)?,
        };
        let (test, fitted) = (examples(rows, &run.test), prepared.train(&recipe, &quiet)?);
        let model = IndexedModel::new(Model::from_bytes(&fitted.bytes)?);
        let (scores, contents) = (score_all(&model, &test), model.model().contents());
        let each = |predict: &dyn Fn(&Score, bool) -> Prediction| -> Vec<_> {
            scores
                .iter()
                .zip(&test)
                .map(|(score, example)| predict(score, example.vulnerable))
                .collect()
        };
        let uncalibrated = |score: &Score, label| {
            let logit =
                (to_real(score.logit.0) - fitted.calibration.offset) / fitted.calibration.slope;
            Prediction::from_logit(logit, logit >= 0.0, label)
        };
        let mut predictions = vec![
            (
                FULL,
                each(&|score, label| {
                    Prediction::from_logit(to_real(score.logit.0), score.flagged, label)
                }),
            ),
            (UNCALIBRATED, each(&uncalibrated)),
            (LENGTH, by_length(&partition.validation, &test)),
        ];
        progress.advance(1);
        if compare {
            let known = contents.provenance().validation;
            let logit =
                libm::log(f64::from(known.vulnerable) / f64::from(known.total - known.vulnerable));
            predictions.push((
                "majority",
                each(&|_, label| Prediction::from_logit(logit, logit > 0.0, label)),
            ));
            predictions
                .push(("logistic regression", logistic(&prepared, &partition, &test, run.seed)));
            let others = ablations(&recipe).into_par_iter().map(|(name, recipe)| {
                let bytes = prepared.train(&recipe, &quiet)?.bytes;
                progress.advance(1);
                Ok((name, predict(&IndexedModel::new(Model::from_bytes(&bytes)?), &test)))
            });
            predictions.extend(others.collect::<Result<Vec<_>, FitError>>()?);
        }
        let predictions =
            predictions.into_iter().map(|(name, predictions)| (name.into(), predictions)).collect();
        Ok(Outcome { fitted, features: prepared.features, scores, predictions, sampled })
    }

    /// How many networks a run trains.
    pub(super) fn networks(&self, compare: bool) -> usize {
        1 + if compare { ablations(&self.recipe).len() } else { 0 }
    }
}

/// Keeps every vulnerable row, and at least as many safe ones. True if any were left out.
fn sample_safe_rows(training: &mut Vec<Example<'_>>, limit: usize, seed: u64) -> bool {
    let (vulnerable, safe): (Vec<_>, Vec<_>) =
        (0..training.len()).partition(|&row| training[row].vulnerable);
    let mut kept =
        random::sample(safe, limit.max(vulnerable.len()), &mut random::seeded(seed, "safe rows"));
    kept.extend(vulnerable);
    kept.sort_unstable();
    let is_fewer = kept.len() < training.len();
    *training = kept.into_iter().map(|row| training[row]).collect();
    is_fewer
}

/// Logistic regression on both TF-IDF vectors, calibrated as the networks are.
fn logistic(
    prepared: &Prepared<'_>,
    partition: &Partition<'_>,
    test: &[Example<'_>],
    seed: u64,
) -> Vec<Prediction> {
    let join = |Input([words, characters, _]): &Input| -> Sparse {
        words
            .iter()
            .copied()
            .chain(characters.iter().map(|&(at, value)| (at + TERMS as u16, value)))
            .collect()
    };
    let rows: Vec<_> = prepared.inputs.iter().map(join).collect();
    let model = Logistic::fit(&rows, &labels(&partition.training), seed);
    let logits = |examples: &[Example<'_>]| -> Vec<f64> {
        prepared
            .features
            .transform(examples)
            .iter()
            .map(|input| model.logit(&join(input)).into())
            .collect()
    };
    calibrated((&partition.validation, &logits(&partition.validation)), (test, &logits(test)))
}

/// Length alone, in whichever direction the validation rows favour.
fn by_length(validation: &[Example<'_>], test: &[Example<'_>]) -> Vec<Prediction> {
    let predict = |sign: f64, test: &[Example<'_>]| {
        let score = |example: &Example<'_>| sign * libm::log1p(length(example.code).into());
        let scores = |examples: &[Example<'_>]| examples.iter().map(score).collect::<Vec<_>>();
        calibrated((validation, &scores(validation)), (test, &scores(test)))
    };
    let longer_is_worse = Metrics::of(&predict(1.0, validation)).roc_auc >= 0.5;
    predict(if longer_is_worse { 1.0 } else { -1.0 }, test)
}
