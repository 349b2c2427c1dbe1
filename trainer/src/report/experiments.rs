//! The sections that describe a study.

use super::plot::Plot;
use super::{Block, Cell, Section, number, table, text};
use crate::evaluation::{Interval, Metrics};
use crate::study::claims::Checked;
use crate::study::{LENGTH, Measured, Protocol, Study, UNCALIBRATED};

type Figure = fn(&Metrics) -> f64;

fn ranged(value: f64, low: f64, high: f64) -> Cell {
    if value.is_nan() {
        value.into()
    } else {
        Cell::with(format!("{value:.4}"), format!("{low:.3} to {high:.3}"))
    }
}

fn figure(model: Option<&Measured>, of: Figure) -> Cell {
    model.map_or(f64::NAN.into(), |model| {
        ranged(of(&model.metrics), of(&model.interval.low), of(&model.interval.high))
    })
}

/// Whether a model is clearly better (1) or worse (-1) than the full one.
fn sign(Interval { low, high }: &Interval, of: Figure) -> i8 {
    i8::from(of(low) > 0.0) - i8::from(of(high) < 0.0)
}

pub(crate) fn protocols(order: &[&Protocol], introduction: &str) -> Section {
    let rows = order.iter().map(|protocol| {
        let (full, length) = (Some(protocol.full()), protocol.model(LENGTH));
        vec![
            (*protocol.name).into(),
            protocol.runs.len().into(),
            figure(full, |m| m.macro_f1),
            figure(protocol.model(UNCALIBRATED), |m| m.macro_f1),
            figure(full, |m| m.f1),
            figure(full, |m| m.pr_auc),
            figure(length, |m| m.macro_f1),
            figure(length, |m| m.pr_auc),
        ]
    });
    let header = [
        "protocol",
        "runs",
        "macro F1",
        "macro F1 at a raw 0.5",
        "F1",
        "PR-AUC",
        "length alone: macro F1",
        "length alone: PR-AUC",
    ];
    let method = "Figures are means over runs, from the integer core, with 95% bootstrap intervals below them. \
        Each run is calibrated, and given its threshold, on rows that it is neither fitted nor tested on. \
        \"A raw 0.5\" is the paper's rule instead: no calibration, and a threshold of 0.5.";
    Section {
        title: "Protocols",
        blocks: vec![text(introduction), table(&header, rows), text(method)],
    }
}

pub(crate) fn models(protocol: &Protocol) -> Section {
    let columns = |figures: &[(&'static str, Figure)]| {
        let header: Vec<_> =
            ["model"].into_iter().chain(figures.iter().map(|(name, _)| *name)).collect();
        let row = |model: &Measured| {
            [(*model.name).into()]
                .into_iter()
                .chain(figures.iter().map(|(_, of)| figure(Some(model), *of)))
                .collect()
        };
        table(&header, protocol.models.iter().map(row))
    };
    let differences = protocol.models[1..].iter().map(|model| {
        let difference = |of: Figure| {
            let (value, Interval { low, high }) =
                (of(&model.metrics) - of(&protocol.full().metrics), &model.minus_full);
            let verdict = ["worse", "no clear difference", "better"]
                [(1 + sign(&model.minus_full, of)) as usize];
            [
                Cell::with(format!("{value:+.4}"), format!("{:+.4} to {:+.4}", of(low), of(high))),
                verdict.into(),
            ]
        };
        [(*model.name).into()]
            .into_iter()
            .chain(difference(|m| m.macro_f1))
            .chain(difference(|m| m.pr_auc))
            .collect()
    });
    let sampling = if protocol.sampled_safe_rows {
        " To save time, each was fitted on every vulnerable training row and a sample of the safe ones; all are calibrated and tested at the true prevalence."
    } else {
        ""
    };
    let units = format!(
        "The intervals resample {} groups or rows, keeping each one's seeds together.",
        number(protocol.resampled_units)
    );
    let blocks = vec![
        text(format!(
            "Every model was trained and tested on the same folds, those of \"{}\".{sampling} {units}",
            protocol.name
        )),
        columns(&[
            ("macro F1", |m| m.macro_f1),
            ("macro precision", |m| m.macro_precision),
            ("macro recall", |m| m.macro_recall),
            ("F1", |m| m.f1),
            ("precision", |m| m.precision),
            ("recall: vulnerable", |m| m.recall),
            ("recall: safe", |m| m.specificity),
        ]),
        columns(&[
            ("PR-AUC", |m| m.pr_auc),
            ("ROC-AUC", |m| m.roc_auc),
            ("MCC", |m| m.mcc),
            ("Brier", |m| m.brier),
            ("NLL", |m| m.nll),
            ("ECE", |m| m.ece),
        ]),
        text("Each model less the full one, on the same resamples:"),
        table(&["model", "macro F1", "", "PR-AUC", ""], differences),
    ];
    Section { title: "Baselines and ablations", blocks }
}

pub(crate) fn run_table(protocol: &Protocol) -> Block {
    let rows = protocol.runs.iter().map(|run| {
        let counts = [
            run.seed.to_string().into(),
            (*run.fold).into(),
            run.safe.into(),
            run.vulnerable.into(),
        ];
        counts
            .into_iter()
            .chain(
                [run.metrics.macro_f1, run.metrics.pr_auc, run.length.macro_f1, run.length.pr_auc]
                    .map(Cell::from),
            )
            .collect()
    });
    table(
        &[
            "seed",
            "fold",
            "safe",
            "vulnerable",
            "macro F1",
            "PR-AUC",
            "length alone: macro F1",
            "length alone: PR-AUC",
        ],
        rows,
    )
}

/// The mean and the sample standard deviation of macro F1 over a seed's folds.
pub(crate) fn seed_figures(protocol: &Protocol, seed: u64) -> [f64; 2] {
    let values: Vec<_> = protocol
        .runs
        .iter()
        .filter(|run| run.seed == seed)
        .map(|run| run.metrics.macro_f1)
        .collect();
    let (count, sum) = (values.len() as f64, values.iter().sum::<f64>());
    [
        sum / count,
        (values.iter().map(|value| (value - sum / count).powi(2)).sum::<f64>() / (count - 1.0))
            .sqrt(),
    ]
}

pub(crate) fn folds(study: &Study) -> Section {
    let main = study.main();
    let seeds = main.plan.seeds().into_iter().map(|seed| {
        [seed.to_string().into()]
            .into_iter()
            .chain(seed_figures(main, seed).map(Cell::from))
            .collect()
    });
    let confusion = ["safe", "vulnerable"].into_iter().zip(study.diagnostics.confusion);
    let confusion = confusion.map(|(truth, [passed, flagged])| {
        vec![truth.into(), (passed as usize).into(), (flagged as usize).into()]
    });
    let blocks = vec![
        run_table(main),
        table(&["seed", "mean macro F1", "SD over folds"], seeds),
        text("The final fold's confusion matrix:"),
        table(&["labelled", "passed", "flagged"], confusion),
    ];
    Section { title: "Folds and seeds", blocks }
}

pub(crate) fn diagnostics(study: &Study) -> Section {
    let (found, main) = (&study.diagnostics, study.main());
    let reliability =
        |bins: &[[f64; 3]]| bins.iter().map(|&[claimed, found, _]| (claimed, found)).collect();
    let curves = [
        ("calibrated", reliability(&found.reliability_calibrated)),
        ("before", reliability(&found.reliability_uncalibrated)),
        ("ideal", vec![(0.0, 0.0), (1.0, 1.0)]),
    ];
    let truncation =
        found.truncation.iter().map(|(kept, figures)| (*kept as f64, figures.macro_f1)).collect();
    let sensitivity = (1..).map(f64::from).zip(found.word_sensitivity.iter().copied()).collect();
    let by_run =
        (1..).map(f64::from).zip(main.runs.iter().map(|run| run.metrics.macro_f1)).collect();
    let plots = vec![
        Plot::lines(
            "Reliability, over all runs",
            ["stated probability", "share that is vulnerable"],
            &curves,
        ),
        Plot::lines(
            "Truncation, in the final fold",
            ["% of each function kept", "macro F1"],
            &[("", truncation)],
        ),
        Plot::lines(
            "Sensitivity of one vulnerable function",
            ["word component", "slope of its probability"],
            &[("", sensitivity)],
        ),
        Plot::lines("Macro F1, run by run", ["run", "macro F1"], &[("", by_run)]),
    ];
    let gates = found.gates.iter().map(|group| {
        [(*group.by).into(), (*group.value).into(), group.rows.into()]
            .into_iter()
            .chain(group.gates.map(Cell::from))
            .collect()
    });
    let (whole, masked, rounding) = (&found.truncation[0].1, &found.cues_masked, &found.rounding);
    let blocks = vec![
        Block::Plots(plots),
        text(format!(
            "Masked cues. With the risky and the safer library names (strcpy, strncpy, free and so on) all replaced by one word, \
             the final fold's macro F1 goes from {:.4} to {:.4}, and its PR-AUC from {:.4} to {:.4}.",
            whole.macro_f1, masked.macro_f1, whole.pr_auc, masked.pr_auc
        )),
        text(format!(
            "Integer against float. In the final fold the integer core's logit is within 0.05 of the unrounded network's on {:.2}% of rows, \
             and {:.4} away at most. PR-AUC differs by {:+.5}.",
            100.0 * rounding.share_within_0_05,
            rounding.largest_logit_error,
            rounding.pr_auc_difference
        )),
        text("The gate's mean weights:"),
        table(&["by", "", "predictions", "words", "characters", "structure"], gates),
    ];
    Section { title: "Diagnostics", blocks }
}

/// The cells of a claim: its metric and value, ours, and the verdict.
pub(crate) fn claim(Checked { claim, measured, verdict }: &Checked) -> [Cell; 4] {
    let ours = measured.map_or(f64::NAN.into(), |[value, low, high]| ranged(value, low, high));
    [(*claim.metric).into(), claim.value.into(), ours, Cell::verdict(verdict)]
}

pub(crate) const VERDICTS: &str = "A figure is reproduced if it lies in our 95% interval, contradicted if it lies outside, \
    and unsupported if nothing here measures it.";

pub(crate) fn claims(claims: &[Checked]) -> Section {
    let rows = claims
        .iter()
        .map(|checked| [(*checked.claim.model).into()].into_iter().chain(claim(checked)).collect());
    Section {
        title: "Claims",
        blocks: vec![
            text(VERDICTS),
            table(&["model", "metric", "claimed", "measured", "verdict"], rows),
        ],
    }
}
