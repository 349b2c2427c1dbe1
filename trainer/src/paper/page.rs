//! The reproduction's page and files.

use super::published::{self, Classes, Origin, Subject};
use super::reproduction::{Compared, Reproduction};
use crate::data::Row;
use crate::report::page::{Block, Cell, Page, Section, cells, table, text};
use crate::report::plot::Plot;
use crate::report::{Folder, ReportFile, diagnostics, experiments, profile, tables};
use crate::study::{Protocol, deviation};
use askama::Template;
use vulngate_host::output::OutputError;
use vulngate_host::text::{json_document, thousands};

impl Reproduction {
    /// The files that it writes.
    pub const FILES: [ReportFile; 6] = {
        use ReportFile::*;
        [Page, Json, Folds, Predictions, Model, Data]
    };

    /// Writes them. None replaces an older one before all are whole.
    pub fn write(&self, mut folder: Folder) -> Result<(), OutputError> {
        let plans: Vec<_> = self.study.protocols.iter().map(|protocol| &protocol.plan).collect();
        folder.add(ReportFile::Model, |out| out.write_all(&self.model))?;
        folder.add(ReportFile::Data, |out| out.write_all(&self.csv))?;
        folder.add(ReportFile::Folds, |out| tables::write_folds(out, &self.rows, &plans))?;
        folder.add(ReportFile::Predictions, |out| tables::write_predictions(out, &self.study))?;
        folder.add(ReportFile::Json, |mut out| json_document(&mut out, self))?;
        folder.add(ReportFile::Page, |out| self.page().write_into(out))?;
        folder.commit()
    }

    fn page(&self) -> Page {
        let records = self.records.to_rows();
        let mut sections = vec![
            self.protocols(),
            self.comparison(&records),
            experiments::models(&self.study),
            experiments::folds(&self.study),
        ];
        sections.extend(diagnostics::section(&self.study));
        sections.push(self.data(&records));
        Page { title: "The gated-fusion paper, reproduced", lead: self.lead(), sections }
    }

    fn protocols(&self) -> Section {
        let macro_f1 = |protocol: &Protocol| protocol.leading().estimate.metrics.macro_f1;
        let bars = [
            ("the paper".into(), published::HEADLINE),
            ("knowing the true labels".into(), self.noise_ceiling),
            ("as executed".into(), macro_f1(self.as_executed())),
            ("fold-local".into(), macro_f1(self.fold_local())),
            ("grouped by lineage".into(), macro_f1(self.by_lineage())),
        ];
        let families = self.by_lineage().runs.iter();
        let families: Vec<_> =
            families.map(|run| (run.fold.clone(), run.metrics.macro_f1)).collect();
        let plots = vec![
            Plot::bars("Macro F1", &bars, 4),
            Plot::bars("Macro F1 on each held-out family", &families, 4),
        ];
        let mut section = experiments::protocols(
            &[self.as_executed(), self.fold_local(), self.by_lineage()],
            "As executed, the vocabularies, SVD and scaling see every row before the split. \
             Fold-local, they see only the rows that a run is fitted on; the two differ in nothing \
             else. Grouped by lineage, a whole template family is held out, with both its forms.",
        );
        section.blocks.insert(0, Block::Plots(plots));
        section.blocks.push(experiments::run_table(self.by_lineage()));
        section
    }

    fn comparison(&self, records: &[Row]) -> Section {
        let introduction = format!(
            "The paper is N. U. Khan's reproducibility audit of a gated-fusion pipeline (2026). \
             Ours are from the fold-local protocol. {} The paper's folds were not ours, so for a \
             figure of a single fold the interval is where one more of our folds would \
             fall.",
            experiments::VERDICTS
        );
        let header = ["entry", "origin", "figure", "paper", "ours", "verdict"];
        let blocks = vec![
            text(introduction),
            table(&header, self.claims.iter().map(claim)),
            text(
                "These depend on the paper's random draws, or are only a bound, and get no \
                 verdict:",
            ),
            table(&["entry", "paper", "ours"], self.without_verdicts(records)),
        ];
        Section { title: "The paper's figures beside ours", blocks }
    }

    fn without_verdicts(&self, records: &[Row]) -> Vec<Vec<Cell>> {
        let mut lines = Vec::new();
        let classes = [
            ("all records", published::RECORDS, records),
            ("subsample", published::SUBSAMPLE, &self.rows),
        ];
        for (name, Classes { safe, vulnerable }, rows) in classes {
            let count = |class| rows.iter().filter(|row| row.vulnerable == class).count();
            lines.push(cells![Cell::with(format!("{name}: safe"), "Table 1"), safe, count(false)]);
            let entry = Cell::with(format!("{name}: vulnerable"), "Table 1");
            lines.push(cells![entry, vulnerable, count(true)]);
        }
        for (seed, theirs) in published::DEVIATIONS {
            if self.settings.seeds.contains(&seed) {
                let entry = Cell::with(format!("seed {seed}: SD of macro F1"), "Table 3");
                lines.push(cells![
                    entry,
                    theirs,
                    deviation(&self.fold_local().macro_f1_by_fold(seed))
                ]);
            }
        }
        let Some(found) = &self.study.diagnostics else { return lines };
        for (&(what, theirs), &ours) in
            published::CONFUSION.iter().zip(found.confusion.as_flattened())
        {
            let entry = Cell::with(format!("final fold: {what}"), "Figure 10");
            lines.push(cells![entry, theirs, ours as usize]);
        }
        let (kept, bound) = published::SHORTEST;
        let entry = Cell::with(format!("truncation to {kept}%: macro F1"), "Figure 12");
        let ours = found.truncated(kept).map(|cut| cut.one_fold.of(|figures| figures.macro_f1));
        lines.push(cells![entry, bound, ours]);
        lines
    }

    fn data(&self, records: &[Row]) -> Section {
        let settings = &self.settings.surrogate;
        let findings = self.inspection.findings.iter().map(|finding| {
            cells![finding.kind.to_string(), Cell::verdict(finding.severity), &*finding.summary]
        });
        let blocks = vec![
            text(format!(
                "Generated with seed {}: {:.1}% vulnerable, and then the first {:.1}% of the \
                 labels inverted. Cleaning removed {} exact copies.",
                settings.seed,
                100.0 * settings.prior,
                100.0 * settings.noise,
                thousands(self.copies_removed)
            )),
            profile::class_table([
                profile::classes("all records", records.iter()),
                profile::classes("subsample", self.rows.iter()),
            ]),
            profile::plots(records, self.records.numeric_columns()),
            text(format!("Findings of the subsample's audit: {}.", self.inspection.findings.len())),
            table(&["kind", "severity", "what"], findings),
            text(format!(
                "vulngate {}. SHA-256 of the subsample's labels and code: {}. Of model.vgm: {}.",
                self.version, self.sample_sha256, self.model_sha256
            )),
        ];
        Section { title: "The surrogate data", blocks }
    }
}

fn claim(Compared { checked, origin, reported }: &Compared) -> Vec<Cell> {
    let place = match reported.subject {
        Subject::Model(ours) if ours != reported.entry => {
            format!("{}; here {ours}", reported.place)
        }
        _ => reported.place.into(),
    };
    let origin = match origin {
        Origin::Computed => "computed",
        Origin::HardCoded => "hard-coded",
    };
    let mut row = cells![Cell::with(reported.entry, place), origin];
    row.extend(experiments::claim(checked));
    row
}
