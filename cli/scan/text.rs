//! A scan as a reviewer reads it.

use super::{Finding, Report, Status, cue_lines, top_lines};
use crate::terminal::{ALERT, FAINT, HEADING, counted, excerpt, percent, plain};
use std::io::{self, Write};
use vulngate_core::{DamageKind, IndexedModel};
use vulngate_scan::explain::Explainer;

const WIDTH: usize = 90;

pub fn write(
    out: &mut impl Write,
    report: &Report,
    model: &IndexedModel<'_>,
    top: usize,
) -> io::Result<()> {
    let place = |function: &Finding, line| {
        plain(format!("{}:{line}", report.files[function.file].display()))
    };
    let mut cued: Vec<_> = report.active().filter(|function| !function.cues.is_empty()).collect();
    cued.sort_by_key(|function| (function.file, function.bytes.start));
    let cues = report.with_code(&cued, |function, code| {
        let name = plain(&function.qualified_name);
        let entries = function.cues.iter().zip(cue_lines(function, code)).map(|(cue, line)| {
            let (place, cwe, what) =
                (place(function, cue.line), cue.kind.cwe(), cue.kind.describe());
            format!(
                "{place}  {ALERT}CWE-{cwe}{ALERT:#} {what}, in {name}\n    {FAINT}{}{FAINT:#}\n",
                excerpt(line, WIDTH)
            )
        });
        let more = (function.unlisted_cues > 0)
            .then(|| format!("and {} more in {name}\n", function.unlisted_cues));
        entries.chain(more).collect::<String>()
    });
    section(out, "Risky operations", &cues)?;

    let (listed, explainer): (Vec<_>, _) =
        (report.active().take(top).collect(), Explainer::new(model));
    let ranking = report.with_code(&listed, |function, code| {
        let style = if function.flagged() { ALERT } else { anstyle::Style::new() };
        let (probability, name) =
            (percent(function.score.probability), plain(&function.qualified_name));
        let reasons = super::records::reasons(function).join(" and ");
        let reasons = if reasons.is_empty() { reasons } else { format!("  [flagged: {reasons}]") };
        let head = format!(
            "{style}{probability:>6}{style:#}  {name}  {}{reasons}\n",
            place(function, function.line)
        );
        top_lines(&explainer, function, code).into_iter().fold(head, |entry, (number, line)| {
            entry + &format!("{FAINT}{number:>12} | {}{FAINT:#}\n", excerpt(line, WIDTH))
        })
    });
    section(out, "Highest scores, with the lines that raise them most", &ranking)?;
    let problems: Vec<_> = problems(report).iter().map(|problem| plain(problem) + "\n").collect();
    section(out, "Not fully scanned", &problems)?;

    let threshold = percent(model.model().threshold().probability());
    writeln!(out, "{}", summary(report))?;
    writeln!(
        out,
        "The probability is how often such functions were vulnerable in the model's validation data."
    )?;
    writeln!(
        out,
        "It flags from {threshold}. Use it as a reading order: a low score proves nothing."
    )
}

fn section(out: &mut impl Write, title: &str, entries: &[String]) -> io::Result<()> {
    if entries.is_empty() {
        Ok(())
    } else {
        writeln!(out, "{HEADING}{title}{HEADING:#}\n{}", entries.concat())
    }
}

/// The files that were unbalanced, unreadable or skipped.
pub fn problems(report: &Report) -> Vec<String> {
    let damaged = report.damaged.iter().map(|(file, damage)| {
        let what = match damage.kind {
            DamageKind::Unopened => "a closing brace matches nothing",
            DamageKind::UnclosedComment => "a comment or raw string after this is never closed",
            DamageKind::StrayCode => "this code is outside any function that was found",
            DamageKind::SkippedArm => "this #else arm was passed over",
            _ => "something opened here is never closed",
        };
        format!("{}:{}: unbalanced: {what}", report.files[*file].display(), damage.line)
    });
    damaged
        .chain(
            report.skipped.iter().map(|(path, why)| format!("{}: skipped: {why}", path.display())),
        )
        .collect()
}

pub fn summary(report: &Report) -> String {
    let count =
        |test: fn(&Finding) -> bool| report.findings().filter(|function| test(function)).count();
    let (by_model, by_cue) =
        (count(|function| function.score.flagged), count(|function| !function.cues.is_empty()));
    let (functions, files) =
        (counted(report.totals.functions, "function"), counted(report.totals.files, "file"));
    let mut text = format!(
        "{functions} in {files}: {} flagged ({by_model} by the model, {by_cue} by a cue)",
        count(|_| true)
    );
    let known =
        report.functions.iter().filter(|function| function.status == Status::InBaseline).count();
    let others = [
        (report.totals.suppressed, "suppressed"),
        (known, "in the baseline"),
        (report.damaged.len() + report.skipped.len(), "not fully scanned"),
    ];
    for (count, what) in others.into_iter().filter(|(count, _)| *count > 0) {
        let count =
            if what.starts_with("not") { counted(count, "file") } else { count.to_string() };
        text += &format!(", {count} {what}");
    }
    text + "."
}
