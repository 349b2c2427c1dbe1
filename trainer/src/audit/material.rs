//! The data of an audit, and which of its rows are alike.

use super::finding::Finding;
use super::similar::Similar;
use super::{Shortcut, Side, integrity, overlap, shortcuts};
use crate::data::{Dataset, Field};
use serde::Serialize;
use vulngate_host::Progress;

/// The data of an audit.
pub struct Material<'a> {
    pub(super) data: &'a Dataset,
    sides: &'a [Side],
    pub(super) similar: Similar,
}

/// What the data alone shows.
#[derive(Serialize)]
pub struct Inspection {
    /// The most serious first.
    pub findings: Vec<Finding>,
    /// Every probe that had something to see, reported or not.
    pub shortcuts: Vec<Shortcut>,
}

impl<'a> Material<'a> {
    /// Finds the duplicates. `sides` has one entry per file.
    pub fn new(data: &'a Dataset, sides: &'a [Side], progress: &Progress) -> Self {
        progress.stage("finding duplicates", 1);
        Self { data, sides, similar: Similar::find(&data.examples()) }
    }

    /// Looks for every fault that needs no model of the code.
    pub fn inspect(&self, progress: &Progress) -> Inspection {
        progress.stage("probing for shortcuts", 2);
        let parsed = integrity::parse(self.data);
        progress.advance(1);
        let (shortcuts, probed) = shortcuts::measure(self, &parsed);
        let mut findings = overlap::across(self);
        findings.extend(overlap::within(self));
        findings.extend(probed);
        findings.extend(integrity::findings(self.data, &parsed));
        findings.sort_by_key(|finding| finding.severity);
        Inspection { findings, shortcuts }
    }

    pub(super) fn side(&self, row: usize) -> Side {
        self.sides[self.data.rows[row].source]
    }

    pub(super) fn rows_of(&self, side: Side) -> Vec<usize> {
        (0..self.data.rows.len()).filter(|&row| self.side(row) == side).collect()
    }

    pub(super) fn rows_with(&self, field: Field) -> usize {
        self.data.rows.iter().filter(|row| row.get(field).is_some()).count()
    }

    /// Of commit and CVE, the one that more rows have.
    pub(super) fn grouping(&self) -> Option<Field> {
        let fields =
            [Field::Cve, Field::Commit].into_iter().filter(|&field| self.rows_with(field) > 0);
        fields.max_by_key(|&field| self.rows_with(field))
    }

    /// For each row, the first with the same code and the other label.
    pub(super) fn conflicts(&self) -> Vec<Option<usize>> {
        let keys =
            self.similar.original.iter().zip(self.data.rows.iter().map(|row| row.vulnerable));
        let mut firsts = rustc_hash::FxHashMap::default();
        for (row, key) in keys.clone().enumerate() {
            firsts.entry(key).or_insert(row);
        }
        keys.map(|(code, label)| firsts.get(&(code, !label)).copied()).collect()
    }
}
