//! Carries out one run of a plan.

use super::plan::{Plan, Run, groups};
use super::variants::{FULL, LENGTH, UNCALIBRATED, ablations};
use crate::calibrate::{Calibration, best_threshold, length, to_real};
use crate::data::Row;
use crate::evaluation::{Metrics, Prediction, predict};
use crate::features::{Features, Input, Sparse};
use crate::fingerprint::fingerprints;
use crate::fit::labels;
use crate::logistic::Logistic;
use crate::{
    Example, FitError, Fitted, Partition, Prepared, Progress, Recipe, folds, random, score_all,
};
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

pub(super) fn examples<'a>(rows: &'a [Row], chosen: &[usize]) -> Vec<Example<'a>> {
    chosen.iter().map(|&row| rows[row].example()).collect()
}

/// Reads nothing of the test rows.
fn partition<'a>(rows: &'a [Row], plan: &Plan, run: &Run) -> Result<Partition<'a>, FitError> {
    let (training, validation) = (examples(rows, &run.training), examples(rows, &run.validation));
    if !validation.is_empty() || plan.grouping.is_none() {
        return Partition::new(
            &training,
            (!validation.is_empty()).then_some(&validation),
            run.seed,
        );
    }
    // A copy goes where its original does.
    let by_field = groups(run.training.iter().map(|&row| &rows[row]), plan.grouping);
    let joined: Vec<_> =
        folds::group_by(fingerprints(&training)).into_iter().map(|first| by_field[first]).collect();
    Partition::hold_out(&training, &joined, run.seed)
        .or_else(|_| Partition::new(&training, None, run.seed))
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
        let mut partition = partition(rows, plan, run)?;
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
    calibrated(&logits, &partition.validation, test)
}

/// Length alone, in whichever direction the validation rows favour.
fn by_length(validation: &[Example<'_>], test: &[Example<'_>]) -> Vec<Prediction> {
    let signed = |sign: f64| {
        move |examples: &[Example<'_>]| {
            examples.iter().map(|example| sign * libm::log1p(length(example.code).into())).collect()
        }
    };
    let longer_is_worse =
        Metrics::of(&calibrated(&signed(1.0), validation, validation)).roc_auc >= 0.5;
    calibrated(&signed(if longer_is_worse { 1.0 } else { -1.0 }), validation, test)
}

/// A baseline's predictions, with the calibration and threshold that the validation rows give.
fn calibrated(
    scores: &dyn Fn(&[Example<'_>]) -> Vec<f64>,
    validation: &[Example<'_>],
    test: &[Example<'_>],
) -> Vec<Prediction> {
    let (known, truth) = (scores(validation), labels(validation));
    let (calibration, threshold) =
        (Calibration::fit(&known, &truth), best_threshold(&known, &truth));
    let predict = |(score, example): (f64, &Example<'_>)| {
        Prediction::from_logit(calibration.apply(score), score >= threshold, example.vulnerable)
    };
    scores(test).into_iter().zip(test).map(predict).collect()
}
