//! The surrogate's settings, and where a study's report goes.

use super::within;
use anyhow::{Result, ensure};
use clap::Args;
use std::path::PathBuf;
use vulngate_trainer::fit::recipe::DEFAULT_SEED;
use vulngate_trainer::paper::surrogate;

#[derive(Args)]
#[command(next_help_heading = "Surrogate data")]
pub struct SurrogateOptions {
    /// Distinct records; exact copies are added in the paper's proportion
    #[arg(long, value_name = "N", default_value_t = surrogate::RECORDS as u32)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=5_000_000))]
    rows: u32,
    /// The share that is vulnerable before labels are inverted
    #[arg(long, value_name = "SHARE", default_value_t = surrogate::Settings::default().prior)]
    #[arg(value_parser = within(0.0, 1.0))]
    prior: f64,
    /// The share, from the first record on, whose labels are inverted
    #[arg(long, value_name = "SHARE", default_value_t = surrogate::Settings::default().noise)]
    #[arg(value_parser = within(0.0, 1.0))]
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
    #[arg(long, value_name = "N", default_value_t = 4)]
    #[arg(value_parser = clap::value_parser!(u8).range(2..=20))]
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
    /// The files that these options read.
    pub fn inputs(&self) -> Vec<PathBuf> {
        self.predictions.iter().map(|(_, path)| path.clone()).collect()
    }
}

pub fn distinct_seeds(seeds: &[u64]) -> Result<Vec<u64>> {
    let are_distinct = (1..seeds.len()).all(|at| !seeds[..at].contains(&seeds[at]));
    ensure!(are_distinct, "--seeds names a seed twice");
    Ok(seeds.into())
}
