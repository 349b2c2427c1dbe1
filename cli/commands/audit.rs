use super::Outcome;
use crate::options::{ColumnOptions, RecipeOptions, StudyOptions, distinct_seeds, list};
use crate::terminal::{counted, note, progress_bar, write_sentences};
use anyhow::{Context, Result, ensure};
use std::path::PathBuf;
use vulngate_trainer::audit::{self, Settings, Side, Split};
use vulngate_trainer::data::{Field, Table};
use vulngate_trainer::report::{AuditFolders, AuditReport, ReportFile};
use vulngate_trainer::study::Models;
use vulngate_trainer::study::claims::Claim;

#[derive(Clone, Copy, clap::ValueEnum)]
enum SplitName {
    /// As --valid and --test give it
    Given,
    Random,
    Commit,
    Cve,
    Project,
    /// By the `lineage` column of generated data
    Lineage,
    /// The latest fifth is the test
    Chronological,
}

#[derive(clap::Args)]
pub struct Audit {
    /// Labelled functions: the whole set, or its training part
    #[arg(required = true)]
    data: Vec<PathBuf>,
    /// The publisher's validation part
    #[arg(long, value_name = "FILE")]
    valid: Vec<PathBuf>,
    /// The publisher's test part
    #[arg(long, value_name = "FILE")]
    test: Vec<PathBuf>,
    /// Train no models: stop at the findings, and judge any --predictions beside length alone
    #[arg(long)]
    data_only: bool,
    /// Train only the full model, without the ablations
    #[arg(long)]
    no_ablations: bool,
    /// How to divide the rows; near duplicates always stay together [default: given, else commit or cve, else random]
    #[arg(long, value_enum)]
    split: Option<SplitName>,
    /// Repeat the experiments with each of these [default: --seed]
    #[arg(long, value_name = "N,...", value_delimiter = ',')]
    seeds: Vec<u64>,
    /// Check this table of model, metric and value
    #[arg(long, value_name = "FILE")]
    claims: Option<PathBuf>,
    /// Write deduplicated, grouped splits to this folder
    #[arg(long, value_name = "DIR")]
    write_clean: Option<PathBuf>,
    /// Keep only the first of each label among near duplicates, in the folds and the clean splits
    #[arg(long)]
    drop_near_duplicates: bool,
    /// The column that names each row in rows.csv [default: the first that looks like one]
    #[arg(long, value_name = "NAME")]
    id_column: Option<String>,
    /// Exit 1 on a serious finding or a contradicted claim
    #[arg(long)]
    fail: bool,
    #[command(flatten)]
    study: StudyOptions,
    #[command(flatten)]
    recipe: RecipeOptions,
    #[command(flatten)]
    columns: ColumnOptions,
}

impl Audit {
    pub fn run(self) -> Result<Outcome> {
        let (sides, paths) = self.files();
        let settings = self.settings()?;
        let inputs = [&paths, self.claims.as_slice(), &self.study.inputs()].concat();
        let clean = self.write_clean.as_deref();
        let folders = AuditFolders::prepare(&self.study.out, clean, &settings, &inputs)?;
        let data = self.columns.read_as(Table::Whole, self.id_column.as_deref(), &paths)?;
        ensure!(!data.rows.is_empty(), "{}: no row has both code and a label", list(&paths));
        let audit = audit::Audit::run(&data, &sides, &settings, &progress_bar())?;

        let mut written = Vec::new();
        if let (Some(folder), Some(clean)) = (&folders.clean, &audit.clean) {
            for (&side, &rows) in &clean.sizes {
                let path = folder.path(ReportFile::Clean(side));
                written.push(format!("wrote {}: {}", path.display(), counted(rows, "row")));
            }
        }
        written.push(format!("wrote {}", folders.report.path(ReportFile::Page).display()));
        let report = AuditReport::new(&audit);
        report.write(folders)?;
        write_sentences(&report.sentences())?;
        written.into_iter().for_each(note);
        let outcome =
            if self.fail && audit.is_serious() { Outcome::Findings } else { Outcome::Done };
        let finished = audit.failure.map_or(Ok(outcome), Err);
        finished.context("the findings are written, but the experiments could not run")
    }

    /// Each file's side and path, in the order that numbers the rows.
    fn files(&self) -> (Vec<Side>, Vec<PathBuf>) {
        let parts =
            [(Side::Train, &self.data), (Side::Valid, &self.valid), (Side::Test, &self.test)];
        let files = parts
            .into_iter()
            .flat_map(|(side, paths)| paths.iter().map(move |path| (side, path.clone())));
        files.unzip()
    }

    fn settings(&self) -> Result<Settings> {
        let settings = Settings {
            split: self.split.map(Split::from),
            folds: self.study.folds.into(),
            seeds: distinct_seeds(&self.seeds)?,
            drop_near_duplicates: self.drop_near_duplicates,
            clean: self.write_clean.is_some(),
            models: match (self.data_only, self.no_ablations) {
                (true, _) => Models::None,
                (false, true) => Models::Full,
                (false, false) => Models::All,
            },
            recipe: self.recipe.recipe(),
            predictions: self.study.predictions.clone(),
            claims: self.claims.as_deref().map(Claim::read).transpose()?.unwrap_or_default(),
        };
        let has_figures = settings.has_experiments() || self.claims.is_none();
        ensure!(
            has_figures,
            "with --data-only, --claims needs --predictions to check them against"
        );
        Ok(settings)
    }
}

impl From<SplitName> for Split {
    fn from(name: SplitName) -> Self {
        match name {
            SplitName::Given => Self::Given,
            SplitName::Random => Self::Random,
            SplitName::Commit => Self::Grouped(Field::Commit),
            SplitName::Cve => Self::Grouped(Field::Cve),
            SplitName::Project => Self::Grouped(Field::Project),
            SplitName::Lineage => Self::Grouped(Field::Lineage),
            SplitName::Chronological => Self::Chronological,
        }
    }
}
