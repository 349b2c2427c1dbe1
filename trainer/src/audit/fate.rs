//! Where a row goes, or why it goes nowhere.

use crate::data::{Dataset, Field};
use serde::Serialize;
use std::collections::BTreeMap;

/// One of three splits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    /// For fitting; also any file of a set that is not split.
    Train,
    /// For calibration.
    Valid,
    /// For reporting.
    Test,
}

impl Side {
    /// The earliest first.
    pub const ALL: [Self; 3] = [Self::Train, Self::Valid, Self::Test];

    /// Its name in reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Train => "train",
            Self::Valid => "valid",
            Self::Test => "test",
        }
    }
}

impl std::fmt::Display for Side {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name())
    }
}

/// Why a row is in no split.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Dropped {
    /// It has no code.
    NoCode,
    /// It has no label.
    NoLabel,
    /// The split is by date, and it has none.
    NoDate,
    /// Its group is in one fold, and its pair or a near duplicate in another.
    TiesSplits,
    /// Its commit, CVE, pair or a near duplicate is in an earlier split.
    InEarlierSplit,
    /// Its code appears under both labels.
    LabelConflict,
    /// A row with the same code is kept.
    Duplicate,
    /// A row with nearly the same code and the same label is kept.
    NearDuplicate,
}

impl Dropped {
    pub(super) fn for_lack_of(field: Field) -> Self {
        if field == Field::Code { Self::NoCode } else { Self::NoLabel }
    }

    /// What follows the number of such rows in a sentence.
    pub fn describe(self) -> &'static str {
        match self {
            Self::NoCode => "without code",
            Self::NoLabel => "without a label",
            Self::NoDate => "without a date",
            Self::TiesSplits => "that would tie two splits together",
            Self::InEarlierSplit => "with a group or near duplicate in an earlier split",
            Self::LabelConflict => "with conflicting labels",
            Self::Duplicate => "duplicated",
            Self::NearDuplicate => "nearly duplicated",
        }
    }
}

/// A row's side or fold, or why it has none.
pub(super) type Fate<Place> = Result<Place, Dropped>;

/// The rows that go to one place.
pub(super) fn rows_in<Place: PartialEq>(fates: &[Fate<Place>], place: Place) -> Vec<usize> {
    let fate = Ok(place);
    (0..fates.len()).filter(|&row| fates[row] == fate).collect()
}

/// Accounts for every row: those read are those kept and those dropped.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Tally {
    /// The rows of all files.
    pub read: usize,
    /// Those in a split.
    pub kept: usize,
    /// The others, by reason.
    pub dropped: BTreeMap<Dropped, usize>,
}

impl Tally {
    /// `usable` has, for each usable row, why it is dropped.
    pub(super) fn of(data: &Dataset, usable: impl Iterator<Item = Option<Dropped>>) -> Self {
        let unusable = data.sources.iter().flat_map(|source| &source.unusable);
        let mut tally = Self::default();
        for reason in unusable.map(|row| Some(Dropped::for_lack_of(row.lacks))).chain(usable) {
            tally.read += 1;
            match reason {
                Some(reason) => *tally.dropped.entry(reason).or_default() += 1,
                None => tally.kept += 1,
            }
        }
        tally
    }
}
