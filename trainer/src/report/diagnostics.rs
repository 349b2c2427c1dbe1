//! The section on the probes of the full model.

use super::page::{Block, Section, cells, table, text};
use super::plot::Plot;
use crate::study::diagnostics::{Bin, Diagnostics, Truncated};
use crate::study::{Protocol, Study};

/// `None` if no model was trained.
pub(crate) fn section(study: &Study) -> Option<Section> {
    let found = study.diagnostics.as_ref()?;
    let whole = &study.main().runs.last()?.metrics;
    let Diagnostics { cues_masked: masked, rounding, .. } = found;
    let confusion = ["labelled safe", "labelled vulnerable"].into_iter().zip(found.confusion);
    let confusion = confusion
        .map(|(truth, [passed, flagged])| cells![truth, passed as usize, flagged as usize]);
    let gates = found.gates.iter().map(|group| {
        let [words, characters, structure] = group.gates;
        cells![format!("{}: {}", group.by, group.value), group.rows, words, characters, structure]
    });
    let blocks = vec![
        Block::Plots(plots(found, study.main())),
        text(format!(
            "Masked cues. With the risky and the safer library names (strcpy, strncpy, free and so \
             on) all replaced by one word, the final fold's macro F1 goes from {:.4} to {:.4}, and \
             its PR-AUC from {:.4} to {:.4}.",
            whole.macro_f1, masked.macro_f1, whole.pr_auc, masked.pr_auc
        )),
        text(format!(
            "Integer against float. In the final fold the integer core's logit is within 0.05 of \
             the unrounded network's on {:.2}% of rows, and {:.4} away at most. PR-AUC differs by \
             {:+.5}.",
            100.0 * rounding.share_within_0_05,
            rounding.largest_logit_error,
            rounding.pr_auc_difference
        )),
        text("The final fold's confusion matrix:"),
        table(&["", "passed", "flagged"], confusion),
        text("The gate's mean weights:"),
        table(&["", "predictions", "words", "characters", "structure"], gates),
    ];
    Some(Section { title: "Diagnostics", blocks })
}

fn plots(found: &Diagnostics, protocol: &Protocol) -> Vec<Plot> {
    let reliability = |bins: &[Bin]| bins.iter().map(|bin| (bin.stated, bin.found)).collect();
    let reliability = vec![
        ("calibrated".into(), reliability(&found.reliability_calibrated)),
        ("before".into(), reliability(&found.reliability_uncalibrated)),
        ("ideal".into(), vec![(0.0, 0.0), (1.0, 1.0)]),
    ];
    let truncation = |name: &str, figure: fn(&Truncated) -> f64| {
        let points = found.truncation.iter().map(|cut| (cut.percent as f64, figure(cut)));
        (name.into(), points.collect())
    };
    let truncation = vec![
        truncation("macro F1", |cut| cut.one_fold.metrics.macro_f1),
        truncation("ROC-AUC", |cut| cut.one_fold.metrics.roc_auc),
        truncation("share flagged", |cut| cut.flagged),
    ];
    let numbered =
        |values: Vec<f64>| vec![(String::new(), (1..).map(f64::from).zip(values).collect())];
    let sensitivity = numbered(found.word_sensitivity.clone());
    let by_run = numbered(protocol.runs.iter().map(|run| run.metrics.macro_f1).collect());
    vec![
        Plot::lines(
            "Reliability, over all runs",
            "stated probability",
            "share vulnerable",
            reliability,
        ),
        Plot::lines("Truncation, over all runs", "% of each function kept", "", truncation),
        Plot::lines("Sensitivity of one function", "word component", "slope", sensitivity),
        Plot::lines("Macro F1, run by run", "run", "macro F1", by_run),
    ]
}
