//! From labelled functions to a model file.

use crate::calibrate::{Calibration, best_threshold, fit_length_baseline, to_real};
use crate::features::{Features, Input};
use crate::fingerprint::{checksum, fingerprints};
use crate::network::{Network, distil, full_batch};
use crate::recipe::Optimiser;
use crate::{Example, Progress, Recipe, folds, quantise, score_all};
use rustc_hash::FxHashSet;
use std::sync::Arc;
use vulngate_core::model::format::{Provenance, Rows};
use vulngate_core::{IndexedModel, Model, ModelError};

/// The fewest rows of each class that can be fitted on.
pub(crate) const MIN_CLASS_ROWS: usize = 10;
/// The fewest of each class that can set a calibration.
const MIN_VALIDATION_ROWS: usize = 2;
/// Without validation rows, one part in so many is held out.
const HOLD_OUT_PARTS: usize = 6;

/// Why no model could be fitted.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FitError {
    /// Every row has the same label.
    #[error("one class only: all {rows} {part} rows are labelled {}", u8::from(*vulnerable))]
    OneClass {
        /// Which rows.
        part: Part,
        /// How many.
        rows: usize,
        /// Their label.
        vulnerable: bool,
    },
    /// There is too little of a class.
    #[error(
        "too few {part} rows: {vulnerable} vulnerable and {safe} safe, and each class needs {needed}"
    )]
    TooFewRows {
        /// Which rows.
        part: Part,
        /// How many are vulnerable.
        vulnerable: usize,
        /// How many are not.
        safe: usize,
        /// How many of each there must be.
        needed: usize,
    },
    /// The arithmetic broke down.
    #[error("training diverged: the weights are not finite")]
    Numeric,
    /// The tables outgrew the format.
    #[error("the model does not fit in 40 KiB")]
    TooLarge,
    /// The core refused what the trainer wrote.
    #[error(transparent)]
    Model(#[from] ModelError),
}

/// The rows that an error is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// Those given for fitting.
    Training,
    /// Those given for calibration.
    Validation,
    /// Those set aside for calibration. Copies of a function stay together, so there may be few.
    HeldOut,
}

impl std::fmt::Display for Part {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(["training", "validation", "distinct held-out"][*self as usize])
    }
}

pub(crate) fn labels(examples: &[Example<'_>]) -> Vec<bool> {
    examples.iter().map(|example| example.vulnerable).collect()
}

fn check_classes(examples: &[Example<'_>], part: Part, needed: usize) -> Result<(), FitError> {
    let (rows, vulnerable) = (examples.len(), examples.iter().filter(|e| e.vulnerable).count());
    let safe = rows - vulnerable;
    match vulnerable.min(safe) {
        0 if rows > 1 => Err(FitError::OneClass { part, rows, vulnerable: safe == 0 }),
        fewer if fewer < needed => Err(FitError::TooFewRows { part, vulnerable, safe, needed }),
        _ => Ok(()),
    }
}

/// Rows to fit on, and other rows to calibrate on. No function is in both.
pub struct Partition<'a> {
    /// Everything is fitted on these.
    pub training: Vec<Example<'a>>,
    /// These set the calibration and the threshold, and how long the default recipe trains.
    pub validation: Vec<Example<'a>>,
    /// How many given validation rows were left out for being training rows too.
    pub leaked: usize,
    /// Whether the validation rows were taken from the training rows.
    pub held_out: bool,
}

impl<'a> Partition<'a> {
    /// Uses the `validation` rows that are not in `training`. If there are none to speak of, it
    /// holds out a part of `training` instead.
    pub fn new(
        training: &[Example<'a>],
        validation: Option<&[Example<'a>]>,
        seed: u64,
    ) -> Result<Self, FitError> {
        check_classes(training, Part::Training, MIN_CLASS_ROWS)?;
        let (prints, mut leaked) = (fingerprints(training), 0);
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

    /// Holds out a part of `training`, keeping its groups whole.
    pub(crate) fn hold_out(
        training: &[Example<'a>],
        groups: &[usize],
        seed: u64,
    ) -> Result<Self, FitError> {
        let parts = folds::stratified(&labels(training), groups, HOLD_OUT_PARTS, seed);
        let sides = |part: usize| {
            let (held, rest): (Vec<_>, Vec<_>) =
                training.iter().zip(&parts).partition(|(_, of)| **of == part);
            let [training, validation] = [rest, held]
                .map(|side| side.into_iter().map(|(&example, _)| example).collect::<Vec<_>>());
            check_classes(&validation, Part::HeldOut, 1).and(check_classes(
                &training,
                Part::HeldOut,
                1,
            ))?;
            Ok(Self { training, validation, leaked: 0, held_out: true })
        };
        // The largest groups fill the first parts, and large groups may leave a part one class.
        (0..HOLD_OUT_PARTS - 1)
            .rev()
            .fold(sides(HOLD_OUT_PARTS - 1), |found, part| found.or_else(|_| sides(part)))
    }
}

/// A fitted model.
pub struct Fitted {
    /// The model file.
    pub bytes: Vec<u8>,
    /// The network before it was rounded.
    pub network: Network,
    /// What turns its logit into the model's.
    pub calibration: Calibration,
}

/// Preprocessing that is fitted on a partition, and can serve several networks.
pub struct Prepared<'a> {
    partition: &'a Partition<'a>,
    /// The fitted preprocessing.
    pub features: Arc<Features>,
    pub(crate) inputs: Vec<Input>,
}

impl<'a> Prepared<'a> {
    /// Fits the vocabularies, IDF, SVD and scaling on the training rows.
    pub fn fit(
        partition: &'a Partition<'a>,
        recipe: &Recipe,
        progress: &Progress,
    ) -> Result<Self, FitError> {
        let (features, inputs) = Features::fit(&partition.training, recipe, progress)?;
        Ok(Self { partition, features: features.into(), inputs })
    }

    /// Takes preprocessing that has seen other rows. Only for measuring what that leak is worth.
    pub(crate) fn leaking(partition: &'a Partition<'a>, features: Arc<Features>) -> Self {
        Self { partition, inputs: features.transform(&partition.training), features }
    }

    /// Trains, rounds and calibrates a network. `recipe` must preprocess as the first one did.
    pub fn train(&self, recipe: &Recipe, progress: &Progress) -> Result<Fitted, FitError> {
        let Partition { training, validation, .. } = self.partition;
        let network = match recipe.optimiser {
            Optimiser::FullBatch => {
                full_batch::train(&self.features, &self.inputs, &labels(training), recipe, progress)
            }
            Optimiser::Distilled => {
                distil::train(&self.features, &self.inputs, self.partition, recipe, progress)
            }
        };
        let encode =
            |verdict, provenance| quantise::encode(&self.features, &network, verdict, provenance);
        // The calibration and the threshold come from the integer core, as its users will run it.
        let logits = |calibration| {
            let bytes = encode((calibration, 0), Provenance::default())?;
            let scores = score_all(&IndexedModel::new(Model::from_bytes(&bytes)?), validation);
            Ok::<Vec<i32>, FitError>(scores.iter().map(|score| score.logit.0).collect())
        };
        let raw: Vec<_> = logits(Calibration::NONE)?.into_iter().map(to_real).collect();
        let calibration = Calibration::fit(&raw, &labels(validation));
        let calibrated: Vec<_> = logits(calibration)?.into_iter().map(f64::from).collect();
        let threshold = best_threshold(&calibrated, &labels(validation)).ceil() as i32;
        let (description, checksums) =
            (recipe.describe(), [checksum(training), checksum(validation)]);
        let provenance = Provenance {
            recipe: description.as_bytes(),
            seed: recipe.seed,
            training: rows(training, &checksums[0]),
            validation: rows(validation, &checksums[1]),
            length_baseline: fit_length_baseline(validation),
        };
        let bytes = encode((calibration, threshold), provenance)?;
        Ok(Fitted { bytes, network, calibration })
    }
}

fn rows<'a>(examples: &[Example<'_>], checksum: &'a [u8]) -> Rows<'a> {
    let vulnerable = examples.iter().filter(|example| example.vulnerable).count() as u32;
    Rows { total: examples.len() as u32, vulnerable, checksum }
}

/// Fits a model. The same rows and recipe give the same bytes at any thread count.
pub fn fit(
    partition: &Partition<'_>,
    recipe: &Recipe,
    progress: &Progress,
) -> Result<Fitted, FitError> {
    Prepared::fit(partition, recipe, progress)?.train(recipe, progress)
}
