//! Reads a report's `folds.csv` back, for a model that is trained elsewhere.

use super::outside::whole;
use super::{Plan, Run};
use crate::data::{Cause, DataError, Field, Record, Row, Table, read_table};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// Stands in place of the fold of a row that every run trains on.
pub(crate) const TRAIN: &str = "train";
/// The same for a row that calibrates every run.
pub(crate) const VALID: &str = "valid";

struct Placed {
    line: u64,
    protocol: String,
    seed: u64,
    row: usize,
    fold: String,
}

fn parse(record: &Record, rows: &[Row]) -> Result<Placed, String> {
    let missing = |field| format!("the row has no {field}");
    let text = |field| record.get(field).map(String::from).ok_or_else(|| missing(field));
    let number = |field| whole(record, field)?.ok_or_else(|| missing(field));
    let row = number(Field::Row)? as usize;
    if rows.get(row).is_none_or(|known| Some(known.vulnerable) != record.vulnerable) {
        return Err(format!(
            "the folds do not match the data, which has no row {row} with this label: \
             give the files that were audited, in the order train, valid, test"
        ));
    }
    let (protocol, fold) = (text(Field::Protocol)?, text(Field::Fold)?.to_lowercase());
    Ok(Placed { line: record.line, protocol, seed: number(Field::Seed)?, row, fold })
}

impl Plan {
    /// The first protocol in a file of folds: the one that outside predictions are for.
    pub fn read(path: &Path, rows: &[Row]) -> Result<Self, DataError> {
        let placed = read_table(path, Table::Folds, |record| parse(record, rows))?;
        let name = placed.first().map(|one| one.protocol.clone()).unwrap_or_default();
        let refuse = |line, why| DataError { path: path.into(), line, cause: Cause::Value(why) };
        let mut seeds = BTreeMap::<u64, BTreeMap<usize, &str>>::new();
        for one in placed.iter().filter(|one| one.protocol == name) {
            if seeds.entry(one.seed).or_default().insert(one.row, &one.fold).is_some() {
                return Err(refuse(Some(one.line), format!("row {} is placed twice", one.row)));
            }
        }
        let mut runs = Vec::new();
        for (&seed, folds) in &seeds {
            let rows_where = |wanted: &dyn Fn(&str) -> bool| {
                folds.iter().filter(|(_, fold)| wanted(fold)).map(|(&row, _)| row).collect()
            };
            let tested = folds.values().filter(|fold| ![TRAIN, VALID].contains(fold));
            runs.extend(tested.collect::<BTreeSet<_>>().into_iter().map(|&tested| Run {
                seed,
                fold: tested.into(),
                training: rows_where(&|fold| fold != tested && fold != VALID),
                validation: rows_where(&|fold| fold == VALID),
                test: rows_where(&|fold| fold == tested),
            }));
        }
        if runs.is_empty() {
            return Err(refuse(None, "no row is in a fold that tests it".into()));
        }
        Ok(Self { name, runs, grouping: None, preprocesses_first: false })
    }
}
