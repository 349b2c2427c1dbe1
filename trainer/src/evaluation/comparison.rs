//! Whether a new model is better than what its user had already.

use super::metrics::Metrics;
use super::{length, predict};
use crate::data::Example;
use vulngate_core::IndexedModel;

/// A way of ranking functions that needs no training.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rival {
    /// Their length.
    Length,
    /// The model that ships with vulngate.
    Builtin,
    /// The model that was tuned.
    Start,
}

impl std::fmt::Display for Rival {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(match self {
            Self::Length => "length alone",
            Self::Builtin => "the built-in model",
            Self::Start => "the starting model",
        })
    }
}

/// A model and its rivals on the same rows.
#[derive(Clone, Debug)]
pub struct Comparison {
    /// The model's figures.
    pub model: Metrics,
    /// Those of length, and then of the other models.
    pub rivals: Vec<(Rival, Metrics)>,
}

impl Comparison {
    /// Measures `model`, length and the `others`.
    pub fn of(
        model: &IndexedModel<'_>,
        others: &[(Rival, &IndexedModel<'_>)],
        examples: &[Example<'_>],
    ) -> Self {
        let baseline = model.model().contents().provenance().length_baseline;
        let mut rivals = vec![(Rival::Length, Metrics::of(&length::predict(baseline, examples)))];
        for &(rival, other) in others {
            rivals.push((rival, Metrics::of(&predict(other, examples))));
        }
        Self { model: Metrics::of(&predict(model, examples)), rivals }
    }

    /// The rivals that rank better than the model, each with the names of the figures that say so.
    pub fn losses(&self) -> Vec<(Rival, Vec<&'static str>)> {
        // Rounding a calibration can part or join a tie.
        const NOISE: f64 = 5e-4;
        let losses = self.rivals.iter().map(|(rival, figures)| {
            let lead = figures.minus(&self.model);
            let leads = [("PR-AUC", lead.pr_auc), ("ROC-AUC", lead.roc_auc)];
            let lost = leads.into_iter().filter(|&(_, lead)| lead > NOISE);
            (*rival, lost.map(|(name, _)| name).collect::<Vec<_>>())
        });
        losses.filter(|(_, lost)| !lost.is_empty()).collect()
    }
}
