//! From labelled functions to a model file.

mod counterfactual;
mod distil;
mod error;
pub mod features;
pub(crate) mod logistic;
mod network;
mod partition;
mod quantise;
pub mod recipe;

pub use error::{FitError, Part};
pub(crate) use partition::MIN_CLASS_ROWS;
pub use partition::Partition;
pub use recipe::Recipe;

use crate::data::fingerprint::checksum;
use crate::data::{Example, labels};
use crate::evaluation::{Calibration, length, score_all};
use features::Features;
use network::full_batch;
use recipe::Optimiser;
use std::sync::Arc;
use vulngate_core::model::format::{Provenance, Rows};
use vulngate_core::{IndexedModel, Model};
use vulngate_host::Progress;
use vulngate_host::float::{Input, Network, to_real};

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
        let (features, inputs) = Features::fit(partition.training(), recipe, progress)?;
        Ok(Self { partition, features: features.into(), inputs })
    }

    /// Takes preprocessing that has seen other rows. Only for measuring what that leak is worth.
    pub(crate) fn leaking(partition: &'a Partition<'a>, features: Arc<Features>) -> Self {
        Self { partition, inputs: features.transform(partition.training()), features }
    }

    /// Trains, rounds and calibrates a network. `recipe` must preprocess as the first one did.
    pub fn train(&self, recipe: &Recipe, progress: &Progress) -> Result<Fitted, FitError> {
        let training = self.partition.training();
        let validation = self.partition.validation();
        let network = match recipe.optimiser {
            Optimiser::FullBatch => {
                full_batch::train(&self.features, &self.inputs, &labels(training), recipe, progress)
            }
            Optimiser::AdamW => {
                distil::train(&self.features, &self.inputs, self.partition, recipe, progress)
            }
        }?;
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
        let calibrated: Vec<_> = logits(calibration)?.into_iter().map(to_real).collect();
        let threshold = recipe.threshold.choose(&calibrated, &labels(validation));
        let threshold = (threshold / to_real(1)).ceil() as i32;
        let (description, checksums) =
            (recipe.describe(), [checksum(training), checksum(validation)]);
        let provenance = Provenance {
            recipe: description.as_bytes(),
            seed: recipe.seed,
            training: rows(training, &checksums[0]),
            validation: rows(validation, &checksums[1]),
            length_baseline: length::fit(validation, recipe.threshold),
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
