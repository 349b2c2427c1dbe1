//! An audit in a few plain sentences.

use crate::audit::{Audit, RANDOM_ROWS, Results, Severity, Tally};
use crate::study::claims::Verdict;
use crate::study::{Measured, ModelName, Protocol};
use vulngate_host::text::{counted, thousands};

/// The sentences, with each finding that is at least so severe.
pub(super) fn sentences(audit: &Audit<'_>, down_to: Severity) -> Vec<String> {
    let rows = &audit.data.rows;
    let findings = &audit.inspection.findings;
    let count = |severity| findings.iter().filter(|finding| finding.severity == severity).count();
    let vulnerable = rows.iter().filter(|row| row.vulnerable).count();
    let mut sentences = vec![format!(
        "{}, {:.1}% labelled vulnerable. Serious findings: {}. Warnings: {}. Notes: {}.",
        counted(rows.len(), "function"),
        100.0 * vulnerable as f64 / rows.len() as f64,
        count(Severity::Serious),
        count(Severity::Warning),
        count(Severity::Note),
    )];
    let shown = findings.iter().filter(|finding| finding.severity <= down_to);
    sentences.extend(shown.map(|finding| format!("{:?}: {}.", finding.severity, finding.summary)));
    if let Some(division) = audit.division.as_ref().filter(|it| !it.tally.dropped.is_empty()) {
        sentences.push(format!("The split \"{}\" keeps {}.", division.name, kept(&division.tally)));
    }
    if let Some(clean) = &audit.clean {
        sentences.push(format!("The clean splits keep {}.", kept(&clean.tally)));
    }
    if let Some(results) = &audit.results {
        sentences.extend(experiments(results));
    }
    if let Some(failure) = &audit.failure {
        sentences.push(format!("The experiments could not run: {failure}."));
    }
    sentences
}

fn kept(Tally { read, kept, dropped }: &Tally) -> String {
    if dropped.is_empty() {
        return format!("all {}", counted(*read, "row"));
    }
    let reason = |(reason, count): (&crate::audit::Dropped, &usize)| {
        format!("{} {}", thousands(*count), reason.describe())
    };
    let reasons: Vec<_> = dropped.iter().map(reason).collect();
    format!("{} of {}. Dropped: {}", thousands(*kept), counted(*read, "row"), reasons.join("; "))
}

fn experiments(Results { study, claims, .. }: &Results) -> Vec<String> {
    let main = study.main();
    let mut sentences = vec![beside_length(main)];
    if let Some(naive) = study.protocol(RANDOM_ROWS) {
        let naive = &naive.leading().estimate.metrics;
        let more = naive.minus(&main.leading().estimate.metrics);
        sentences.push(format!(
            "Splitting the rows at random would have shown the gated model with \
             PR-AUC {:.3} ({:+.3}) and F1 {:.3} ({:+.3}).",
            naive.pr_auc, more.pr_auc, naive.f1, more.f1
        ));
    }
    if !claims.is_empty() {
        let count = |verdict| claims.iter().filter(|claim| claim.verdict == verdict).count();
        sentences.push(format!(
            "Claims: {} reproduced, {} contradicted, {} unsupported.",
            count(Verdict::Reproduced),
            count(Verdict::Contradicted),
            count(Verdict::Unsupported)
        ));
    }
    sentences
}

fn beside_length(protocol: &Protocol) -> String {
    let figures = |model: &Measured| {
        let name = match &model.name {
            ModelName::Full => "the gated model".into(),
            name @ (ModelName::Length | ModelName::Outside(_)) => name.to_string(),
            _ => return None,
        };
        let metrics = &model.estimate.metrics;
        let at = super::experiments::threshold_note(model.verdicts);
        Some(format!("{name} has PR-AUC {:.3} and F1 {:.3}{at}", metrics.pr_auc, metrics.f1))
    };
    let each: Vec<_> = protocol.models.iter().filter_map(figures).collect();
    format!("With the split \"{}\", {}.", protocol.name, each.join("; "))
}
