//! Carries out one run of a plan.

use super::plan::{Plan, Run, examples};
use super::variants::{FULL, LENGTH, UNCALIBRATED, ablations};
use crate::data::{Example, Row, labels};
use crate::evaluation::{Prediction, calibrated, length, predict, score_all};
use crate::fit::features::Features;
use crate::fit::logistic::Logistic;
use crate::fit::{FitError, Fitted, Partition, Prepared, Recipe};
use rayon::prelude::*;
use std::sync::Arc;
use vulngate_core::{IndexedModel, Model, Score, TERMS};
use vulngate_host::Progress;
use vulngate_host::float::{Input, Sparse, to_real};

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
        let (recipe, quiet) = (Recipe { seed: run.seed, ..self.recipe.clone() }, progress.muted());
        let mut partition = plan.partition(rows, run)?;
        let sampled = partition.sample_safe_rows(self.safe_rows, run.seed);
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
            (LENGTH, length::predict(contents.provenance().length_baseline, &test)),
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
    let model = Logistic::fit(&rows, &labels(partition.training()), seed);
    let logits = |examples: &[Example<'_>]| -> Vec<f64> {
        prepared
            .features
            .transform(examples)
            .iter()
            .map(|input| model.logit(&join(input)).into())
            .collect()
    };
    calibrated((partition.validation(), &logits(partition.validation())), (test, &logits(test)))
}
