//! A model's figures over the runs of a plan, and how sure they are.

use super::curve::{Point, precision_recall};
use super::{ModelName, Plan, Predicted, Verdicts};
use crate::evaluation::{Bootstrap, Interval, Metrics, Prediction};
use serde::Serialize;

/// Student's t for 95%, by degrees of freedom from 1.
const STUDENT: [f64; 10] = [12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262, 2.228];

/// Figures with their 95% intervals.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Estimate {
    /// The figures.
    #[serde(flatten)]
    pub metrics: Metrics,
    /// Their intervals.
    pub interval: Interval,
}

/// One figure and its interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Ranged {
    /// The figure.
    pub value: f64,
    /// The lower end.
    pub low: f64,
    /// The upper end.
    pub high: f64,
}

impl Estimate {
    /// One of the figures.
    pub fn of(&self, figure: impl Fn(&Metrics) -> f64) -> Ranged {
        let Interval { low, high } = &self.interval;
        Ranged { value: figure(&self.metrics), low: figure(low), high: figure(high) }
    }

    /// The mean of some folds, and where one more fold would fall 95% of the time. With a single
    /// fold, that is unknown.
    pub(super) fn one_more(folds: &[Metrics]) -> Self {
        let end = |side: f64| {
            Metrics::combine(folds, |mut values| {
                values.retain(|value| !value.is_nan());
                let count = values.len() as f64;
                let tabled = STUDENT.get(values.len().saturating_sub(2)).copied();
                let student = tabled.unwrap_or(1.96 + 2.6 / (count - 1.0));
                mean(&values) + side * student * deviation(&values) * (1.0 + 1.0 / count).sqrt()
            })
        };
        Self {
            metrics: Metrics::mean(folds),
            interval: Interval { low: end(-1.0), high: end(1.0) },
        }
    }
}

pub(crate) fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// The sample standard deviation.
pub(crate) fn deviation(values: &[f64]) -> f64 {
    let mean = mean(values);
    let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
    (squares / (values.len() as f64 - 1.0)).sqrt()
}

/// A model's figures: the mean over runs.
#[derive(Clone, Debug, Serialize)]
pub struct Measured {
    /// The model.
    pub name: ModelName,
    /// Its figures.
    #[serde(flatten)]
    pub estimate: Estimate,
    /// Where its verdicts come from.
    pub verdicts: Verdicts,
    /// The paired interval of its figures less the full model's, if that was trained.
    pub minus_full: Option<Interval>,
    /// The same less those of length alone.
    pub minus_length: Option<Interval>,
    /// Its precision at each recall.
    pub precision_recall: Vec<Point>,
    /// Its predictions, run by run.
    #[serde(skip)]
    pub runs: Vec<Vec<Prediction>>,
    #[serde(skip)]
    resamples: Vec<Metrics>,
}

impl Measured {
    /// Measures one model's answers in every run of a plan.
    pub(super) fn of(runs: Vec<Predicted>, plan: &Plan, bootstrap: &Bootstrap) -> Self {
        let name = runs[0].model.clone();
        let verdicts = runs[0].verdicts;
        let runs: Vec<_> = runs.into_iter().map(|run| run.rows).collect();
        let tested = plan.runs.iter().zip(&runs).map(|(run, rows)| (&*run.test, &**rows));
        let resamples = bootstrap.resample(&tested.collect::<Vec<_>>());
        let metrics = Metrics::mean(&runs.iter().map(|run| Metrics::of(run)).collect::<Vec<_>>());
        Self {
            name,
            estimate: Estimate { metrics, interval: Interval::of(&resamples).including(&metrics) },
            verdicts,
            minus_full: None,
            minus_length: None,
            precision_recall: precision_recall(&runs),
            runs,
            resamples,
        }
    }

    /// Its figures less another's on the same resamples. Unless both got their verdicts alike,
    /// the figures that rest on verdicts are NaN.
    pub fn minus(&self, other: &Self) -> Estimate {
        let is_alike = self.verdicts == other.verdicts;
        let minus = |ours: &Metrics, theirs: &Metrics| match ours.minus(theirs) {
            difference if is_alike => difference,
            difference => without_verdicts(difference),
        };
        let resamples = self.resamples.iter().zip(&other.resamples);
        let resamples: Vec<_> = resamples.map(|(ours, theirs)| minus(ours, theirs)).collect();
        let metrics = minus(&self.estimate.metrics, &other.estimate.metrics);
        Estimate { metrics, interval: Interval::of(&resamples).including(&metrics) }
    }

    /// All runs' predictions.
    pub(crate) fn pooled(&self) -> Vec<Prediction> {
        self.runs.concat()
    }
}

fn without_verdicts(metrics: Metrics) -> Metrics {
    let Metrics { pr_auc, roc_auc, best_f1, vd_s, brier, nll, ece, .. } = metrics;
    let unknown = Metrics::combine(&[], |_| f64::NAN);
    Metrics { pr_auc, roc_auc, best_f1, vd_s, brier, nll, ece, ..unknown }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_more_fold_falls_in_students_prediction_interval() {
        // Mean 0.5 and deviation 0.1, so the half width is 4.303 * 0.1 * sqrt(4 / 3).
        let folds = [0.4, 0.5, 0.6].map(|f1| Metrics { f1, ..Metrics::default() });
        let Ranged { value, low, high } = Estimate::one_more(&folds).of(|metrics| metrics.f1);
        let errors = [value - 0.5, low - 0.003_132, high - 0.996_868];
        assert!(errors.iter().all(|error| error.abs() < 1e-5), "{errors:?}");
        assert!(Estimate::one_more(&folds[..1]).interval.low.f1.is_nan());
    }
}
