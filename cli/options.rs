//! Options that several commands share.

use crate::terminal::{counted, note};
use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};
use std::io::Read;
use std::path::{Path, PathBuf};
use vulngate_core::model::format::MAX_BYTES;
use vulngate_core::{BUILTIN_MODEL, IndexedModel, Model};
use vulngate_trainer::Recipe;
use vulngate_trainer::data::{Columns, Dataset, Field, Table, Taken};
use vulngate_trainer::output::check_writable;
use vulngate_trainer::recipe::{DEFAULT_SEED, Loss};
use vulngate_trainer::report::REPORT_FILES;
use vulngate_trainer::surrogate;

#[derive(Args)]
pub struct ModelOption {
    /// A model written by `train` [default: the built-in one]
    #[arg(long, value_name = "FILE")]
    pub model: Option<PathBuf>,
}

impl ModelOption {
    /// The model and its file's bytes, which last as long as the program.
    pub fn load(&self) -> Result<(Model<'static>, &'static [u8])> {
        let Some(path) = &self.model else {
            return Ok((Model::builtin().context("the built-in model")?, BUILTIN_MODEL));
        };
        let load = || {
            let mut bytes = Vec::new();
            // Far past any format's size, so that a later release's model is still recognised.
            std::fs::File::open(path)?.take(100 * MAX_BYTES as u64).read_to_end(&mut bytes)?;
            let bytes = &*bytes.leak();
            anyhow::Ok((Model::from_bytes(bytes)?, bytes))
        };
        load().with_context(|| path.display().to_string())
    }

    pub fn indexed(&self) -> Result<IndexedModel<'static>> {
        Ok(IndexedModel::new(self.load()?.0))
    }
}

#[derive(Args)]
#[command(next_help_heading = "Columns (found by their usual names unless given)")]
pub struct ColumnOptions {
    /// The function's source, before any fix
    #[arg(long, value_name = "NAME")]
    code_column: Option<String>,
    /// 1 or true if it is vulnerable
    #[arg(long, value_name = "NAME")]
    label_column: Option<String>,
    /// Its project
    #[arg(long, value_name = "NAME")]
    project_column: Option<String>,
    /// Its commit
    #[arg(long, value_name = "NAME")]
    commit_column: Option<String>,
    /// Its CVE
    #[arg(long, value_name = "NAME")]
    cve_column: Option<String>,
    /// Its CWE
    #[arg(long, value_name = "NAME")]
    cwe_column: Option<String>,
    /// Its date
    #[arg(long, value_name = "NAME")]
    date_column: Option<String>,
    /// What it shares with its fix
    #[arg(long, value_name = "NAME")]
    pair_column: Option<String>,
}

impl ColumnOptions {
    pub fn columns(&self, table: Table) -> Columns {
        let options = [
            (Field::Code, &self.code_column),
            (Field::Label, &self.label_column),
            (Field::Project, &self.project_column),
            (Field::Commit, &self.commit_column),
            (Field::Cve, &self.cve_column),
            (Field::Cwe, &self.cwe_column),
            (Field::Date, &self.date_column),
            (Field::Pair, &self.pair_column),
        ];
        let named = options.into_iter().filter_map(|(field, name)| Some((field, name.clone()?)));
        Columns { named: named.collect(), table }
    }

    /// Reads labelled files, and says what was taken from each and what was not.
    pub fn read(&self, paths: &[PathBuf]) -> Result<Dataset> {
        let data = Dataset::read(paths, &self.columns(Table::Labelled))?;
        for source in &data.sources {
            let path = source.path.display();
            note(format!("{path}: {}{}", counted(source.rows, "row"), describe(&source.columns)));
            for (lines, lack) in
                [(&source.without_code, "code"), (&source.without_label, "a label")]
            {
                if let Some(first) = lines.first() {
                    let rows = counted(lines.len(), "row");
                    note(format!(
                        "{path}: left out {rows} without {lack}, the first at line {first}"
                    ));
                }
            }
        }
        Ok(data)
    }
}

pub fn describe(columns: &Taken) -> String {
    columns.iter().map(|(field, name)| format!(", {field} from `{name}`")).collect()
}

pub fn list(paths: &[PathBuf]) -> String {
    paths.iter().map(|path| path.display().to_string()).collect::<Vec<_>>().join(", ")
}

#[derive(Clone, Copy, ValueEnum)]
enum RecipeName {
    /// The best that we know for real code; ignores comments and layout
    Default,
    /// The pipeline of the paper, on raw text
    Paper,
}

#[derive(Args)]
pub struct RecipeOptions {
    /// How text is read and the model is fitted
    #[arg(long, value_enum, default_value = "default")]
    recipe: RecipeName,
    /// The source of every random choice
    #[arg(long, value_name = "N", default_value_t = DEFAULT_SEED)]
    seed: u64,
    /// Use the focal loss with this exponent, such as 2
    #[arg(long, value_name = "GAMMA", default_value_t = 0.0, value_parser = within(0.0, 10.0))]
    focal_gamma: f64,
    /// Move each label this far towards a half, such as 0.1 [default: 0.01; for `paper`, 0]
    #[arg(long, value_name = "SHARE", value_parser = within(0.0, 0.9))]
    label_smoothing: Option<f64>,
}

impl RecipeOptions {
    pub fn recipe(&self) -> Recipe {
        let base = match self.recipe {
            RecipeName::Default => Recipe::default(),
            RecipeName::Paper => Recipe::paper(),
        };
        let loss = Loss {
            focal_gamma: self.focal_gamma as f32,
            label_smoothing: self
                .label_smoothing
                .map_or(base.loss.label_smoothing, |share| share as f32),
        };
        Recipe { seed: self.seed, loss, ..base }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Surrogate data")]
pub struct SurrogateOptions {
    /// Distinct records; exact copies are added in the paper's proportion
    #[arg(long, value_name = "N", default_value_t = surrogate::RECORDS as u32, value_parser = clap::value_parser!(u32).range(1..=5_000_000))]
    rows: u32,
    /// The share that is vulnerable before labels are inverted
    #[arg(long, value_name = "SHARE", default_value_t = surrogate::Settings::default().prior, value_parser = within(0.0, 1.0))]
    prior: f64,
    /// The share, from the first record on, whose labels are inverted
    #[arg(long, value_name = "SHARE", default_value_t = surrogate::Settings::default().noise, value_parser = within(0.0, 1.0))]
    noise: f64,
    /// The generator's seed
    #[arg(long, value_name = "N", default_value_t = DEFAULT_SEED)]
    seed: u64,
}

impl SurrogateOptions {
    pub fn settings(&self) -> surrogate::Settings {
        surrogate::Settings {
            records: self.rows as usize,
            prior: self.prior,
            noise: self.noise,
            seed: self.seed,
        }
    }
}

#[derive(Args)]
pub struct StudyOptions {
    /// The folder for the report
    #[arg(long, value_name = "DIR")]
    pub out: PathBuf,
    /// Folds per seed
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = clap::value_parser!(u8).range(2..=20))]
    pub folds: u8,
    /// Add another model's predictions, made on the folds in an earlier report's folds.csv
    #[arg(long, value_name = "NAME=FILE", value_parser = named_file)]
    pub predictions: Vec<(String, PathBuf)>,
}

fn named_file(text: &str) -> Result<(String, PathBuf), &'static str> {
    let parts = text.split_once('=').filter(|(name, file)| !name.is_empty() && !file.is_empty());
    parts.map(|(name, file)| (name.into(), file.into())).ok_or("expected NAME=FILE")
}

impl StudyOptions {
    /// Makes the folder, and fails now rather than after the work.
    pub fn prepare(&self, inputs: &[PathBuf], seeds: &[u64]) -> Result<()> {
        ensure!(
            (1..seeds.len()).all(|at| !seeds[..at].contains(&seeds[at])),
            "--seeds names a seed twice"
        );
        let inputs: Vec<_> =
            inputs.iter().chain(self.predictions.iter().map(|(_, path)| path)).cloned().collect();
        REPORT_FILES.iter().try_for_each(|name| refuse_overwrite(&self.out.join(name), &inputs))?;
        let made = std::fs::create_dir_all(&self.out)
            .and_then(|()| check_writable(&self.out.join(REPORT_FILES[0])));
        made.with_context(|| format!("cannot write to {}", self.out.display()))
    }
}

pub fn refuse_overwrite(output: &Path, inputs: &[PathBuf]) -> Result<()> {
    let existing = output.canonicalize().ok();
    let is_input =
        existing.is_some() && inputs.iter().any(|input| input.canonicalize().ok() == existing);
    ensure!(
        !is_input,
        "{} is an input and would be overwritten: write elsewhere",
        output.display()
    );
    Ok(())
}

/// Parses a number in a closed range.
pub fn within(low: f64, high: f64) -> impl Fn(&str) -> Result<f64, String> + Clone {
    move |text| {
        let number = text.parse().ok().filter(|number| (low..=high).contains(number));
        number.ok_or_else(|| format!("expected a number from {low} to {high}"))
    }
}
