//! Quality figures, defined as scikit-learn defines them where it does.

use super::calibrate::{Calibration, probability};
use serde::Serialize;

/// Equal-width bins of probability, for the calibration error.
pub(crate) const BINS: usize = 10;
/// The false-alarm rate at which VD-S is read.
const VDS_FALSE_ALARMS: f64 = 0.005;

/// One model's answer for one labelled row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Prediction {
    /// What rows are ranked by.
    pub score: f64,
    /// That the row is vulnerable.
    pub probability: f64,
    /// The verdict.
    pub flagged: bool,
    /// The truth.
    pub vulnerable: bool,
}

impl Prediction {
    /// The surprise at the truth, in nats.
    pub(crate) fn log_loss(&self) -> f64 {
        let right = if self.vulnerable { self.probability } else { 1.0 - self.probability };
        -libm::log(right.max(f64::EPSILON))
    }

    /// A prediction that is ranked by its logit.
    pub(crate) fn from_logit(logit: f64, flagged: bool, vulnerable: bool) -> Self {
        Self { score: logit, probability: probability(logit), flagged, vulnerable }
    }
}

impl Calibration {
    /// The predictions of some scores, calibrated on their own labels. None is flagged.
    pub(crate) fn own_predictions(scores: &[f64], labels: &[bool]) -> Vec<Prediction> {
        let calibration = Self::fit(scores, labels);
        let predict =
            |(&score, &label)| Prediction::from_logit(calibration.apply(score), false, label);
        scores.iter().zip(labels).map(predict).collect()
    }
}

macro_rules! metrics {
    ($($name:ident $doc:literal,)*) => {
        /// Figures for one set of predictions. One that is undefined for the rows is NaN.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
        pub struct Metrics {
            $(#[doc = $doc] pub $name: f64,)*
        }

        impl Metrics {
            /// Every figure's field name and its name in print.
            pub const NAMES: &[(&str, &str)] = &[$((stringify!($name), $doc),)*];

            /// Every figure, in the order of [`Self::NAMES`].
            pub fn values(&self) -> Vec<f64> {
                vec![$(self.$name,)*]
            }

            /// Builds each figure from the same figure of several sets.
            pub(crate) fn combine(all: &[Self], combine: impl Fn(Vec<f64>) -> f64) -> Self {
                Self { $($name: combine(all.iter().map(|one| one.$name).collect()),)* }
            }
        }
    };
}

metrics! {
    f1 "F1",
    precision "precision",
    recall "recall",
    specificity "specificity",
    accuracy "accuracy",
    macro_f1 "macro F1",
    macro_precision "macro precision",
    macro_recall "macro recall",
    mcc "MCC",
    pr_auc "PR-AUC",
    roc_auc "ROC-AUC",
    best_f1 "F1 at the best threshold",
    vd_s "VD-S",
    brier "Brier",
    nll "NLL",
    ece "ECE",
}

impl Metrics {
    /// The figures of these predictions.
    pub fn of(predictions: &[Prediction]) -> Self {
        Ranking::new(predictions).metrics(|_| 1.0)
    }

    /// Each figure less the other's.
    pub(crate) fn minus(&self, other: &Self) -> Self {
        Self::combine(&[*self, *other], |values| values[0] - values[1])
    }

    /// The mean of each figure over the sets where it is defined.
    pub fn mean(all: &[Self]) -> Self {
        Self::combine(all, |mut values| {
            values.retain(|value| !value.is_nan());
            values.iter().sum::<f64>() / values.len() as f64
        })
    }
}

/// Rows by truth (safe, vulnerable) and then by verdict (passed, flagged).
pub type Confusion = [[f64; 2]; 2];

/// Counts the four outcomes.
pub(crate) fn confusion(predictions: &[Prediction]) -> Confusion {
    let mut counts = Confusion::default();
    predictions
        .iter()
        .for_each(|p| counts[usize::from(p.vulnerable)][usize::from(p.flagged)] += 1.0);
    counts
}

/// The bin of a probability.
pub(crate) fn bin(probability: f64) -> usize {
    ((probability * BINS as f64) as usize).min(BINS - 1)
}

struct Ranked {
    row: usize,
    prediction: Prediction,
    log_loss: f64,
}

/// Predictions sorted once, highest first, so that each resample costs one pass.
pub(crate) struct Ranking(Vec<Ranked>);

impl Ranking {
    pub(crate) fn new(predictions: &[Prediction]) -> Self {
        let rank = |(row, &prediction): (usize, &Prediction)| Ranked {
            row,
            prediction,
            log_loss: prediction.log_loss(),
        };
        let mut rows: Vec<_> = predictions.iter().enumerate().map(rank).collect();
        rows.sort_by(|a, b| b.prediction.score.total_cmp(&a.prediction.score));
        Self(rows)
    }

    /// The figures when each row counts `weight(row)` times.
    pub(crate) fn metrics(&self, weight: impl Fn(usize) -> f64) -> Metrics {
        let (mut counts, mut gaps) = (Confusion::default(), [0.0; BINS]);
        let (mut squared, mut log_loss) = (0.0, 0.0);
        for ranked in &self.0 {
            let (weight, p) = (weight(ranked.row), ranked.prediction);
            let error = p.probability - f64::from(p.vulnerable);
            counts[usize::from(p.vulnerable)][usize::from(p.flagged)] += weight;
            gaps[bin(p.probability)] += weight * error;
            squared += weight * error * error;
            log_loss += weight * ranked.log_loss;
        }
        let [[tn, fp], [fn_, tp]] = counts;
        let (safe, vulnerable) = (tn + fp, fn_ + tp);
        let total = safe + vulnerable;
        let (mut hits, mut alarms) = (0.0, 0.0);
        let (mut precisions, mut ordered, mut best_f1, mut caught) = (0.0, 0.0, 0.0f64, 0.0);
        // Tied scores pass a threshold together.
        for tied in self.0.chunk_by(|a, b| a.prediction.score == b.prediction.score) {
            let mut new = [0.0; 2];
            tied.iter().for_each(|r| new[usize::from(r.prediction.vulnerable)] += weight(r.row));
            ordered += new[0] * (hits + new[1] / 2.0);
            (alarms, hits) = (alarms + new[0], hits + new[1]);
            if new[1] > 0.0 {
                precisions += new[1] * hits / (hits + alarms);
                best_f1 = best_f1.max(2.0 * hits / (hits + alarms + vulnerable));
            }
            if alarms <= VDS_FALSE_ALARMS * safe {
                caught = hits;
            }
        }
        let ratio = |part: f64, whole: f64| if whole > 0.0 { part / whole } else { 0.0 };
        let (f1, safe_f1) =
            (ratio(2.0 * tp, tp + fp + vulnerable), ratio(2.0 * tn, tn + fn_ + safe));
        let (precision, recall, specificity) =
            (ratio(tp, tp + fp), ratio(tp, vulnerable), ratio(tn, safe));
        Metrics {
            f1,
            precision,
            recall,
            specificity,
            accuracy: (tp + tn) / total,
            macro_f1: f1.midpoint(safe_f1),
            macro_precision: precision.midpoint(ratio(tn, tn + fn_)),
            macro_recall: recall.midpoint(specificity),
            mcc: ratio(tp * tn - fp * fn_, ((tp + fp) * vulnerable * safe * (tn + fn_)).sqrt()),
            pr_auc: precisions / vulnerable,
            roc_auc: ordered / (safe * vulnerable),
            best_f1,
            vd_s: 1.0 - caught / vulnerable,
            brier: squared / total,
            nll: log_loss / total,
            ece: gaps.iter().map(|gap| gap.abs()).sum::<f64>() / total,
        }
    }
}
