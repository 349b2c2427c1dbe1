//! Probes of the full model: the paper's, and those that it asks for.

use super::plan::examples;
use super::{Estimate, ModelName, Outcome, Protocol, mean};
use crate::data::{Example, Field, Row};
use crate::evaluation::metrics::{BINS, Confusion, bin, confusion};
use crate::evaluation::{Metrics, Prediction, predict};
use crate::fit::FitError;
use crate::fit::logistic::sigmoid;
use serde::Serialize;
use std::collections::BTreeMap;
use vulngate_core::{IndexedModel, Model, WIDTH};
use vulngate_host::float::{Input, to_real};

const KEPT_PERCENT: [usize; 5] = [100, 70, 50, 30, 15];
/// The names that the paper's structural counts look for, and the allocators beside them.
const CUE_NAMES: &str = "strcpy strcat sprintf gets system printf free strncpy strncat snprintf fgets execv NULL malloc calloc";
/// Of projects and CWEs, the gates of so many of the largest are shown.
const GATE_GROUPS: usize = 10;

/// The probes. Those of one model use the final run's.
#[derive(Serialize)]
pub struct Diagnostics {
    /// In the final run, by truth (safe, vulnerable) and then by verdict (passed, flagged).
    pub confusion: Confusion,
    /// The slope of one vulnerable function's probability in each word component.
    pub word_sensitivity: Vec<f64>,
    /// Over all runs, from whole functions to the shortest.
    pub truncation: Vec<Truncated>,
    /// The figures when the risky and safer library names are all replaced by one.
    pub cues_masked: Metrics,
    /// Over all runs.
    pub reliability_uncalibrated: Vec<Bin>,
    /// The same after calibration.
    pub reliability_calibrated: Vec<Bin>,
    /// Mean gate weights over all runs.
    pub gates: Vec<GateWeights>,
    /// The integer core against the network before rounding.
    pub rounding: Rounding,
}

/// The full model when only the start of each function is kept.
#[derive(Serialize)]
pub struct Truncated {
    /// How much is kept.
    pub percent: usize,
    /// The share of the rows that is flagged.
    pub flagged: f64,
    /// The mean over runs, and where one more would fall.
    pub one_fold: Estimate,
}

/// The predictions in one range of probability.
#[derive(Clone, Copy, Default, Serialize)]
pub struct Bin {
    /// Their mean probability.
    pub stated: f64,
    /// The share of them that is vulnerable.
    pub found: f64,
    /// Their number.
    pub rows: usize,
}

/// The mean gates of some rows.
#[derive(Serialize)]
pub struct GateWeights {
    /// `label`, `project` or `cwe`.
    pub by: String,
    /// Which one.
    pub value: String,
    /// The number of predictions.
    pub rows: usize,
    /// Words, characters, structure.
    pub gates: [f64; 3],
}

/// What rounding to integers changed.
#[derive(Serialize)]
pub struct Rounding {
    /// The largest difference in the calibrated logit.
    pub largest_logit_error: f64,
    /// The share of rows where it is 0.05 at most.
    pub share_within_0_05: f64,
    /// The integer core's PR-AUC less the float network's.
    pub pr_auc_difference: f64,
}

impl Rounding {
    /// Compares the core's predictions with the network's on the same inputs.
    pub fn of(fitted: &crate::fit::Fitted, inputs: &[Input], integer: &[Prediction]) -> Self {
        let float = inputs.iter().zip(integer).map(|(input, &exact)| Prediction {
            score: fitted.calibration.apply(fitted.network.logit(input).into()),
            ..exact
        });
        let float: Vec<_> = float.collect();
        let errors = || {
            float.iter().zip(integer).map(|(float, integer)| (float.score - integer.score).abs())
        };
        Self {
            largest_logit_error: errors().fold(0.0, f64::max),
            share_within_0_05: errors().filter(|&error| error <= 0.05).count() as f64
                / integer.len() as f64,
            pr_auc_difference: Metrics::of(integer).pr_auc - Metrics::of(&float).pr_auc,
        }
    }
}

impl Diagnostics {
    pub(super) fn of(
        rows: &[Row],
        protocol: &Protocol,
        outcomes: &[Outcome],
    ) -> Result<Self, FitError> {
        let mut runs = Vec::new();
        for (run, outcome) in protocol.plan.runs.iter().zip(outcomes) {
            let model = IndexedModel::new(Model::from_bytes(&outcome.fitted.bytes)?);
            runs.push((model, examples(rows, &run.test)));
        }
        let last = runs.len() - 1;
        let (model, test) = &runs[last];
        let outcome = &outcomes[last];
        let predictions = &protocol.leading().runs[last];
        let masked: Vec<_> = test.iter().map(|example| mask(example.code)).collect();
        let masked: Vec<_> =
            masked.iter().zip(test).map(|(code, &example)| Example { code, ..example }).collect();
        let inputs = outcome.features.transform(test);
        let sample = test.iter().position(|example| example.vulnerable).unwrap_or(0);
        let bins = |name| protocol.model(name).map_or(Vec::new(), |one| reliability(&one.pooled()));
        let gates_by = |field| gates(rows, protocol, outcomes, field);
        Ok(Self {
            confusion: confusion(predictions),
            word_sensitivity: sensitivity(outcome, &inputs[sample]),
            truncation: KEPT_PERCENT.iter().map(|&percent| truncated(&runs, percent)).collect(),
            cues_masked: Metrics::of(&predict(model, &masked)),
            reliability_uncalibrated: bins(&ModelName::Uncalibrated),
            reliability_calibrated: bins(&ModelName::Full),
            gates: [Field::Label, Field::Project, Field::Cwe]
                .into_iter()
                .flat_map(gates_by)
                .collect(),
            rounding: Rounding::of(&outcome.fitted, &inputs, predictions),
        })
    }

    /// The figures when so many percent are kept.
    pub fn truncated(&self, percent: usize) -> Option<&Truncated> {
        self.truncation.iter().find(|truncated| truncated.percent == percent)
    }
}

fn truncated(runs: &[(IndexedModel<'_>, Vec<Example<'_>>)], percent: usize) -> Truncated {
    let mut folds = Vec::new();
    let mut flagged = Vec::new();
    for (model, test) in runs {
        let cut = test.iter().map(|&whole| Example {
            code: &whole.code[..whole.code.len() * percent / 100],
            ..whole
        });
        let predictions = predict(model, &cut.collect::<Vec<_>>());
        folds.push(Metrics::of(&predictions));
        flagged.extend(predictions.iter().map(|one| f64::from(one.flagged)));
    }
    Truncated { percent, flagged: mean(&flagged), one_fold: Estimate::one_more(&folds) }
}

fn mask(code: &[u8]) -> Vec<u8> {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    let is_cue = |word: &[u8]| CUE_NAMES.split(' ').any(|name| name.as_bytes() == word);
    let pieces = code.chunk_by(|a, b| is_word(a) == is_word(b));
    pieces
        .flat_map(|piece| if is_word(&piece[0]) && is_cue(piece) { b"masked" } else { piece })
        .copied()
        .collect()
}

/// Central differences, on the uncalibrated probability as in the paper.
fn sensitivity(outcome: &Outcome, input: &Input) -> Vec<f64> {
    const STEP: f32 = 0.01;
    let network = &outcome.fitted.network;
    let moved = |component: usize, step: f32| {
        let mut hidden = network.project_all(input);
        hidden[0][component] += step;
        sigmoid(network.forward(hidden).mix.logit)
    };
    (0..WIDTH).map(|at| f64::from((moved(at, STEP) - moved(at, -STEP)) / (2.0 * STEP))).collect()
}

fn reliability(predictions: &[Prediction]) -> Vec<Bin> {
    let mut sums = [Bin::default(); BINS];
    for prediction in predictions {
        let sum = &mut sums[bin(prediction.probability)];
        sum.stated += prediction.probability;
        sum.found += f64::from(prediction.vulnerable);
        sum.rows += 1;
    }
    let mean = |Bin { stated, found, rows }| Bin {
        stated: stated / rows as f64,
        found: found / rows as f64,
        rows,
    };
    sums.into_iter().filter(|sum| sum.rows > 0).map(mean).collect()
}

fn gates(rows: &[Row], protocol: &Protocol, outcomes: &[Outcome], by: Field) -> Vec<GateWeights> {
    let mut sums = BTreeMap::<_, (usize, [f64; 3])>::new();
    for (run, outcome) in protocol.plan.runs.iter().zip(outcomes) {
        for (row, score) in run.test.iter().map(|&row| &rows[row]).zip(&outcome.scores) {
            let label = if row.vulnerable { "vulnerable" } else { "safe" };
            if let Some(value) = if by == Field::Label { Some(label) } else { row.get(by) } {
                let (count, sums) = sums.entry(value).or_default();
                *count += 1;
                sums.iter_mut().zip(score.gates).for_each(|(sum, gate)| *sum += to_real(gate.0));
            }
        }
    }
    let mut groups: Vec<_> = sums.into_iter().collect();
    groups.sort_by_key(|(_, (count, _))| std::cmp::Reverse(*count));
    let mean = |(value, (rows, sum)): (&str, (usize, [f64; 3]))| GateWeights {
        by: by.to_string(),
        value: value.into(),
        rows,
        gates: sum.map(|sum| sum / rows as f64),
    };
    groups.into_iter().take(GATE_GROUPS).map(mean).collect()
}
