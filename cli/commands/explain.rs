use crate::options::ModelOption;
use crate::scan::Finding;
use crate::terminal::{
    ALERT, CALM, FAINT, HEADING, ScoreFields, excerpt, json_document, percent, plain, styled_stdout,
};
use anyhow::{Context, Result};
use serde_json::json;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use vulngate_core::Model;
use vulngate_host::source;
use vulngate_host::source::source_lines;
use vulngate_scan::explain::{Explainer, Explanation, Feature};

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
    model: ModelOption,
}

impl Explain {
    /// A file whose own name ends in a colon and digits is taken as it is.
    fn file_and_line(&self) -> (&Path, Option<u32>) {
        let split = self
            .place
            .to_str()
            .filter(|_| !self.place.exists())
            .and_then(|place| place.rsplit_once(':'));
        match split.map(|(file, line)| (file, line.parse())) {
            Some((file, Ok(line))) => (Path::new(file), Some(line)),
            _ => (&self.place, None),
        }
    }

    pub fn run(self) -> Result<()> {
        let (model, (path, line)) = (self.model.indexed()?, self.file_and_line());
        let text = source::read(path, None).with_context(|| path.display().to_string())?;
        let mut functions = Vec::new();
        model
            .scanner()
            .scan(&text, &mut |function| functions.push(Finding::new(0, &function, &text)));
        functions.retain(|function| {
            line.is_none_or(|line| (function.start_line..=function.end_line).contains(&line))
        });
        let function =
            functions.iter().min_by_key(|function| (function.cues.is_empty(), function.rank()));
        let function = function.with_context(|| match line {
            Some(line) => format!("{}: no function at line {line}", path.display()),
            None => format!("{}: no function found", path.display()),
        })?;
        let code = &text[function.bytes.clone()];
        let (explanation, mut out) = (Explainer::new(&model).explain(code), styled_stdout());
        if self.json {
            let lines = (function.start_line..).zip(&explanation.lines);
            let features = explanation.features.iter();
            let report = json!({
                "path": path.to_string_lossy(),
                "name": function.qualified_name,
                "line": function.line,
                "score": ScoreFields::from(function.score),
                "baseline_logit": explanation.baseline,
                "lines": lines.map(|(line, part)| json!({ "line": line, "attribution": part })).collect::<Vec<_>>(),
                "inputs": features.map(|&(input, part)| json!({ "input": describe(input), "attribution": part })).collect::<Vec<_>>(),
            });
            json_document(&mut out, &report)?;
        } else {
            let place = plain(format!("{}:{}", path.display(), function.line));
            writeln!(out, "{HEADING}{}{HEADING:#}  {place}", plain(&function.qualified_name))?;
            write_text(&mut out, function, code, &explanation, model.model())?;
        }
        Ok(out.flush()?)
    }
}

fn write_text(
    out: &mut impl Write,
    function: &Finding,
    code: &[u8],
    explanation: &Explanation<'_>,
    model: &Model<'_>,
) -> io::Result<()> {
    let (score, threshold) = (function.score, percent(model.threshold().probability()));
    let verdict = if score.flagged { "flagged by the model" } else { "not flagged by the model" };
    writeln!(out, "probability {}: {verdict} (threshold {threshold})", percent(score.probability))?;
    let [words, characters, structure] = score.gates.map(percent);
    writeln!(out, "gates: words {words}, characters {characters}, structure {structure}")?;
    let (logit, baseline) = (ScoreFields::from(score).logit, explanation.baseline);
    writeln!(out, "logit {logit:.2}: {baseline:.2} for an empty function, and these parts\n")?;
    let strongest = explanation.lines.iter().fold(0.0, |top: f64, part| top.max(part.abs()));
    for ((number, line), &part) in
        (function.start_line..).zip(source_lines(code)).zip(&explanation.lines)
    {
        let style = match part / strongest {
            0.5.. => ALERT,
            ..=-0.5 => CALM,
            _ => FAINT,
        };
        let part = if part == 0.0 { String::new() } else { format!("{part:+.2}") };
        writeln!(
            out,
            "{style}{part:>7}{style:#} {FAINT}{number:>5} |{FAINT:#} {}",
            excerpt(line, 200)
        )?;
        for cue in function.cues.iter().filter(|cue| cue.line == number) {
            writeln!(
                out,
                "{:13} | {ALERT}^ CWE-{}: {}{ALERT:#}",
                "",
                cue.kind.cwe(),
                cue.kind.describe()
            )?;
        }
    }
    writeln!(out, "\n{HEADING}Strongest terms and counts{HEADING:#}")?;
    let mut strongest = explanation.features.iter().take(STRONGEST);
    strongest
        .try_for_each(|&(input, part)| writeln!(out, "{part:>+7.2}  {}", plain(describe(input))))
}

fn describe(input: Feature<'_>) -> String {
    match input {
        Feature::Word(text) => format!("word `{}`", bstr::BStr::new(text)),
        Feature::Characters(text) => format!("characters `{}`", bstr::BStr::new(text)),
        Feature::Count(count) => format!("count of {}", count.describe()),
    }
}
