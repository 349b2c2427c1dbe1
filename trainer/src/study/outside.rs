//! Predictions of a model that was trained elsewhere, on the folds that vulngate exported.

use super::Plan;
use crate::data::{Cause, DataError, Field, Record, Row, Table, parse_label, read_table};
use crate::evaluation::Prediction;
use rustc_hash::FxHashMap;
use std::path::Path;

/// An outside model's predictions, run by run.
pub struct Outside {
    pub(super) name: String,
    pub(super) runs: Vec<Vec<Prediction>>,
}

struct Given {
    line: u64,
    row: Option<usize>,
    seed: Option<u64>,
    probability: f64,
    flagged: Option<bool>,
    vulnerable: Option<bool>,
}

/// A number with a decimal point or a decimal comma.
pub(super) fn parse_number(text: &str) -> Option<f64> {
    text.replace(',', ".").parse().ok().filter(|number: &f64| number.is_finite())
}

/// A field that holds a whole number, if the row has it.
pub(super) fn whole(record: &Record, field: Field) -> Result<Option<u64>, String> {
    let parse = |text: &str| {
        let digits = text.strip_suffix(".0").unwrap_or(text);
        digits.parse().map_err(|_| format!("the {field} {text:?} is not a whole number"))
    };
    record.get(field).map(parse).transpose()
}

fn parse(record: &Record) -> Result<Given, String> {
    let text = record.get(Field::Probability).unwrap_or_default();
    let probability = parse_number(text).filter(|number| (0.0..=1.0).contains(number));
    Ok(Given {
        line: record.line,
        row: whole(record, Field::Row)?.map(|row| row as usize),
        seed: whole(record, Field::Seed)?,
        probability: probability
            .ok_or_else(|| format!("the probability {text:?} is not a number from 0 to 1"))?,
        flagged: parse_label(record.get(Field::Flagged).unwrap_or_default().as_bytes())
            .map_err(|cause| cause.to_string())?,
        vulnerable: record.vulnerable,
    })
}

impl Outside {
    /// Reads one prediction for each row that `plan` tests, and refuses any other file.
    ///
    /// Without a `row` column they must be in the rows' order. Without a `seed` column they serve
    /// every seed. Without a `flagged` column, a probability of 0.5 or more is flagged.
    pub fn read(name: &str, path: &Path, rows: &[Row], plan: &Plan) -> Result<Self, DataError> {
        let refuse =
            |line, why: String| DataError { path: path.into(), line, cause: Cause::Value(why) };
        let given = read_table(path, Table::Predictions, parse)?;
        let mut tested: Vec<_> =
            plan.runs.iter().flat_map(|run| run.test.iter().copied()).collect();
        tested.sort_unstable();
        tested.dedup();
        if given.iter().any(|one| one.row.is_none()) && given.len() != tested.len() {
            return Err(refuse(
                None,
                format!(
                    "{} predictions do not match the {} rows that are tested",
                    given.len(),
                    tested.len()
                ),
            ));
        }
        let (mut by_row, seeds) = (FxHashMap::default(), plan.seeds());
        for (at, one) in given.iter().enumerate() {
            let row = one.row.unwrap_or_else(|| tested[at]);
            let why = if tested.binary_search(&row).is_err() {
                "is not tested in these folds"
            } else if one.seed.is_some_and(|seed| !seeds.contains(&seed)) {
                "has a seed that these folds do not"
            } else if one.vulnerable.is_some_and(|label| label != rows[row].vulnerable) {
                "has another label in the data"
            } else if by_row.insert((one.seed, row), one).is_some() {
                "is predicted twice"
            } else {
                continue;
            };
            return Err(refuse(
                Some(one.line),
                format!("the predictions do not match the rows: row {row} {why}"),
            ));
        }
        let runs = plan.runs.iter().map(|run| {
            let predictions = run.test.iter().map(|&row| {
                let one = by_row.get(&(Some(run.seed), row)).or_else(|| by_row.get(&(None, row)));
                let one = one.ok_or_else(|| {
                    refuse(
                        None,
                        format!(
                            "the predictions do not match the rows: row {row} has none for seed {}",
                            run.seed
                        ),
                    )
                })?;
                let (probability, flagged) =
                    (one.probability, one.flagged.unwrap_or(one.probability >= 0.5));
                Ok(Prediction {
                    score: probability,
                    probability,
                    flagged,
                    vulnerable: rows[row].vulnerable,
                })
            });
            predictions.collect()
        });
        Ok(Self { name: name.into(), runs: runs.collect::<Result<_, _>>()? })
    }
}
