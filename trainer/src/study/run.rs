//! Carries out one run of a plan.

use super::plan::{Plan, Run, examples};
use super::variants::ablations;
use super::{ModelName, Predicted, Verdicts};
use crate::data::{Example, Row, labels};
use crate::evaluation::{Calibration, Prediction, calibrated, flag, length, predict, score_all};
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
    pub predictions: Vec<Predicted>,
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
        let recipe = Recipe { seed: run.seed, ..self.recipe.clone() };
        let quiet = progress.muted();
        let mut partition = plan.partition(rows, run)?;
        let sampled = partition.sample_safe_rows(self.safe_rows, run.seed);
        let prepared = match preprocessed {
            Some(features) => Prepared::leaking(&partition, features),
            None => Prepared::fit(&partition, &recipe, &quiet)?,
        };
        let test = examples(rows, &run.test);
        let fitted = prepared.train(&recipe, &quiet)?;
        let model = IndexedModel::new(Model::from_bytes(&fitted.bytes)?);
        let scores = score_all(&model, &test);
        let baseline = model.model().contents().provenance().length_baseline;
        let full = scores.iter().zip(&test).map(|(score, example)| {
            Prediction::from_logit(to_real(score.logit.0), score.flagged, example.vulnerable)
        });
        let full: Vec<_> = full.collect();
        let uncalibrated = uncalibrated(&full, fitted.calibration);
        let mut predictions = vec![
            Predicted::alike(ModelName::Full, full),
            uncalibrated,
            Predicted::alike(ModelName::Length, length::predict(baseline, &test)),
        ];
        progress.advance(1);
        if compare {
            predictions.push(majority(&partition, &test));
            predictions.push(logistic(&prepared, &partition, &test, &recipe));
            let variants = ablations(&recipe).into_par_iter().map(|(name, recipe)| {
                let bytes = prepared.train(&recipe, &quiet)?.bytes;
                let model = IndexedModel::new(Model::from_bytes(&bytes)?);
                progress.advance(1);
                Ok(Predicted::alike(ModelName::Variant(name), predict(&model, &test)))
            });
            predictions.extend(variants.collect::<Result<Vec<_>, FitError>>()?);
        }
        Ok(Outcome { fitted, features: prepared.features, scores, predictions, sampled })
    }

    /// What length alone predicts in a run that trains nothing.
    pub(super) fn length_alone(
        &self,
        rows: &[Row],
        plan: &Plan,
        run: &Run,
    ) -> Result<Predicted, FitError> {
        let baseline = length::fit(plan.partition(rows, run)?.validation(), self.recipe.threshold);
        let predictions = length::predict(baseline, &examples(rows, &run.test));
        Ok(Predicted::alike(ModelName::Length, predictions))
    }

    /// How many networks a run trains.
    pub(super) fn networks(&self, compare: bool) -> usize {
        1 + if compare { ablations(&self.recipe).len() } else { 0 }
    }
}

fn uncalibrated(full: &[Prediction], Calibration { slope, offset }: Calibration) -> Predicted {
    let undo = |one: &Prediction| {
        let logit = (one.score - offset) / slope;
        Prediction::from_logit(logit, logit >= 0.0, one.vulnerable)
    };
    let rows = full.iter().map(undo).collect();
    Predicted { model: ModelName::Uncalibrated, verdicts: Verdicts::AtHalf, rows }
}

fn majority(partition: &Partition<'_>, test: &[Example<'_>]) -> Predicted {
    let known = partition.validation();
    let vulnerable = known.iter().filter(|example| example.vulnerable).count();
    let logit = libm::log(vulnerable as f64 / (known.len() - vulnerable) as f64);
    let rows = test.iter().map(|row| Prediction::from_logit(logit, logit > 0.0, row.vulnerable));
    Predicted::alike(ModelName::Majority, rows.collect())
}

/// Logistic regression on both TF-IDF vectors, calibrated as the networks are.
fn logistic(
    prepared: &Prepared<'_>,
    partition: &Partition<'_>,
    test: &[Example<'_>],
    recipe: &Recipe,
) -> Predicted {
    let join = |Input([words, characters, _]): &Input| -> Sparse {
        words
            .iter()
            .copied()
            .chain(characters.iter().map(|&(at, value)| (at + TERMS as u16, value)))
            .collect()
    };
    let rows: Vec<_> = prepared.inputs.iter().map(join).collect();
    let model = Logistic::fit(&rows, &labels(partition.training()), recipe.seed);
    let logits = |examples: &[Example<'_>]| -> Vec<f64> {
        prepared
            .features
            .transform(examples)
            .iter()
            .map(|input| model.logit(&join(input)).into())
            .collect()
    };
    let known_logits = logits(partition.validation());
    let known = (partition.validation(), &*known_logits);
    let mut rows = calibrated(known, (test, &logits(test)));
    flag(&mut rows, recipe.threshold, &calibrated(known, known));
    Predicted::alike(ModelName::Logistic, rows)
}
