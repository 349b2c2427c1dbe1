//! An explanation as JSON.

use super::score::ScoreFields;
use crate::explain::Explanation;
use serde::{Serialize, Serializer};
use vulngate_core::Score;

/// A function's score, and what each of its lines and inputs adds to the logit.
#[derive(Serialize)]
pub struct ExplanationRecord<'a> {
    score: ScoreFields,
    baseline_logit: f64,
    lines: Lines<'a>,
    inputs: Vec<InputPart>,
}

impl<'a> ExplanationRecord<'a> {
    /// The function's lines are numbered from `first_line`.
    pub fn new(score: Score, first_line: u32, explanation: &'a Explanation<'_>) -> Self {
        let inputs = explanation.features.iter();
        Self {
            score: score.into(),
            baseline_logit: explanation.baseline,
            lines: Lines { first: first_line, parts: &explanation.lines },
            inputs: inputs
                .map(|&(input, attribution)| InputPart { input: input.to_string(), attribution })
                .collect(),
        }
    }
}

#[derive(Serialize)]
struct InputPart {
    input: String,
    attribution: f64,
}

#[derive(Serialize)]
struct LinePart {
    line: u32,
    attribution: f64,
}

/// Written one at a time, as a function may have millions.
struct Lines<'a> {
    first: u32,
    parts: &'a [f64],
}

impl Serialize for Lines<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let numbered = (self.first..).zip(self.parts);
        out.collect_seq(numbered.map(|(line, &attribution)| LinePart { line, attribution }))
    }
}
