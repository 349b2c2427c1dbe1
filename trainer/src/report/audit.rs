//! The report of an audit.

use super::plot::Plot;
use super::{Block, Cell, Page, Section, experiments, hex, number, profile, table, text};
use crate::audit::{AuditError, Inspection, Results, Severity, Side};
use crate::data::Dataset;
use crate::study::claims::Verdict;
use crate::study::{LENGTH, Plan};
use serde::Serialize;
use sha2::{Digest, Sha256};
use std::collections::BTreeMap;
use std::io::{BufRead, BufReader};
use std::path::Path;

#[derive(Serialize)]
struct File {
    path: String,
    split: Side,
    sha256: String,
    rows: usize,
    rows_without_code: usize,
    rows_without_label: usize,
    columns: BTreeMap<String, String>,
}

/// All that an audit found. It serialises as `report.json`.
#[derive(Serialize)]
pub struct AuditReport<'a> {
    version: &'static str,
    files: Vec<File>,
    #[serde(flatten)]
    inspection: &'a Inspection,
    #[serde(flatten)]
    results: Option<&'a Results>,
    #[serde(skip)]
    data: &'a Dataset,
}

fn sha256(path: &Path) -> std::io::Result<String> {
    let (mut file, mut hasher) =
        (BufReader::with_capacity(1 << 20, std::fs::File::open(path)?), Sha256::new());
    while let block @ [_, ..] = file.fill_buf()? {
        hasher.update(block);
        let len = block.len();
        file.consume(len);
    }
    Ok(hex(&hasher.finalize()))
}

impl<'a> AuditReport<'a> {
    /// Reads the files once more, for their checksums.
    pub fn new(
        data: &'a Dataset,
        sides: &[Side],
        inspection: &'a Inspection,
        results: Option<&'a Results>,
    ) -> Result<Self, AuditError> {
        let files = data.sources.iter().zip(sides).map(|(source, &split)| {
            Ok(File {
                path: source.path.display().to_string(),
                split,
                sha256: sha256(&source.path).map_err(AuditError::writing(&source.path))?,
                rows: source.rows,
                rows_without_code: source.without_code.len(),
                rows_without_label: source.without_label.len(),
                columns: source
                    .columns
                    .iter()
                    .map(|(field, name)| (name.clone(), field.to_string()))
                    .collect(),
            })
        });
        Ok(Self {
            version: env!("CARGO_PKG_VERSION"),
            files: files.collect::<Result<_, AuditError>>()?,
            inspection,
            results,
            data,
        })
    }

    /// The findings in a few plain sentences.
    pub fn lead(&self) -> Vec<String> {
        let (rows, findings) = (&self.data.rows, &self.inspection.findings);
        let with = |severity| findings.iter().filter(move |finding| finding.severity == severity);
        let vulnerable =
            100.0 * rows.iter().filter(|row| row.vulnerable).count() as f64 / rows.len() as f64;
        let [serious, warnings, notes] = [Severity::Serious, Severity::Warning, Severity::Note]
            .map(|severity| with(severity).count());
        let mut lead = vec![format!(
            "{} functions, {vulnerable:.1}% labelled vulnerable. Serious findings: {serious}. Warnings: {warnings}. Notes: {notes}.",
            number(rows.len())
        )];
        lead.extend(
            with(Severity::Serious).map(|finding| format!("Serious: {}.", finding.summary)),
        );
        let Some(Results { study, claims, .. }) = self.results else { return lead };
        let (main, [honest, naive]) =
            (study.main(), [0, 1].map(|at| study.protocols[at].full().metrics));
        let length = main.model(LENGTH).map(|length| length.metrics).unwrap_or_default();
        lead.push(format!(
            "With the split \"{}\", the gated model has PR-AUC {:.3} and F1 {:.3}; length alone has {:.3} and {:.3}.",
            main.name, honest.pr_auc, honest.f1, length.pr_auc, length.f1
        ));
        lead.push(format!(
            "Splitting the rows at random would have shown PR-AUC {:.3} ({:+.3}) and F1 {:.3} ({:+.3}).",
            naive.pr_auc, naive.pr_auc - honest.pr_auc, naive.f1, naive.f1 - honest.f1
        ));
        let count = |verdict| claims.iter().filter(|claim| claim.verdict == verdict).count();
        let [reproduced, contradicted, unsupported] =
            [Verdict::Reproduced, Verdict::Contradicted, Verdict::Unsupported].map(count);
        lead.extend((!claims.is_empty()).then(|| format!("Claims: {reproduced} reproduced, {contradicted} contradicted, {unsupported} unsupported.")));
        lead
    }

    /// Writes the report's files. `plan` gives the folds when there were no experiments.
    pub fn write(&self, folder: &Path, plan: Option<&Plan>) -> Result<(), AuditError> {
        let (mut sections, study) = (
            vec![self.findings(), self.shortcuts(), self.profile()],
            self.results.map(|results| &results.study),
        );
        if let Some(Results { study, claims, rows_without_group, rows_left_out }) = self.results {
            let introduction = format!(
                "The first protocol is the one to believe. The second splits all rows at random, as many papers do, and so lets copies and related functions cross. \
                 Rows without the grouping value: {}. Rows left out of the first, for having no date or for tying two sides together: {}.",
                number(*rows_without_group),
                number(*rows_left_out)
            );
            sections.push(experiments::protocols(
                &study.protocols.iter().collect::<Vec<_>>(),
                &introduction,
            ));
            sections.extend((!claims.is_empty()).then(|| experiments::claims(claims)));
            sections.extend([
                experiments::models(study.main()),
                experiments::folds(study),
                experiments::diagnostics(study),
            ]);
        }
        let plans: Vec<_> = study.map(|study| &study.main().plan).or(plan).into_iter().collect();
        let page =
            Page { title: "Audit of a vulnerability data set".into(), lead: self.lead(), sections };
        super::write((folder, Default::default()), &page, self, &self.data.rows, &plans, study)
    }

    fn findings(&self) -> Section {
        let rows = self.inspection.findings.iter().map(|finding| {
            let summary = Cell::with(&finding.summary, finding.examples.join("\n"));
            vec![
                Cell::verdict(finding.severity),
                finding.kind.into(),
                finding.count.into(),
                summary,
                finding.advice.into(),
            ]
        });
        let block = match self.inspection.findings.is_empty() {
            true => text("None of the checks found anything."),
            false => table(&["", "kind", "rows", "what, with examples", "what to do"], rows),
        };
        Section { title: "Findings", blocks: vec![block] }
    }

    fn shortcuts(&self) -> Section {
        let probes = &self.inspection.shortcuts;
        let rows = probes.iter().map(|probe| {
            vec![
                probe.sees.into(),
                probe.roc_auc.into(),
                probe.roc_auc_within_length_bands.into(),
                probe.f1.into(),
            ]
        });
        let bars: Vec<_> = probes
            .iter()
            .map(|probe| (probe.sees.into(), probe.roc_auc_within_length_bands))
            .collect();
        let blocks = vec![
            text(
                "Each probe is a classifier that sees only one aspect of a row. Chance is 0.5. Long functions have more of everything, \
                  so the figure within bands of length is the one that shows a shortcut of its own. A probe needs ten distinct rows of each class.",
            ),
            table(&["sees only", "ROC-AUC", "within bands of length", "F1"], rows),
            Block::Plots(vec![Plot::bars("ROC-AUC within bands of length", &bars, 3)]),
        ];
        Section { title: "Shortcuts", blocks }
    }

    fn profile(&self) -> Section {
        let classes = self.files.iter().enumerate().map(|(at, file)| {
            profile::classes(&file.path, self.data.rows.iter().filter(|row| row.source == at))
        });
        let files = self.files.iter().enumerate().map(|(at, file)| {
            let columns: Vec<_> =
                file.columns.iter().map(|(name, field)| format!("{field} from {name}")).collect();
            vec![
                at.into(),
                (*file.path).into(),
                file.split.to_string().into(),
                columns.join(", ").into(),
                (*file.sha256).into(),
            ]
        });
        let files = table(&["file", "path", "split", "columns", "SHA-256"], files);
        Section {
            title: "Data",
            blocks: vec![
                profile::class_table(classes),
                profile::plots(&self.data.rows, Vec::new()),
                files,
            ],
        }
    }
}
