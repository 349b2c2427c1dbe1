//! A scan as JSON Lines or CSV: one record per function.

use super::{Finding, Report, Status};
use crate::terminal::{ScoreFields, csv_line, json_line, plain};
use serde::Serialize;
use std::borrow::Cow;
use std::io::{self, Write};
use vulngate_host::text::csv_text;

#[derive(Serialize)]
struct Record<'a> {
    path: Cow<'a, str>,
    name: &'a str,
    qualified_name: &'a str,
    line: u32,
    start_line: u32,
    end_line: u32,
    #[serde(flatten)]
    score: ScoreFields,
    flagged_by: Vec<&'static str>,
    cues: Vec<CueRecord>,
    suppressed: bool,
    in_baseline: bool,
}

#[derive(Serialize)]
struct CueRecord {
    cwe: String,
    line: u32,
    message: &'static str,
}

pub fn reasons(function: &Finding) -> Vec<&'static str> {
    let reasons = [(function.score.flagged, "model"), (!function.cues.is_empty(), "cue")];
    reasons.into_iter().filter_map(|(holds, reason)| holds.then_some(reason)).collect()
}

fn record<'a>(report: &'a Report, function: &'a Finding) -> Record<'a> {
    let cues = function.cues.iter().map(|cue| CueRecord {
        cwe: format!("CWE-{}", cue.kind.cwe()),
        line: cue.line,
        message: cue.kind.describe(),
    });
    let flagged = function.flagged() && function.status == Status::Active;
    Record {
        path: report.files[function.file].to_string_lossy(),
        name: &function.name,
        qualified_name: &function.qualified_name,
        line: function.line,
        start_line: function.start_line,
        end_line: function.end_line,
        score: ScoreFields { flagged, ..function.score.into() },
        flagged_by: reasons(function),
        cues: cues.collect(),
        suppressed: function.status == Status::Suppressed,
        in_baseline: function.status == Status::InBaseline,
    }
}

pub fn write_jsonl(
    out: &mut impl Write,
    report: &Report,
    functions: &[&Finding],
) -> io::Result<()> {
    functions.iter().try_for_each(|function| json_line(out, &record(report, function)))
}

pub fn write_csv(out: &mut impl Write, report: &Report, functions: &[&Finding]) -> io::Result<()> {
    let header = "path,name,qualified_name,line,end_line,logit,probability,flagged,flagged_by,cues";
    writeln!(out, "{header}")?;
    for record in functions.iter().map(|function| record(report, function)) {
        let cues: Vec<_> =
            record.cues.iter().map(|cue| format!("{}:{}", cue.cwe, cue.line)).collect();
        let texts =
            [&*record.path, record.name, record.qualified_name].map(|text| csv_text(&plain(text)));
        let values = [
            record.line.to_string(),
            record.end_line.to_string(),
            record.score.logit.to_string(),
            record.score.probability.to_string(),
            record.score.flagged.to_string(),
            record.flagged_by.join(" "),
            cues.join(" "),
        ];
        csv_line(out, &[&texts[..], &values].concat())?;
    }
    Ok(())
}
