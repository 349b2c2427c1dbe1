use super::Outcome;
use crate::options::{ColumnOptions, RecipeOptions, StudyOptions, list};
use crate::terminal::{counted, note, write_sentences};
use anyhow::{Context, Result, ensure};
use std::path::PathBuf;
use vulngate_host::output::{Kind, check_output};
use vulngate_trainer::audit::{CLEAN_FILES, Experiments, Material, Severity, Side, Split};
use vulngate_trainer::data::Field;
use vulngate_trainer::report::AuditReport;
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
    /// Stop at the findings, and train no models
    #[arg(long, conflicts_with_all = ["predictions", "claims"])]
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
        let parts =
            [(Side::Train, &self.data), (Side::Valid, &self.valid), (Side::Test, &self.test)];
        let (sides, paths): (Vec<_>, Vec<_>) = parts
            .iter()
            .flat_map(|(side, paths)| paths.iter().map(|path| (*side, path.clone())))
            .unzip();
        let experiments = self.experiments()?;
        self.study.prepare(&[&paths, self.claims.as_slice()].concat(), &experiments.seeds)?;
        if let Some(folder) = &self.write_clean {
            std::fs::create_dir_all(folder).with_context(|| folder.display().to_string())?;
            let kind = Kind { name: "data set in JSON Lines", beginnings: &[b"{"] };
            CLEAN_FILES
                .iter()
                .try_for_each(|name| check_output(&folder.join(name), kind, &paths))?;
        }
        let (data, progress) = (self.columns.read(&paths)?, crate::terminal::progress_bar());
        ensure!(!data.rows.is_empty(), "{}: no row has both code and a label", list(&paths));
        let material = Material::new(&data, &sides, &progress);
        let inspection = material.inspect(&progress)?;
        let cleaned = self
            .write_clean
            .as_ref()
            .map(|folder| material.clean(folder, &experiments))
            .transpose()?;
        // The findings are written even if the experiments fail: they often show why.
        let (results, failure) =
            match (!self.data_only).then(|| material.experiment(&experiments, &progress)) {
                Some(Err(failure)) => (None, Some(failure)),
                results => (results.and_then(Result::ok), None),
            };
        drop(progress);
        // Data too uniform to split still has findings, unless a split was asked for.
        let plan = results.is_none().then(|| material.main_plan(&experiments)).transpose();
        let plan = if self.split.is_some() { plan? } else { plan.unwrap_or_default() };
        let report = AuditReport::new(&data, &sides, &inspection, results.as_ref())?;
        report.write(&self.study.out, plan.as_ref())?;

        let lesser =
            inspection.findings.iter().filter(|finding| finding.severity != Severity::Serious);
        let mut sentences = report.lead();
        let after_serious = 1 + inspection.findings.len() - lesser.clone().count();
        sentences.splice(
            after_serious..after_serious,
            lesser.map(|finding| format!("{:?}: {}.", finding.severity, finding.summary)),
        );
        write_sentences(&sentences)?;
        for (folder, counts) in self.write_clean.iter().zip(cleaned) {
            CLEAN_FILES.iter().zip(counts).for_each(|(name, rows)| {
                note(format!("wrote {}: {}", folder.join(name).display(), counted(rows, "row")))
            });
        }
        note(format!("wrote {}", self.study.out.join("report.html").display()));
        if let Some(failure) = failure {
            return Err(anyhow::Error::from(failure)
                .context("the findings are written, but the experiments could not run"));
        }
        let is_serious = after_serious > 1 || results.is_some_and(|results| results.contradict());
        Ok(if self.fail && is_serious { Outcome::Findings } else { Outcome::Done })
    }

    fn experiments(&self) -> Result<Experiments> {
        let recipe = self.recipe.recipe();
        let split = self.split.map(|name| match name {
            SplitName::Given => Split::Given,
            SplitName::Random => Split::Random,
            SplitName::Commit => Split::Grouped(Field::Commit),
            SplitName::Cve => Split::Grouped(Field::Cve),
            SplitName::Project => Split::Grouped(Field::Project),
            SplitName::Lineage => Split::Grouped(Field::Lineage),
            SplitName::Chronological => Split::Chronological,
        });
        Ok(Experiments {
            split,
            folds: self.study.folds.into(),
            seeds: if self.seeds.is_empty() { vec![recipe.seed] } else { self.seeds.clone() },
            recipe,
            compare: !self.no_ablations,
            predictions: self.study.predictions.clone(),
            claims: self.claims.as_deref().map(Claim::read).transpose()?.unwrap_or_default(),
        })
    }
}
