//! Deduplicated, grouped splits.

use super::fate::{Fate, rows_in};
use super::similar::Similar;
use super::splits::in_order;
use super::{Dropped, Material, Settings, Side, Split, SplitError, Tally};
use crate::data::Field;
use rustc_hash::FxHashSet;
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};

/// In place of folds, one part in so many validates and one tests.
const PARTS: usize = 10;

/// Three splits without copies or conflicting labels, which share no near duplicates.
#[derive(Serialize)]
pub struct Clean {
    /// How many rows each has.
    #[serde(flatten)]
    pub sizes: BTreeMap<Side, usize>,
    /// What became of the rows.
    #[serde(flatten)]
    pub tally: Tally,
    #[serde(skip)]
    sides: Vec<Fate<Side>>,
}

impl Clean {
    /// One split's rows, as indices into [`Dataset::rows`](crate::data::Dataset::rows).
    pub fn rows(&self, side: Side) -> Vec<usize> {
        rows_in(&self.sides, side)
    }

    pub(super) fn placed(&self) -> Vec<Fate<&str>> {
        self.sides.iter().map(|fate| fate.map(Side::name)).collect()
    }
}

impl Material<'_> {
    pub(super) fn clean(&self, settings: &Settings) -> Result<Clean, SplitError> {
        let seed = settings.seeds()[0];
        let mut sides = match self.split(settings) {
            Split::Given => self.earliest_only(self.as_given()),
            Split::Chronological => self.by_date()?,
            Split::Grouped(field) => self.in_parts(Some(field), seed),
            Split::Random => self.in_parts(None, seed),
        };
        for (side, conflict) in sides.iter_mut().zip(self.conflicts()) {
            if side.is_ok() && conflict.is_some() {
                *side = Err(Dropped::LabelConflict);
            }
        }
        self.drop_repeats(&mut sides, settings.drop_near_duplicates);
        while self.drop_what_an_audit_would_find(&mut sides, settings.drop_near_duplicates) {}
        Ok(Clean {
            sizes: Side::ALL.map(|side| (side, rows_in(&sides, side).len())).into(),
            tally: Tally::of(self.data, sides.iter().map(|side| side.err())),
            sides,
        })
    }

    /// The largest groups fill the first parts, so the last that have any rows validate and test.
    fn in_parts(&self, grouping: Option<Field>, seed: u64) -> Vec<Fate<Side>> {
        let parts = self.folds(grouping, PARTS, seed);
        let filled: BTreeSet<_> = parts.iter().flatten().copied().collect();
        let mut spare = filled.into_iter().skip(1).rev();
        let test = spare.next();
        let valid = spare.next();
        let side = |part| match Some(part) {
            part if part == test => Side::Test,
            part if part == valid => Side::Valid,
            _ => Side::Train,
        };
        parts.into_iter().map(|fate| fate.map(side)).collect()
    }

    /// The search compares each row with only some others, so among fewer rows it can find pairs
    /// that it missed before. This searches just what is kept, and returns whether it dropped any.
    fn drop_what_an_audit_would_find(&self, sides: &mut [Fate<Side>], near: bool) -> bool {
        let kept = in_order(sides);
        let examples: Vec<_> = kept.iter().map(|&row| self.data.rows[row].example()).collect();
        let mut seen = FxHashSet::default();
        for (at, first) in Similar::find(&examples).cluster.into_iter().enumerate() {
            if sides[kept[at]] != sides[kept[first]] {
                sides[kept[at]] = Err(Dropped::InEarlierSplit);
            } else if near && !seen.insert((first, examples[at].vulnerable)) {
                sides[kept[at]] = Err(Dropped::NearDuplicate);
            }
        }
        kept.iter().any(|&row| sides[row].is_err())
    }
}
