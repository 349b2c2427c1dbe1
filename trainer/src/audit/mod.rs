//! Tells whether results on a data set can be believed.

mod clean;
mod dates;
mod finding;
mod integrity;
mod overlap;
mod shortcuts;
mod similar;
mod splits;

pub use clean::CLEAN_FILES;
pub use finding::{Finding, Severity};
pub use shortcuts::Shortcut;
pub use splits::Split;

use crate::data::{DataError, Dataset};
use crate::fit::Recipe;
use crate::study::claims::{Checked, Claim, Verdict};
use crate::study::{Method, Outside, Plan, Study, StudyError};
use serde::Serialize;
use similar::Similar;
use std::path::{Path, PathBuf};
use vulngate_core::{IndexedModel, Model, ModelError};
use vulngate_host::Progress;

/// Safe training rows over all runs of a plan, which keeps a large audit within ten minutes.
const SAFE_ROWS: usize = 40_000;

/// Why an audit could not be finished.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum AuditError {
    /// The rows cannot be divided as asked.
    #[error("{0}")]
    Split(String),
    /// A file of predictions or claims is unusable.
    #[error(transparent)]
    Data(#[from] DataError),
    /// A model could not be fitted.
    #[error(transparent)]
    Study(#[from] StudyError),
    /// The built-in model, which drives the splitter, is unusable.
    #[error(transparent)]
    Model(#[from] ModelError),
    /// A file could not be read or written.
    #[error("{}: {cause}", path.display())]
    File {
        /// Which.
        path: PathBuf,
        /// Why.
        cause: std::io::Error,
    },
}

impl AuditError {
    pub(crate) fn writing(path: &Path) -> impl FnOnce(std::io::Error) -> Self {
        |cause| Self::File { path: path.into(), cause }
    }
}

/// The split that a file was given as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    /// For fitting; also any file of a set that is not split.
    Train,
    /// For calibration.
    Valid,
    /// For reporting.
    Test,
}

impl std::fmt::Display for Side {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(["train", "valid", "test"][*self as usize])
    }
}

/// The data of an audit.
pub struct Material<'a> {
    data: &'a Dataset,
    sides: &'a [Side],
    similar: Similar,
}

/// What the data alone shows.
#[derive(Serialize)]
pub struct Inspection {
    /// The most serious first.
    pub findings: Vec<Finding>,
    /// Every probe that had something to see, reported or not.
    pub shortcuts: Vec<Shortcut>,
}

/// Which experiments to run.
pub struct Experiments {
    /// `None` for the default.
    pub split: Option<Split>,
    /// For splits that have folds.
    pub folds: usize,
    /// One set of runs for each.
    pub seeds: Vec<u64>,
    /// The full model's recipe.
    pub recipe: Recipe,
    /// Whether to train the baselines and ablations.
    pub compare: bool,
    /// Outside models' names and files.
    pub predictions: Vec<(String, PathBuf)>,
    /// Figures to check.
    pub claims: Vec<Claim>,
}

/// What the experiments show.
#[derive(Serialize)]
pub struct Results {
    /// The chosen split, and then a plain random one for comparison.
    #[serde(flatten)]
    pub study: Study,
    /// The verdicts on the claims.
    pub claims: Vec<Checked>,
    /// Rows without the value that the split groups by. They go with their near duplicates.
    pub rows_without_group: usize,
    /// Rows on no side of the split: undated, or tying two sides together.
    pub rows_left_out: usize,
}

impl Results {
    /// Whether a claim is contradicted.
    pub fn contradict(&self) -> bool {
        self.claims.iter().any(|claim| claim.verdict == Verdict::Contradicted)
    }
}

impl<'a> Material<'a> {
    /// Finds the duplicates. `sides` has one entry per file.
    pub fn new(data: &'a Dataset, sides: &'a [Side], progress: &Progress) -> Self {
        progress.stage("finding duplicates", 1);
        Self { data, sides, similar: Similar::find(&data.rows) }
    }

    fn side(&self, row: usize) -> Side {
        self.sides[self.data.rows[row].source]
    }

    fn rows_of(&self, side: Side) -> Vec<usize> {
        (0..self.data.rows.len()).filter(|&row| self.side(row) == side).collect()
    }

    /// The rows whose code appears under both labels.
    fn conflicts(&self) -> Vec<usize> {
        let (rows, original) = (&self.data.rows, &self.similar.original);
        let mut differs = vec![false; rows.len()];
        rows.iter()
            .zip(original)
            .for_each(|(row, &first)| differs[first] |= row.vulnerable != rows[first].vulnerable);
        (0..rows.len()).filter(|&row| differs[original[row]]).collect()
    }

    /// Looks for every fault that needs no model of the code.
    pub fn inspect(&self, progress: &Progress) -> Result<Inspection, AuditError> {
        progress.stage("probing for shortcuts", 2);
        let parsed = integrity::parse(self.data, &IndexedModel::new(Model::builtin()?));
        progress.advance(1);
        let (shortcuts, probed) = shortcuts::measure(self, &parsed);
        let mut findings = [
            overlap::across(self),
            overlap::within(self),
            probed,
            integrity::findings(self.data, &parsed),
        ]
        .concat();
        findings.sort_by_key(|finding| finding.severity);
        Ok(Inspection { findings, shortcuts })
    }

    /// The runs that the experiments would make.
    pub fn main_plan(&self, experiments: &Experiments) -> Result<Plan, AuditError> {
        self.plan(self.split(experiments), experiments.folds, &experiments.seeds)
    }

    fn split(&self, experiments: &Experiments) -> Split {
        experiments.split.unwrap_or_else(|| self.default_split())
    }

    /// Writes clean splits to `folder`, and returns the rows of each of [`CLEAN_FILES`].
    pub fn clean(
        &self,
        folder: &Path,
        experiments: &Experiments,
    ) -> Result<[usize; 3], AuditError> {
        self.main_plan(experiments)?;
        self.write_clean(folder, self.split(experiments), experiments.seeds[0])
    }

    /// Trains and tests.
    pub fn experiment(
        &self,
        experiments: &Experiments,
        progress: &Progress,
    ) -> Result<Results, AuditError> {
        let (rows, plan) = (&self.data.rows, self.main_plan(experiments)?);
        let outside = experiments
            .predictions
            .iter()
            .map(|(name, path)| Outside::read(name, path, rows, &plan));
        let outside = outside.collect::<Result<Vec<_>, _>>()?;
        let first = &plan.runs[0];
        let rows_left_out =
            rows.len() - first.training.len() - first.validation.len() - first.test.len();
        let rows_without_group =
            plan.grouping.map_or(0, |field| rows.len() - self.rows_with(field));
        let folds = plan.runs.len() / experiments.seeds.len();
        let method =
            Method { recipe: experiments.recipe.clone(), safe_rows: SAFE_ROWS / folds.min(4) };
        let naive = Plan::by_rows("random rows", rows, experiments.folds, &experiments.seeds[..1]);
        let study =
            Study::run(rows, vec![plan, naive], &method, &outside, experiments.compare, progress)?;
        let claims = experiments.claims.iter().map(|claim| claim.clone().check(&study)).collect();
        Ok(Results { study, claims, rows_without_group, rows_left_out })
    }
}
