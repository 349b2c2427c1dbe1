use crate::options::{Setup, SetupOptions};
use crate::terminal::{
    ALERT, CALM, FAINT, HEADING, ScoreFields, excerpt, json_document, percent, plain, styled_stdout,
};
use anyhow::{Context, Result, bail};
use serde::Serialize;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use vulngate_core::Fraction;
use vulngate_host::source::source_lines;
use vulngate_scan::explain::{Explainer, Explanation};
use vulngate_scan::format::ExplanationRecord;
use vulngate_scan::{Finding, FunctionId, Report, Tree};

const STRONGEST: usize = 12;

#[derive(clap::Args)]
pub struct Explain {
    /// A file, and a line of the function [default: the file's first finding, or its top function]
    #[arg(value_name = "FILE[:LINE]")]
    place: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    setup: SetupOptions,
}

impl Explain {
    /// A column may follow the line, as `scan` prints it. A file whose own name ends in a colon and
    /// digits is taken as it is.
    fn file_and_line(&self) -> (&Path, Option<u32>) {
        let Some(mut place) = self.place.to_str() else { return (&self.place, None) };
        let mut line = None;
        while !Path::new(place).exists()
            && let Some((file, number)) = place.trim_end_matches(':').rsplit_once(':')
            && let Ok(number) = number.parse()
        {
            place = file;
            line = Some(number);
        }
        (Path::new(place), line)
    }

    pub fn run(self) -> Result<()> {
        let (path, line) = self.file_and_line();
        let Setup { selection, scanner, .. } = self.setup.resolve(&[path.into()])?;
        if path.is_dir() {
            bail!("{} is a folder: name a file in it", path.display());
        }
        let tree = Tree::read(&selection);
        if let Some(skipped) = tree.skipped.first() {
            bail!("{}: {}", path.display(), skipped.why);
        }
        let report = scanner.scan(tree)?;
        let id = choose(&report, line).with_context(|| match line {
            Some(line) => format!("{}: no function at line {line}", path.display()),
            None => format!("{}: no function found", path.display()),
        })?;
        let model = scanner.model.indexed();
        let explanation = Explainer::new(model).explain(report.code(id));
        let mut out = styled_stdout();
        if self.json {
            json_document(&mut out, &Document::new(&report, id, &explanation))?;
        } else {
            let threshold = scanner.threshold.unwrap_or(model.model().threshold().probability());
            write_heading(&mut out, &report, id, &explanation, threshold)?;
            write_lines(&mut out, &report, id, &explanation)?;
            writeln!(out, "\n{HEADING}Strongest terms and counts{HEADING:#}")?;
            for &(input, part) in explanation.features.iter().take(STRONGEST) {
                writeln!(out, "{part:>+7.2}  {}", plain(input.to_string()))?;
            }
        }
        Ok(out.flush()?)
    }
}

fn choose(report: &Report, line: Option<u32>) -> Option<FunctionId> {
    let holds_line = |&id: &FunctionId| {
        let function = report.function(id);
        line.is_none_or(|line| (function.start_line..=function.end_line).contains(&line))
    };
    let is_clean = |&id: &FunctionId| report.findings_in(id).iter().all(|it| it.level().is_none());
    report.order.iter().copied().filter(holds_line).min_by_key(is_clean)
}

#[derive(Serialize)]
struct Document<'a> {
    path: String,
    name: &'a str,
    line: u32,
    #[serde(flatten)]
    explanation: ExplanationRecord<'a>,
}

impl<'a> Document<'a> {
    fn new(report: &'a Report, id: FunctionId, explanation: &'a Explanation<'_>) -> Self {
        let function = report.function(id);
        Self {
            path: report.file(id).place.path.to_string_lossy().into(),
            name: report.qualified_name(id),
            line: function.line,
            explanation: ExplanationRecord::new(function.score, function.start_line, explanation),
        }
    }
}

fn write_heading(
    out: &mut impl Write,
    report: &Report,
    id: FunctionId,
    explanation: &Explanation<'_>,
    threshold: Fraction,
) -> io::Result<()> {
    let function = report.function(id);
    let place = plain(format!("{}:{}", report.file(id).place.path.display(), function.line));
    writeln!(out, "{HEADING}{}{HEADING:#}  {place}", plain(report.qualified_name(id)))?;
    for fix in report.findings_in(id).iter().filter_map(Finding::missing_fix) {
        writeln!(out, "{ALERT}lacks the fix for {}{ALERT:#}", plain(&fix.id))?;
    }
    let score = function.score;
    let threshold = percent(threshold);
    let verdict = if score.flagged { "flagged by the model" } else { "not flagged by the model" };
    writeln!(out, "probability {}: {verdict} (threshold {threshold})", percent(score.probability))?;
    let [words, characters, structure] = score.gates.map(percent);
    writeln!(out, "gates: words {words}, characters {characters}, structure {structure}")?;
    let logit = ScoreFields::from(score).logit;
    let baseline = explanation.baseline;
    writeln!(out, "logit {logit:.2}: {baseline:.2} for an empty function, and these parts\n")
}

fn write_lines(
    out: &mut impl Write,
    report: &Report,
    id: FunctionId,
    explanation: &Explanation<'_>,
) -> io::Result<()> {
    let mut cues: Vec<_> = report.findings_in(id).iter().filter_map(Finding::cue).collect();
    cues.sort();
    let mut cues = cues.into_iter().peekable();
    let strongest = explanation.lines.iter().fold(0.0, |top: f64, part| top.max(part.abs()));
    let lines = (report.function(id).start_line..).zip(source_lines(report.code(id)));
    for ((number, line), &part) in lines.zip(&explanation.lines) {
        let style = match part / strongest {
            0.5.. => ALERT,
            ..=-0.5 => CALM,
            _ => FAINT,
        };
        let part = if part == 0.0 { String::new() } else { format!("{part:+.2}") };
        let code = excerpt(line, 200);
        writeln!(out, "{style}{part:>7}{style:#} {FAINT}{number:>5} |{FAINT:#} {code}")?;
        while let Some(cue) = cues.next_if(|cue| cue.line <= number) {
            writeln!(out, "{:13} | {ALERT}^ CWE-{}: {cue}{ALERT:#}", "", cue.kind.cwe())?;
        }
    }
    Ok(())
}
