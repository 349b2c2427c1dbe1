//! The sections that describe a study.

use super::page::{Block, Cell, Section, cells, table, text};
use super::plot::Plot;
use crate::evaluation::Metrics;
use crate::study::claims::Checked;
use crate::study::{Measured, ModelName, Protocol, Ranged, Study, Verdicts, deviation, mean};
use vulngate_host::text::thousands;

/// A figure's name, and how to find it.
#[derive(Clone, Copy)]
struct Figure(&'static str, fn(&Metrics) -> f64);

const MACRO_F1: Figure = Figure("macro F1", |m| m.macro_f1);
const F1: Figure = Figure("F1", |m| m.f1);
const PR_AUC: Figure = Figure("PR-AUC", |m| m.pr_auc);
const ROC_AUC: Figure = Figure("ROC-AUC", |m| m.roc_auc);
const AT_THE_THRESHOLD: [Figure; 8] = [
    MACRO_F1,
    Figure("macro precision", |m| m.macro_precision),
    Figure("macro recall", |m| m.macro_recall),
    F1,
    Figure("precision", |m| m.precision),
    Figure("recall: vulnerable", |m| m.recall),
    Figure("recall: safe", |m| m.specificity),
    Figure("MCC", |m| m.mcc),
];
const WITHOUT_A_THRESHOLD: [Figure; 6] = [
    PR_AUC,
    ROC_AUC,
    Figure("F1 at the best threshold", |m| m.best_f1),
    Figure("Brier", |m| m.brier),
    Figure("NLL", |m| m.nll),
    Figure("ECE", |m| m.ece),
];

fn figure(model: Option<&Measured>, Figure(_, of): Figure) -> Cell {
    model.map(|model| model.estimate.of(of)).into()
}

/// What follows a figure that rests on verdicts which are not made as the others are.
pub(super) fn threshold_note(verdicts: Verdicts) -> &'static str {
    match verdicts {
        Verdicts::Alike => "",
        Verdicts::Own => " by its own verdicts",
        Verdicts::AtHalf => " at an untuned threshold of 0.5",
    }
}

pub(crate) fn protocols(order: &[&Protocol], introduction: &str) -> Section {
    let rows = order.iter().map(|protocol| {
        let leading = Some(protocol.leading());
        let length = protocol.model(&ModelName::Length);
        cells![
            Cell::with(&protocol.name, protocol.leading().name.to_string()),
            protocol.runs.len(),
            figure(leading, MACRO_F1),
            figure(protocol.model(&ModelName::Uncalibrated), MACRO_F1),
            figure(leading, F1),
            figure(leading, PR_AUC),
            figure(leading, ROC_AUC),
            figure(length, MACRO_F1),
            figure(length, PR_AUC),
        ]
    });
    let header = [
        "protocol",
        "runs",
        "macro F1",
        "macro F1 at a raw 0.5",
        "F1",
        "PR-AUC",
        "ROC-AUC",
        "length alone: macro F1",
        "length alone: PR-AUC",
    ];
    let method = "Figures are means over runs, with 95% bootstrap intervals below them. Each of \
        vulngate's own models is calibrated, and given its threshold, on rows that it is neither \
        fitted nor tested on. \"A raw 0.5\" is the paper's rule for the gated model instead: no \
        calibration, and a threshold of 0.5. PR-AUC and ROC-AUC need no threshold.";
    Section {
        title: "Protocols",
        blocks: vec![text(introduction), table(&header, rows), text(method)],
    }
}

pub(crate) fn models(study: &Study) -> Section {
    let protocol = study.main();
    let figures = |figures: &[Figure], notes_threshold: bool| {
        let header: Vec<_> = ["model"].into_iter().chain(figures.iter().map(|it| it.0)).collect();
        let row = |model: &Measured| {
            let note = if notes_threshold { threshold_note(model.verdicts) } else { "" };
            let mut row = vec![Cell::with(model.name.to_string(), note.trim())];
            row.extend(figures.iter().map(|&it| figure(Some(model), it)));
            row
        };
        table(&header, protocol.models.iter().map(row))
    };
    let mut blocks = vec![
        text(how_models_were_tested(study)),
        Block::Plots(vec![precision_recall(protocol)]),
        figures(&AT_THE_THRESHOLD, true),
        figures(&WITHOUT_A_THRESHOLD, false),
    ];
    if let Some(base) = protocol.model(&ModelName::Full).or(protocol.model(&ModelName::Length)) {
        let others = protocol.models.iter().filter(|model| model.name != base.name);
        blocks.push(text(format!("Each model less {}, on the same resamples:", base.name)));
        let rows = others.map(|model| difference(model, base));
        blocks.push(table(&["model", "macro F1", "verdict", "PR-AUC", "verdict"], rows));
    }
    Section { title: "Models", blocks }
}

fn how_models_were_tested(study: &Study) -> String {
    let protocol = study.main();
    let mut text = match &*study.folds_taken_on_trust {
        [] => format!("Every model was tested on the same folds, those of \"{}\".", protocol.name),
        names => format!(
            "Every model is measured on the folds of \"{}\". The predictions of {} do not say \
             which folds they were made on, so that is taken on trust.",
            protocol.name,
            names.join(", ")
        ),
    };
    if protocol.sampled_safe_rows {
        text += " To save time, vulngate's own were fitted on every vulnerable training row and a \
                 sample of the safe ones, and are calibrated and tested at the true prevalence.";
    }
    let units = thousands(protocol.resampled_units);
    text + &format!(
        " The intervals resample {units} groups or rows, with each one's seeds together."
    )
}

fn precision_recall(protocol: &Protocol) -> Plot {
    use ModelName::*;
    let shown = protocol.models.iter().filter(|it| matches!(it.name, Full | Length | Outside(_)));
    let curves = shown.map(|model| {
        let points = model.precision_recall.iter().map(|point| (point.recall, point.precision));
        (model.name.to_string(), points.collect())
    });
    Plot::lines("Precision and recall", "recall", "precision", curves.collect())
}

fn difference(model: &Measured, base: &Measured) -> Vec<Cell> {
    let difference = model.minus(base);
    let mut row = cells![model.name.to_string()];
    for Figure(_, of) in [MACRO_F1, PR_AUC] {
        let Ranged { value, low, high } = difference.of(of);
        if value.is_nan() {
            row.extend(cells![value, "not comparable"]);
            continue;
        }
        let verdict = match (low > 0.0, high < 0.0) {
            (true, _) => "better",
            (_, true) => "worse",
            _ => "no clear difference",
        };
        let interval = format!("{low:+.4} to {high:+.4}");
        row.extend(cells![Cell::with(format!("{value:+.4}"), interval), verdict]);
    }
    row
}

pub(crate) fn run_table(protocol: &Protocol) -> Block {
    let rows = protocol.runs.iter().map(|run| {
        cells![
            format!("seed {}, fold {}", run.seed, run.fold),
            run.safe,
            run.vulnerable,
            run.metrics.macro_f1,
            run.metrics.pr_auc,
            run.metrics.roc_auc,
            run.length.macro_f1,
            run.length.pr_auc,
        ]
    });
    let header = [
        "run",
        "safe",
        "vulnerable",
        "macro F1",
        "PR-AUC",
        "ROC-AUC",
        "length alone: macro F1",
        "length alone: PR-AUC",
    ];
    table(&header, rows)
}

pub(crate) fn folds(study: &Study) -> Section {
    let main = study.main();
    let seeds = main.plan.seeds().into_iter().map(|seed| {
        let folds = main.macro_f1_by_fold(seed);
        cells![format!("seed {seed}"), mean(&folds), deviation(&folds)]
    });
    let blocks = vec![
        text(format!("Those of {}:", main.leading().name)),
        run_table(main),
        table(&["", "mean macro F1", "SD over folds"], seeds),
    ];
    Section { title: "Folds and seeds", blocks }
}

/// The cells of a claim: its metric and value, ours, and the verdict.
pub(crate) fn claim(Checked { claim, measured, verdict }: &Checked) -> Vec<Cell> {
    cells![&*claim.metric, claim.value, *measured, Cell::verdict(verdict)]
}

pub(crate) const VERDICTS: &str = "A figure is reproduced if it lies in our 95% interval, \
    contradicted if it lies outside, and unsupported if nothing here measures it.";

pub(crate) fn claims(claims: &[Checked]) -> Section {
    let row = |checked: &Checked| cells![&*checked.claim.model].into_iter().chain(claim(checked));
    let rows = claims.iter().map(|checked| row(checked).collect());
    let header = ["model", "metric", "claimed", "measured", "verdict"];
    Section { title: "Claims", blocks: vec![text(VERDICTS), table(&header, rows)] }
}
