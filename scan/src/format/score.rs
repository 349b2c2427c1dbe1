//! A score as reports show it.

use vulngate_core::{Fraction, Score};
use vulngate_host::float::to_real;

/// A score as the machine-readable formats give it.
#[derive(Clone, Copy, Debug, serde::Serialize)]
pub struct ScoreFields {
    /// The calibrated log odds.
    pub logit: f64,
    /// The same as a probability.
    pub probability: f64,
    /// Whether it reaches the model's threshold.
    pub flagged: bool,
    /// The weights of the word, character and structural branches.
    pub gates: [f64; 3],
}

impl From<Score> for ScoreFields {
    fn from(score: Score) -> Self {
        Self {
            logit: decimal(score.logit.0),
            probability: decimal(score.probability.0),
            flagged: score.flagged,
            gates: score.gates.map(|gate| decimal(gate.0)),
        }
    }
}

/// A fixed-point value, to as many decimals as keep any two apart.
pub fn decimal(value: impl Into<f64>) -> f64 {
    (to_real(value) * 1e6).round() / 1e6
}

/// A fraction, such as `12.5%`.
pub fn percent(fraction: Fraction) -> String {
    format!("{:.1}%", 100.0 * to_real(fraction.0))
}
