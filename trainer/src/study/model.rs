//! The models that a study compares.

use crate::evaluation::Prediction;
use serde::{Serialize, Serializer};
use std::fmt;

/// A model in a study. It is printed, serialised and claimed about by its name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ModelName {
    /// The recipe as it is.
    Full,
    /// The same before calibration, with the paper's threshold of 0.5.
    Uncalibrated,
    /// A function's length, and nothing else.
    Length,
    /// The larger class for every row.
    Majority,
    /// Logistic regression on TF-IDF.
    Logistic,
    /// The recipe with one setting changed.
    Variant(&'static str),
    /// One that was trained elsewhere.
    Outside(String),
    /// The same, flagged from a probability of 0.5, as its authors may have done.
    OutsideAtHalf(String),
}

impl fmt::Display for ModelName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Full => f.write_str("gated fusion"),
            Self::Uncalibrated => f.write_str("gated fusion, uncalibrated"),
            Self::Length => f.write_str("length alone"),
            Self::Majority => f.write_str("majority"),
            Self::Logistic => f.write_str("logistic regression"),
            Self::Variant(name) => f.write_str(name),
            Self::Outside(name) => f.write_str(name),
            Self::OutsideAtHalf(name) => write!(f, "{name}, at 0.5"),
        }
    }
}

impl Serialize for ModelName {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// Where a model's verdicts come from. Figures that rest on them compare only those that are alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdicts {
    /// The study's rule for thresholds, applied to rows that the run is not tested on.
    Alike,
    /// They came with its predictions.
    Own,
    /// A probability of 0.5.
    AtHalf,
}

/// One model's answers for the test rows of one run.
pub struct Predicted {
    /// The model.
    pub model: ModelName,
    /// Where its verdicts come from.
    pub verdicts: Verdicts,
    /// In the order of the rows.
    pub rows: Vec<Prediction>,
}

impl Predicted {
    pub(super) fn alike(model: ModelName, rows: Vec<Prediction>) -> Self {
        Self { model, verdicts: Verdicts::Alike, rows }
    }
}
