//! Splits in which no group and no cluster of near duplicates has rows on two sides.

use super::{AuditError, Material, Side, dates};
use crate::data::Field;
use crate::data::folds::{group_by, stratified};
use crate::study::plan::groups;
use crate::study::{Plan, Run};
use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

/// How rows are divided for experiments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Split {
    /// As the files were given.
    Given,
    /// At random, but for near duplicates.
    Random,
    /// Rows that share this field stay together.
    Grouped(Field),
    /// The latest fifth is the test.
    Chronological,
}

impl Material<'_> {
    /// The given splits, else by commit or CVE where the data has them.
    pub(super) fn default_split(&self) -> Split {
        match self.grouping() {
            _ if self.data.rows.iter().any(|row| self.sides[row.source] != Side::Train) => {
                Split::Given
            }
            Some(field) => Split::Grouped(field),
            None => Split::Random,
        }
    }

    /// Of commit and CVE, the one that more rows have.
    pub(super) fn grouping(&self) -> Option<Field> {
        let fields =
            [Field::Cve, Field::Commit].into_iter().filter(|&field| self.rows_with(field) > 0);
        fields.max_by_key(|&field| self.rows_with(field))
    }

    pub(super) fn rows_with(&self, field: Field) -> usize {
        self.data.rows.iter().filter(|row| row.get(field).is_some()).count()
    }

    pub(super) fn plan(
        &self,
        split: Split,
        folds: usize,
        seeds: &[u64],
    ) -> Result<Plan, AuditError> {
        let (name, grouping) = match split {
            Split::Given => ("given splits".into(), self.grouping()),
            Split::Random => ("random, near duplicates together".into(), None),
            Split::Grouped(field) => (format!("grouped by {field}"), Some(self.require(field)?)),
            Split::Chronological => ("chronological".into(), self.grouping()),
        };
        let single = |[training, validation, test]: [Vec<usize>; 3]| {
            let run = |&seed| Run {
                seed,
                fold: "test".into(),
                training: training.clone(),
                validation: validation.clone(),
                test: test.clone(),
            };
            Plan {
                name: name.clone(),
                runs: seeds.iter().map(run).collect(),
                grouping,
                preprocesses_first: false,
            }
        };
        let plan = match split {
            Split::Given => {
                match [Side::Train, Side::Valid, Side::Test].map(|side| self.rows_of(side)) {
                    [training, validation, test] if test.is_empty() => {
                        single([training, test, validation])
                    }
                    sides => single(sides),
                }
            }
            Split::Chronological => single(self.by_date()?),
            _ => Plan {
                grouping,
                ..Plan::from_folds(&name, seeds, |seed| self.folds(grouping, folds, seed))
            },
        };
        let is_usable = !plan.runs.is_empty()
            && plan.runs.iter().all(|run| !run.test.is_empty() && !run.training.is_empty());
        if is_usable {
            Ok(plan)
        } else {
            Err(AuditError::Split(format!("the split \"{name}\" leaves no rows on one side")))
        }
    }

    fn require(&self, field: Field) -> Result<Field, AuditError> {
        match self.rows_with(field) {
            0 => Err(AuditError::Split(format!("no row has a {field} to split by"))),
            _ => Ok(field),
        }
    }

    /// Each row's fold. Groups that share near duplicates or a pair are joined, unless that would
    /// outgrow half a fold; then the few rows that tie them together are left out instead.
    pub(super) fn folds(
        &self,
        grouping: Option<Field>,
        folds: usize,
        seed: u64,
    ) -> Vec<Option<usize>> {
        let (rows, ties) = (&self.data.rows, self.ties());
        // A row without a group goes with its near duplicates.
        let units = group_by(
            rows.iter()
                .zip(&ties)
                .map(|(row, tie)| grouping.and_then(|field| row.get(field)).ok_or(tie)),
        );
        let (mut sets, mut sizes) = (UnionFind::new(rows.len()), vec![0; rows.len()]);
        units.iter().for_each(|&unit| sizes[unit] += 1);
        for (row, &tie) in ties.iter().enumerate() {
            let (a, b) = (sets.find_mut(units[row]), sets.find_mut(units[tie]));
            let (size, is_loose) =
                (sizes[a] + sizes[b], sizes[a].min(sizes[b]) <= rows.len() / 10_000 + 1);
            if (size <= rows.len() / (2 * folds) || is_loose) && sets.union(a, b) {
                sizes[sets.find_mut(a)] = size;
            }
        }
        let labels: Vec<_> = rows.iter().map(|row| row.vulnerable).collect();
        let joined: Vec<_> = units.iter().map(|&unit| sets.find_mut(unit)).collect();
        let assigned = stratified(&labels, &joined, folds, seed);
        // A cluster stays where a vulnerable member is, since those are scarce.
        let mut home: Vec<_> = ties.iter().map(|&first| assigned[first]).collect();
        (0..rows.len())
            .rev()
            .filter(|&row| labels[row])
            .for_each(|row| home[ties[row]] = assigned[row]);
        (0..rows.len())
            .map(|row| Some(assigned[row]).filter(|&fold| fold == home[ties[row]]))
            .collect()
    }

    /// For each row, the first row that it must stay with: as a near duplicate, or as its fix.
    pub(super) fn ties(&self) -> Vec<usize> {
        let (pairs, mut sets) = (
            groups(self.data.rows.iter(), Some(Field::Pair)),
            UnionFind::new(self.data.rows.len()),
        );
        for (row, (&cluster, pair)) in self.similar.cluster.iter().zip(pairs).enumerate() {
            sets.union(row, cluster);
            sets.union(
                row,
                if self.data.rows[pair].source == self.data.rows[row].source { pair } else { row },
            );
        }
        group_by((0..sets.len()).map(|row| sets.find_mut(row)))
    }

    /// Training, validation and test rows: about 70, 10 and 20% of those with a date.
    pub(super) fn by_date(&self) -> Result<[Vec<usize>; 3], AuditError> {
        let field = self.require(Field::Date)?;
        let texts: Vec<_> = self.data.rows.iter().map(|row| row.get(field)).collect();
        let dates = dates::parse_all(&texts).map_err(AuditError::Split)?;
        let mut sorted: Vec<_> = dates.iter().flatten().collect();
        sorted.sort_unstable();
        let cuts = [7, 8].map(|tenths| sorted[sorted.len() * tenths / 10]);
        let sides = dates
            .iter()
            .map(|date| date.as_ref().map(|date| cuts.iter().filter(|&&cut| cut <= date).count()));
        Ok(self.earliest_only(&sides.collect::<Vec<_>>()))
    }

    /// The rows of three sides, without those whose group or cluster is on an earlier side.
    pub(super) fn earliest_only(&self, sides: &[Option<usize>]) -> [Vec<usize>; 3] {
        let (ties, groups) = (self.ties(), groups(self.data.rows.iter(), self.grouping()));
        let (mut seen, mut kept) = (FxHashMap::default(), [const { Vec::new() }; 3]);
        for (side, kept) in kept.iter_mut().enumerate() {
            for row in (0..sides.len()).filter(|&row| sides[row] == Some(side)) {
                let keys = [Ok(ties[row]), Err(groups[row])];
                if keys.iter().all(|key| seen.get(key).is_none_or(|&on| on == side)) {
                    seen.extend(keys.map(|key| (key, side)));
                    kept.push(row);
                }
            }
        }
        kept
    }
}
