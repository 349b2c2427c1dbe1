//! The reproduction's page.

use super::published;
use super::reproduction::Reproduction;
use crate::report::experiments::{self, claim};
use crate::report::plot::Plot;
use crate::report::{Block, Cell, Page, Section, number, profile, table, text};
use crate::study::claims::Verdict;
use crate::study::{LENGTH, Protocol};

impl Reproduction {
    /// As executed, fold-local, and grouped by lineage.
    fn protocols(&self) -> [&Protocol; 3] {
        [1, 0, 2].map(|at| &self.study.protocols[at])
    }

    /// The findings in a few plain sentences.
    pub fn lead(&self) -> Vec<String> {
        let [executed, local, grouped] =
            self.protocols().map(|protocol| protocol.full().metrics.macro_f1);
        let (main, ceiling, clean) =
            (self.study.main(), self.noise_ceiling, self.macro_f1_on_clean_labels);
        let length = main.model(LENGTH).map_or(f64::NAN, |length| length.metrics.macro_f1);
        let lineages: Vec<_> = self.protocols()[2]
            .runs
            .iter()
            .map(|run| format!("{} {:.2}", run.fold, run.metrics.macro_f1))
            .collect();
        let meaning = match ceiling - local {
            ..0.01 => "So the headline measures the inverted labels, not the model.",
            _ => "So the model falls short of what these labels allow.",
        };
        let (matching, others): (Vec<_>, Vec<_>) = main.models[1..]
            .iter()
            .partition(|model| (model.metrics.macro_f1 - local).abs() <= 0.005);
        let others = others
            .iter()
            .map(|model| format!("{} {:.3}", model.name, model.metrics.macro_f1))
            .collect();
        let list =
            |names: Vec<String>| if names.is_empty() { "none".into() } else { names.join(", ") };
        let typed_in = published::REPORTED
            .iter()
            .flat_map(|reported| reported.figures.iter().map(|_| reported.hard_coded));
        let verdicts: Vec<_> =
            typed_in.zip(&self.claims).map(|(typed_in, claim)| (typed_in, claim.verdict)).collect();
        let count = |typed_in, verdict| {
            verdicts.iter().filter(|found| **found == (typed_in, verdict)).count()
        };
        let all = |typed_in| verdicts.iter().filter(|found| found.0 == typed_in).count();
        vec![
            format!(
                "The paper reports macro F1 {}. We measure {executed:.4} as it was executed, and {local:.4} with preprocessing fitted inside each fold, \
                 so that leak is worth {:+.4}. Length alone has {length:.4}.",
                published::HEADLINE,
                executed - local
            ),
            format!(
                "A classifier that knew every true label would have {ceiling:.4}, and against the true labels the model has {clean:.4}. {meaning}"
            ),
            format!(
                "On a template family that it has never seen, it has {grouped:.4} ({}), so sharing templates is worth {:+.4}. Masking library names such as strcpy takes the final fold-local run to {:.4}.",
                lineages.join(", "),
                local - grouped,
                self.study.diagnostics.cues_masked.macro_f1
            ),
            format!(
                "Of {} baselines and variants, {} come within 0.005 of the gated fusion. The others: {}.",
                main.models.len() - 1,
                matching.len(),
                list(others)
            ),
            format!(
                "Of the {} figures that the paper computed, {} are reproduced. Of the {} that it says were hard-coded, {} are contradicted and {} are not measured here.",
                all(false),
                count(false, Verdict::Reproduced),
                all(true),
                count(true, Verdict::Contradicted),
                count(true, Verdict::Unsupported)
            ),
        ]
    }

    pub(super) fn page(&self) -> Page {
        let mut protocols = experiments::protocols(
            &self.protocols(),
            "As executed, the vocabularies, SVD and scaling see every row before the split. Fold-local, they see only the rows that a run is fitted on; \
             the two differ in nothing else. Grouped by lineage, a whole template family is held out, with both its forms.",
        );
        let bars = self.protocols().map(|protocol| {
            (protocol.name.replace("fold-local, ", ""), protocol.full().metrics.macro_f1)
        });
        let bars: Vec<_> = [
            ("the paper".into(), published::HEADLINE),
            ("label-noise ceiling".into(), self.noise_ceiling),
        ]
        .into_iter()
        .chain(bars)
        .collect();
        let lineages: Vec<_> = self.protocols()[2]
            .runs
            .iter()
            .map(|run| (run.fold.clone(), run.metrics.macro_f1))
            .collect();
        protocols.blocks.insert(
            0,
            Block::Plots(vec![
                Plot::bars("Macro F1", &bars, 4),
                Plot::bars("Macro F1 on each held-out family", &lineages, 4),
            ]),
        );
        protocols.blocks.push(experiments::run_table(self.protocols()[2]));
        let study = &self.study;
        let sections = vec![
            protocols,
            self.comparison(),
            experiments::models(study.main()),
            experiments::folds(study),
            experiments::diagnostics(study),
            self.data(),
        ];
        Page { title: "The gated-fusion paper, reproduced".into(), lead: self.lead(), sections }
    }

    fn comparison(&self) -> Section {
        let entries = published::REPORTED
            .iter()
            .flat_map(|reported| reported.figures.iter().map(move |_| reported));
        let claims = entries.zip(&self.claims).map(|(reported, checked)| {
            let ours = if reported.entry == reported.model {
                String::new()
            } else {
                format!("here: {}", reported.model)
            };
            let origin = if reported.hard_coded { "hard-coded" } else { "computed" };
            [reported.place.into(), origin.into(), Cell::with(reported.entry, ours)]
                .into_iter()
                .chain(claim(checked))
                .collect()
        });
        let mut rows: Vec<Vec<Cell>> = claims.collect();
        let mut add = |place: &str, entry: String, what: &str, theirs: Cell, ours: Cell| {
            rows.push(vec![
                place.into(),
                "computed".into(),
                entry.into(),
                what.into(),
                theirs,
                ours,
                "".into(),
            ]);
        };
        for ((name, table), theirs) in
            ["all records", "subsample"].into_iter().zip(&self.tables).zip(published::CLASSES)
        {
            let vulnerable = table.numbers("vul").iter().sum::<f64>() as usize;
            add(
                "Table 1",
                name.into(),
                "safe",
                theirs[0].into(),
                (table.rows() - vulnerable).into(),
            );
            add("Table 1", name.into(), "vulnerable", theirs[1].into(), vulnerable.into());
        }
        for (seed, theirs) in
            published::DEVIATIONS.into_iter().filter(|(seed, _)| self.settings.seeds.contains(seed))
        {
            add(
                "Table 3",
                format!("seed {seed}"),
                "SD of macro F1",
                theirs.into(),
                experiments::seed_figures(self.study.main(), seed)[1].into(),
            );
        }
        let outcomes = ["true negatives", "false positives", "false negatives", "true positives"]
            .into_iter()
            .zip(published::CONFUSION);
        for ((what, theirs), &ours) in outcomes.zip(self.study.diagnostics.confusion.as_flattened())
        {
            add("Figure 10", "final fold".into(), what, theirs.into(), (ours as usize).into());
        }
        for ((kept, theirs), (_, ours)) in
            published::TRUNCATION.into_iter().zip(&self.study.diagnostics.truncation[1..])
        {
            add(
                "Figure 12",
                format!("{kept}% kept"),
                "macro F1",
                theirs.into(),
                ours.macro_f1.into(),
            );
        }
        let introduction = format!(
            "The paper is N. U. Khan's reproducibility audit of a gated-fusion pipeline (2026). Ours are from the fold-local protocol. {} \
             The last rows depend on the paper's own templates and random draws, which are lost, and get no verdict.",
            experiments::VERDICTS
        );
        Section {
            title: "The paper's figures beside ours",
            blocks: vec![
                text(introduction),
                table(&["where", "origin", "entry", "figure", "paper", "ours", "verdict"], rows),
            ],
        }
    }

    fn data(&self) -> Section {
        let (all, settings) = (self.tables[0].to_rows(), &self.settings.surrogate);
        let others = [
            ("inverted", "label_noise"),
            ("distractors", "distractor_count"),
            ("severity", "Score"),
        ];
        let findings = self.inspection.findings.iter().map(|finding| {
            vec![Cell::verdict(finding.severity), finding.kind.into(), (*finding.summary).into()]
        });
        let blocks = vec![
            text(format!(
                "Generated with seed {}: {:.1}% vulnerable, and then the first {:.0}% of the labels inverted. Cleaning removed {} exact copies.",
                settings.seed,
                100.0 * settings.prior,
                100.0 * settings.noise,
                number(self.copies_removed)
            )),
            profile::class_table([
                profile::classes("all records", all.iter()),
                profile::classes("subsample", self.rows.iter()),
            ]),
            profile::plots(
                &all,
                others.map(|(name, column)| (name, self.tables[0].numbers(column))).into(),
            ),
            text("The audit of the subsample finds:"),
            table(&["", "kind", "what"], findings),
            text(format!(
                "vulngate {}. SHA-256 of the subsample's labels and code: {}. Of model.vgm: {}.",
                self.version, self.sample_sha256, self.model_sha256
            )),
        ];
        Section { title: "The surrogate data", blocks }
    }
}
