//! The paper from end to end: generate, clean, fit per fold, audit, serialise, score, report.

use super::published;
use crate::audit::{AuditError, Inspection, Material, Side};
use crate::data::fingerprint::checksum;
use crate::data::{Dataset, Field, Row, Source};
use crate::evaluation::{Metrics, Prediction};
use crate::fit::{Partition, Recipe, fit};
use crate::paper::surrogate::{self, Surrogate};
use crate::report::hex;
use crate::study::claims::{Checked, Claim};
use crate::study::{Method, Outside, Plan, Study, StudyError};
use serde::Serialize;
use sha2::{Digest, Sha256};
use std::path::{Path, PathBuf};
use vulngate_host::Progress;
use vulngate_host::output::Staged;

/// What to reproduce. The default is what the paper ran.
#[derive(Clone, Debug, Serialize)]
pub struct Settings {
    /// The surrogate's.
    pub surrogate: surrogate::Settings,
    /// The rows of the modelling subsample.
    pub sample: usize,
    /// Folds per seed.
    pub folds: usize,
    /// The seeds of the folds and the fits.
    pub seeds: Vec<u64>,
    /// Outside models' names and their predictions for the fold-local protocol.
    #[serde(skip)]
    pub predictions: Vec<(String, PathBuf)>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            surrogate: surrogate::Settings::default(),
            sample: surrogate::SAMPLE,
            folds: 4,
            seeds: vec![42, 123, 456],
            predictions: Vec::new(),
        }
    }
}

/// The results. They serialise as `report.json`.
#[derive(Serialize)]
pub struct Reproduction {
    /// The mean of the fold-local runs.
    pub(super) macro_f1: f64,
    /// The macro F1 of a classifier that knows every label before it was inverted.
    pub(super) noise_ceiling: f64,
    /// The fold-local runs' macro F1 against those labels.
    pub(super) macro_f1_on_clean_labels: f64,
    pub(super) version: &'static str,
    pub(super) settings: Settings,
    pub(super) copies_removed: usize,
    pub(super) sample_sha256: String,
    pub(super) model_sha256: String,
    #[serde(flatten)]
    pub(super) study: Study,
    pub(super) claims: Vec<Checked>,
    #[serde(flatten)]
    pub(super) inspection: Inspection,
    #[serde(skip)]
    pub(super) model: Vec<u8>,
    /// All records, and the subsample.
    #[serde(skip)]
    pub(super) tables: [Surrogate; 2],
    #[serde(skip)]
    pub(super) rows: Vec<Row>,
}

impl Reproduction {
    /// Runs everything.
    pub fn run(settings: Settings, progress: &Progress) -> Result<Self, AuditError> {
        progress.stage("generating", 1);
        let mut all = Surrogate::generate(&settings.surrogate);
        let generated = all.rows();
        all.clean();
        let sample = all.sample(settings.sample, settings.surrogate.seed);
        let data = Dataset {
            rows: sample.to_rows(),
            sources: vec![Source { path: "subsample".into(), ..Source::default() }],
        };
        let (recipe, examples) =
            (Recipe { seed: settings.seeds[0], ..Recipe::paper() }, data.examples());
        let model = Partition::new(&examples, None, recipe.seed)
            .and_then(|partition| fit(&partition, &recipe, progress));
        let model = model
            .map_err(|cause| StudyError {
                plan: "the subsample".into(),
                fold: "all".into(),
                cause,
            })?
            .bytes;
        let inspection = Material::new(&data, &[Side::Train], progress).inspect(progress)?;

        let local = Plan::by_rows("fold-local", &data.rows, settings.folds, &settings.seeds);
        let executed =
            Plan { name: "as executed".into(), preprocesses_first: true, ..local.clone() };
        let lineages = Plan::leave_one_out(
            "fold-local, grouped by lineage",
            &data.rows,
            Field::Lineage,
            recipe.seed,
        );
        let outside = settings
            .predictions
            .iter()
            .map(|(name, path)| Outside::read(name, path, &data.rows, &local));
        let outside = outside.collect::<Result<Vec<_>, _>>()?;
        let method = Method { recipe, safe_rows: usize::MAX };
        let study = Study::run(
            &data.rows,
            vec![local, executed, lineages],
            &method,
            &outside,
            true,
            progress,
        )?;

        let clean: Vec<_> = data
            .rows
            .iter()
            .zip(sample.numbers("label_noise"))
            .map(|(row, noise)| row.vulnerable != (noise == 1.0))
            .collect();
        let oracle = data
            .rows
            .iter()
            .zip(&clean)
            .map(|(row, &clean)| Prediction::from_logit(0.0, clean, row.vulnerable));
        let against_clean =
            study.main().plan.runs.iter().zip(&study.main().outcomes).map(|(run, outcome)| {
                let relabel = |(&row, &prediction): (&usize, &Prediction)| Prediction {
                    vulnerable: clean[row],
                    ..prediction
                };
                Metrics::of(
                    &run.test
                        .iter()
                        .zip(&outcome.predictions[0].1)
                        .map(relabel)
                        .collect::<Vec<_>>(),
                )
            });
        let claims = published::REPORTED.iter().flat_map(|reported| {
            reported
                .figures
                .iter()
                .filter_map(|(metric, value)| Claim::new(reported.model, metric, value))
        });
        Ok(Self {
            macro_f1: study.main().full().metrics.macro_f1,
            noise_ceiling: Metrics::of(&oracle.collect::<Vec<_>>()).macro_f1,
            macro_f1_on_clean_labels: Metrics::mean(&against_clean.collect::<Vec<_>>()).macro_f1,
            version: env!("CARGO_PKG_VERSION"),
            settings,
            copies_removed: generated - all.rows(),
            sample_sha256: hex(&checksum(&examples)),
            model_sha256: hex(&Sha256::digest(&model)),
            claims: claims.map(|claim| claim.check(&study)).collect(),
            study,
            inspection,
            model,
            tables: [all, sample],
            rows: data.rows,
        })
    }

    /// Writes `model.vgm`, the subsample as `data.csv`, and the report's files.
    pub fn write(&self, folder: &Path) -> Result<(), AuditError> {
        let (model, data) = (folder.join("model.vgm"), folder.join("data.csv"));
        let mut files = Staged::default();
        files.add(&model, |out| out.write_all(&self.model)).map_err(AuditError::writing(&model))?;
        files
            .add(&data, |out| self.tables[1].write_csv(out, b','))
            .map_err(AuditError::writing(&data))?;
        let plans: Vec<_> = self.study.protocols.iter().map(|protocol| &protocol.plan).collect();
        crate::report::write(
            (folder, files),
            &self.page(),
            self,
            &self.rows,
            &plans,
            Some(&self.study),
        )
    }
}
