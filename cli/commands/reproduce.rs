use crate::options::{StudyOptions, SurrogateOptions};
use crate::terminal::{note, write_sentences};
use anyhow::Result;
use vulngate_trainer::paper::{Reproduction, Settings};

#[derive(clap::Args)]
pub struct Reproduce {
    /// The rows of the modelling subsample
    #[arg(long, value_name = "N", default_value_t = Settings::default().sample)]
    sample: usize,
    /// The seeds of the folds and the fits
    #[arg(long, value_name = "N,...", value_delimiter = ',', default_value = "42,123,456")]
    seeds: Vec<u64>,
    #[command(flatten)]
    study: StudyOptions,
    #[command(flatten)]
    surrogate: SurrogateOptions,
}

impl Reproduce {
    pub fn run(self) -> Result<()> {
        self.study.prepare(&[], &self.seeds)?;
        let StudyOptions { out, folds, predictions } = self.study;
        let settings = Settings {
            surrogate: self.surrogate.settings(),
            sample: self.sample,
            folds: folds.into(),
            seeds: self.seeds,
            predictions,
        };
        let reproduction = Reproduction::run(settings, &crate::terminal::progress_bar())?;
        reproduction.write(&out)?;
        write_sentences(&reproduction.lead())?;
        note(format!("wrote {}", out.join("report.html").display()));
        Ok(())
    }
}
