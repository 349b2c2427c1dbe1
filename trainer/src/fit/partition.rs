//! The rows that a fit may see.

use super::error::{FitError, Part};
use crate::data::fingerprint::fingerprints;
use crate::data::{Example, Row, folds, labels};
use crate::evaluation::revisions;
use crate::random;
use rustc_hash::FxHashSet;

/// The fewest rows of each class that can be fitted on.
pub(crate) const MIN_CLASS_ROWS: usize = 10;
/// The fewest of each class that can set a calibration.
const MIN_VALIDATION_ROWS: usize = 2;
/// Without validation rows, one part in so many is held out.
const HOLD_OUT_PARTS: usize = 6;

/// Rows to fit on, and other rows to calibrate on. No function is in both, and no row can be added:
///
/// ```compile_fail
/// fn leak<'a>(rows: &mut vulngate_trainer::fit::Partition<'a>, test: vulngate_trainer::Example<'a>) {
///     rows.training.push(test);
/// }
/// ```
pub struct Partition<'a> {
    training: Vec<Example<'a>>,
    validation: Vec<Example<'a>>,
    leaked: usize,
    held_out: bool,
}

impl<'a> Partition<'a> {
    /// Uses the `validation` rows that are not in `training`. If there are none to speak of, it
    /// holds out a part of `training` instead.
    ///
    /// # Errors
    /// If either set has too few rows of a class.
    pub fn new(
        training: &[Example<'a>],
        validation: Option<&[Example<'a>]>,
        seed: u64,
    ) -> Result<Self, FitError> {
        check_classes(training, Part::Training, MIN_CLASS_ROWS)?;
        let prints = fingerprints(training);
        let mut leaked = 0;
        if let Some(given) = validation {
            check_classes(given, Part::Validation, MIN_VALIDATION_ROWS)?;
            let seen: FxHashSet<_> = prints.iter().collect();
            let unseen =
                given.iter().zip(fingerprints(given)).filter(|(_, print)| !seen.contains(print));
            let validation: Vec<_> = unseen.map(|(&example, _)| example).collect();
            leaked = given.len() - validation.len();
            if check_classes(&validation, Part::Validation, MIN_VALIDATION_ROWS).is_ok() {
                return Ok(Self { training: training.into(), validation, leaked, held_out: false });
            }
        }
        Ok(Self { leaked, ..Self::hold_out(training, &folds::group_by(prints), seed)? })
    }

    /// Holds out a part of `rows`, as [`Self::new`] does, but keeps each commit or pair whole if they
    /// are small enough. A function's fix among the training rows would tell against it.
    pub fn holding_out(rows: &'a [Row], seed: u64) -> Result<Self, FitError> {
        let examples: Vec<_> = rows.iter().map(Row::example).collect();
        check_classes(&examples, Part::Training, MIN_CLASS_ROWS)?;
        let groups = revisions(&rows.iter().collect::<Vec<_>>());
        let mut sizes = vec![0; rows.len()];
        groups.iter().for_each(|&group| sizes[group] += 1);
        let are_small = sizes.iter().all(|size| size * 2 * HOLD_OUT_PARTS <= rows.len());
        let by_groups = are_small.then(|| Self::by_groups(&examples, &groups, seed).ok());
        by_groups.flatten().map_or_else(|| Self::new(&examples, None, seed), Ok)
    }

    /// Holds out a part of `rows`, keeping each group whole. A copy goes where its original does.
    pub(crate) fn by_groups(
        rows: &[Example<'a>],
        groups: &[usize],
        seed: u64,
    ) -> Result<Self, FitError> {
        let originals = folds::group_by(fingerprints(rows));
        let joined: Vec<_> = originals.into_iter().map(|original| groups[original]).collect();
        Self::hold_out(rows, &joined, seed)
    }

    fn hold_out(rows: &[Example<'a>], groups: &[usize], seed: u64) -> Result<Self, FitError> {
        let parts = folds::stratified(&labels(rows), groups, HOLD_OUT_PARTS, seed);
        let without = |held: usize| {
            let side = |is_held: bool| -> Vec<_> {
                let chosen =
                    rows.iter().zip(&parts).filter(|(_, part)| (**part == held) == is_held);
                chosen.map(|(&example, _)| example).collect()
            };
            let training = side(false);
            let validation = side(true);
            check_classes(&validation, Part::HeldOut, 1)?;
            check_classes(&training, Part::HeldOut, 1)?;
            Ok(Self { training, validation, leaked: 0, held_out: true })
        };
        // The largest groups fill the first parts, and large groups may leave a part one class.
        let last = HOLD_OUT_PARTS - 1;
        (0..last).rev().fold(without(last), |found, part| found.or_else(|_| without(part)))
    }

    /// Everything is fitted on these.
    pub fn training(&self) -> &[Example<'a>] {
        &self.training
    }

    /// These set the calibration and the threshold, and how long AdamW trains.
    pub fn validation(&self) -> &[Example<'a>] {
        &self.validation
    }

    /// How many given validation rows were left out for being training rows too.
    pub fn leaked(&self) -> usize {
        self.leaked
    }

    /// Whether the validation rows were taken from the training rows.
    pub fn is_held_out(&self) -> bool {
        self.held_out
    }

    /// Keeps every vulnerable training row, and `limit` safe ones or as many as those. True if any
    /// were left out.
    pub(crate) fn sample_safe_rows(&mut self, limit: usize, seed: u64) -> bool {
        let before = self.training.len();
        let (vulnerable, safe): (Vec<_>, Vec<_>) =
            (0..before).partition(|&row| self.training[row].vulnerable);
        let mut rng = random::seeded(seed, "safe rows");
        let mut kept = random::sample(safe, limit.max(vulnerable.len()), &mut rng);
        kept.extend(vulnerable);
        kept.sort_unstable();
        self.training = kept.into_iter().map(|row| self.training[row]).collect();
        self.training.len() < before
    }
}

fn check_classes(examples: &[Example<'_>], part: Part, needed: usize) -> Result<(), FitError> {
    let rows = examples.len();
    let vulnerable = examples.iter().filter(|example| example.vulnerable).count();
    let safe = rows - vulnerable;
    match vulnerable.min(safe) {
        0 if rows > 1 => Err(FitError::OneClass { part, rows, vulnerable: safe == 0 }),
        fewer if fewer < needed => Err(FitError::TooFewRows { part, vulnerable, safe, needed }),
        _ => Ok(()),
    }
}
