//! Predictions of a model that was trained elsewhere, on the folds that vulngate exported.

use super::exported::{FOLD, PROTOCOL, ROW, SEED};
use super::variants::ablations;
use super::{ModelName, Plan, Predicted, Run, Verdicts};
use crate::data::table::{self, Heading, Line};
use crate::data::{DataError, Row, parse_number, same_name};
use crate::evaluation::{Prediction, ThresholdRule, flag};
use crate::fit::Recipe;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::collections::hash_map::Entry;
use std::path::{Path, PathBuf};

const PROBABILITY: Heading = Heading(&["probability", "prob", "score", "prediction"]);
const FLAGGED: Heading = Heading(&["flagged"]);

/// An outside model's predictions.
pub struct Outside {
    pub(super) name: String,
    /// Whether its file says which fold each prediction was made on.
    pub(super) names_folds: bool,
    has_verdicts: bool,
    /// By seed and row. Those without a seed serve all.
    given: FxHashMap<(Option<u64>, usize), Given>,
}

struct Given {
    line: u64,
    row: Option<usize>,
    seed: Option<u64>,
    protocol: Option<String>,
    fold: Option<String>,
    probability: f64,
    flagged: Option<bool>,
    vulnerable: Option<bool>,
}

fn parse(line: &Line<'_>) -> Result<Given, String> {
    let text = line.text(PROBABILITY).unwrap_or_default();
    let probability = parse_number(&text).filter(|number| (0.0..=1.0).contains(number));
    Ok(Given {
        line: line.number,
        row: line.whole(ROW)?.map(|row| row as usize),
        seed: line.whole(SEED)?,
        protocol: line.text(PROTOCOL).map(String::from),
        fold: line.text(FOLD).map(String::from),
        probability: probability
            .ok_or_else(|| format!("the probability {text:?} is not a number from 0 to 1"))?,
        flagged: line.truth(FLAGGED)?,
        vulnerable: line.truth(Heading::LABEL)?,
    })
}

impl Outside {
    /// Reads each named file. No name may be taken for another model's.
    pub fn read_all(
        files: &[(String, PathBuf)],
        rows: &[Row],
        plan: &Plan,
    ) -> Result<Vec<Self>, DataError> {
        use ModelName::*;
        let variants = ablations(&Recipe::default()).into_iter().map(|(name, _)| Variant(name));
        let ours = [Full, Uncalibrated, Length, Majority, Logistic].into_iter().chain(variants);
        let mut names: Vec<_> = ours.map(|name| name.to_string()).collect();
        let read = |(name, path): &(String, PathBuf)| {
            if names.iter().any(|known| same_name(known, name)) {
                return Err(DataError::value(
                    path,
                    None,
                    format!("another model is named {name:?}"),
                ));
            }
            names.push(name.clone());
            Self::read(name, path, rows, plan)
        };
        files.iter().map(read).collect()
    }

    /// Reads one prediction for each row that `plan` tests, and refuses any other file. Its
    /// validation rows may have some too.
    ///
    /// Without a `row` column they must be in the tested rows' order.
    pub fn read(name: &str, path: &Path, rows: &[Row], plan: &Plan) -> Result<Self, DataError> {
        let optional = [FLAGGED, ROW, SEED, PROTOCOL, FOLD, Heading::LABEL];
        let mut given = table::read(path, &[PROBABILITY], &optional, parse)?;
        let is_ours = |one: &Given| one.protocol.as_ref().is_none_or(|name| *name == plan.name);
        // A report's folds.csv may hold several protocols.
        if let Some(other) = given.first().filter(|_| !given.iter().any(is_ours)) {
            return Err(other_folds(path, other, plan));
        }
        given.retain(is_ours);
        let outside = Self {
            name: name.into(),
            names_folds: given.iter().all(|one| one.fold.is_some()),
            has_verdicts: given.iter().any(|one| one.flagged.is_some()),
            given: by_row(given, path, rows, plan)?,
        };
        outside.check_folds(path, plan).map(|()| outside)
    }

    fn get(&self, seed: u64, row: usize) -> Option<&Given> {
        self.given.get(&(Some(seed), row)).or_else(|| self.given.get(&(None, row)))
    }

    /// Every tested row must have a prediction, and rows must share a fold there just if they do
    /// here. What the folds are called does not matter.
    fn check_folds(&self, path: &Path, plan: &Plan) -> Result<(), DataError> {
        let mut our_fold = FxHashMap::default();
        let mut their_fold = FxHashMap::default();
        for run in &plan.runs {
            for &row in &run.test {
                let Some(one) = self.get(run.seed, row) else {
                    let why = format!("{MISMATCH}: row {row} has none for seed {}", run.seed);
                    return Err(DataError::value(path, None, why));
                };
                let fits = one.fold.as_ref().is_none_or(|fold| {
                    *our_fold.entry((run.seed, fold)).or_insert(&run.fold) == &run.fold
                        && *their_fold.entry((run.seed, &run.fold)).or_insert(fold) == fold
                });
                if !fits {
                    return Err(other_folds(path, one, plan));
                }
            }
        }
        Ok(())
    }

    fn predictions(&self, seed: u64, rows: &[usize]) -> Vec<Prediction> {
        let predict = |one: &Given| Prediction {
            score: one.probability,
            probability: one.probability,
            flagged: one.flagged.unwrap_or(one.probability >= 0.5),
            vulnerable: one.vulnerable == Some(true),
        };
        rows.iter().filter_map(|&row| self.get(seed, row)).map(predict).collect()
    }

    /// Its predictions on rows that a run is not tested on: the validation rows, or the other folds.
    fn known(&self, run: &Run) -> Vec<Prediction> {
        let rows = if run.validation.is_empty() { &run.training } else { &run.validation };
        self.predictions(run.seed, rows)
    }

    /// Its answers in one run. It gets its threshold as our models do, if it can and has no
    /// verdicts of its own; a rule that was asked for replaces those too.
    pub(super) fn predict(&self, plan: &Plan, run: &Run, rule: ThresholdRule) -> Vec<Predicted> {
        let has_both_classes = |run: &Run| {
            let known = self.known(run);
            [true, false].iter().all(|&class| known.iter().any(|one| one.vulnerable == class))
        };
        let is_alike = match rule {
            ThresholdRule::Probability(_) => true,
            ThresholdRule::BestF1 if self.has_verdicts => false,
            _ => plan.runs.iter().all(has_both_classes),
        };
        let as_given = Predicted {
            model: ModelName::Outside(self.name.clone()),
            verdicts: if self.has_verdicts { Verdicts::Own } else { Verdicts::AtHalf },
            rows: self.predictions(run.seed, &run.test),
        };
        if !is_alike {
            return vec![as_given];
        }
        let mut alike = Predicted::alike(as_given.model.clone(), as_given.rows.clone());
        flag(&mut alike.rows, rule, &self.known(run));
        if rule != ThresholdRule::BestF1 {
            return vec![alike];
        }
        vec![alike, Predicted { model: ModelName::OutsideAtHalf(self.name.clone()), ..as_given }]
    }
}

const MISMATCH: &str = "the predictions do not match the rows";

fn other_folds(path: &Path, one: &Given, plan: &Plan) -> DataError {
    let theirs = one.protocol.as_ref().filter(|name| **name != plan.name);
    let theirs = theirs.map_or(String::new(), |name| format!(" ({name:?})"));
    let why =
        format!("the predictions were made on other folds{theirs} than those of {:?}", plan.name);
    DataError::value(path, Some(one.line), why)
}

/// Finds each prediction's row, and gives it that row's label.
fn by_row(
    given: Vec<Given>,
    path: &Path,
    rows: &[Row],
    plan: &Plan,
) -> Result<FxHashMap<(Option<u64>, usize), Given>, DataError> {
    let tested: BTreeSet<_> = plan.runs.iter().flat_map(|run| &run.test).copied().collect();
    let validating: BTreeSet<_> = plan.runs.iter().flat_map(|run| &run.validation).collect();
    if given.iter().any(|one| one.row.is_none()) && given.len() != tested.len() {
        let why =
            format!("{} predictions do not match the {} tested rows", given.len(), tested.len());
        return Err(DataError::value(path, None, why));
    }
    let seeds = plan.seeds();
    let mut in_order = tested.iter().copied();
    let mut by_row = FxHashMap::default();
    for one in given {
        let row = one.row.or(in_order.next()).unwrap_or_default();
        let why = if !tested.contains(&row) && !validating.contains(&row) {
            "is not tested in these folds"
        } else if one.seed.is_some_and(|seed| !seeds.contains(&seed)) {
            "has a seed that these folds do not"
        } else if one.vulnerable.is_some_and(|label| label != rows[row].vulnerable) {
            "has another label in the data"
        } else if let Entry::Vacant(place) = by_row.entry((one.seed, row)) {
            place.insert(Given { vulnerable: Some(rows[row].vulnerable), ..one });
            continue;
        } else {
            "is predicted twice"
        };
        return Err(DataError::value(path, Some(one.line), format!("{MISMATCH}: row {row} {why}")));
    }
    Ok(by_row)
}
