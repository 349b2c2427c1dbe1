use crate::options::{StudyOptions, SurrogateOptions, ThresholdOptions, distinct_seeds};
use crate::terminal::{note, write_sentences};
use anyhow::Result;
use vulngate_trainer::paper::{Reproduction, Settings};
use vulngate_trainer::report::{Folder, ReportFile};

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
    threshold: ThresholdOptions,
    #[command(flatten)]
    surrogate: SurrogateOptions,
}

impl Reproduce {
    pub fn run(self) -> Result<()> {
        let seeds = distinct_seeds(&self.seeds)?;
        let folder = Folder::prepare(&self.study.out, &Reproduction::FILES, &self.study.inputs())?;
        let settings = Settings {
            surrogate: self.surrogate.settings(),
            sample: self.sample,
            folds: self.study.folds.into(),
            seeds,
            threshold: self.threshold.rule().unwrap_or_default(),
            predictions: self.study.predictions,
        };
        let reproduction = Reproduction::run(settings, &crate::terminal::progress_bar())?;
        let page = folder.path(ReportFile::Page);
        reproduction.write(folder)?;
        write_sentences(&reproduction.lead())?;
        note(format!("wrote {}", page.display()));
        Ok(())
    }
}
