//! Gives a model its calibration, its threshold and its provenance.

use super::error::FitError;
use super::partition::Partition;
use super::recipe::Recipe;
use crate::data::fingerprint::checksum;
use crate::data::{Example, labels};
use crate::evaluation::{Calibration, length, score_all};
use vulngate_core::model::Scalars;
use vulngate_core::model::format::{Contents, Head, MAX_BYTES, Provenance, Rows};
use vulngate_core::{IndexedModel, Model};
use vulngate_host::float::{to_fixed, to_real};

/// The file of `model` once it is calibrated on the validation rows, and that calibration. Both
/// come from the integer core, as its users will run it.
pub(super) fn finish(
    model: &Model<'_>,
    partition: &Partition<'_>,
    recipe: &Recipe,
    description: &str,
) -> Result<(Vec<u8>, Calibration), FitError> {
    let validation = partition.validation();
    let labels = labels(validation);
    let logits = |calibration| {
        let bytes = encode(model, calibration, 0, Provenance::default())?;
        let scores = score_all(&IndexedModel::new(Model::from_bytes(&bytes)?), validation);
        Ok::<Vec<_>, FitError>(scores.iter().map(|score| to_real(score.logit.0)).collect())
    };
    let calibration = Calibration::fit(&logits(Calibration::NONE)?, &labels);
    let threshold = recipe.threshold.choose(&logits(calibration)?, &labels);
    let threshold = (threshold / to_real(1)).ceil() as i32;
    let training_checksum = checksum(partition.training());
    let validation_checksum = checksum(validation);
    let provenance = Provenance {
        recipe: description.as_bytes(),
        seed: recipe.seed,
        training: rows(partition.training(), &training_checksum),
        validation: rows(validation, &validation_checksum),
        length_baseline: length::fit(validation, recipe.threshold),
    };
    Ok((encode(model, calibration, threshold, provenance)?, calibration))
}

fn encode(
    model: &Model<'_>,
    Calibration { slope, offset }: Calibration,
    threshold: i32,
    provenance: Provenance<'_>,
) -> Result<Vec<u8>, FitError> {
    let head = model.contents().head;
    let scalars =
        Scalars { slope: to_fixed(slope), offset: to_fixed(offset), threshold, ..head.scalars() };
    let mut recorded = [0; 256];
    let contents = Contents {
        head: Head { scalars: &scalars.bytes().collect::<Vec<_>>(), ..head },
        provenance: provenance.encode(&mut recorded).ok_or(FitError::TooLarge)?,
        ..*model.contents()
    };
    contents.encode(&mut [0; MAX_BYTES]).map(Vec::from).ok_or(FitError::TooLarge)
}

fn rows<'a>(examples: &[Example<'_>], checksum: &'a [u8]) -> Rows<'a> {
    let vulnerable = examples.iter().filter(|example| example.vulnerable).count() as u32;
    Rows { total: examples.len() as u32, vulnerable, checksum }
}
