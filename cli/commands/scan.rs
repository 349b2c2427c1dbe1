use super::Outcome;
use crate::options::{ModelOption, list};
use crate::scan::baseline::Baseline;
use crate::scan::diff::Diff;
use crate::scan::tree::{Tree, has_source_name};
use crate::scan::{Keep, Report, records, sarif, text};
use crate::terminal::{counted, note, stdout, styled_stdout};
use anyhow::{Context, Result, bail, ensure};
use std::io::{ErrorKind, Write};
use std::path::PathBuf;

const DEFAULT_TOP: usize = 20;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    /// The cues, the top functions with their strongest lines, and a summary
    Text,
    /// A JSON line per flagged function
    Jsonl,
    /// A row per flagged function
    Csv,
    /// SARIF 2.1.0, for code scanning services
    Sarif,
}

#[derive(clap::Args)]
pub struct Scan {
    /// Source files and trees
    #[arg(required = true)]
    paths: Vec<PathBuf>,
    /// How to write the results
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// List the N highest scores, flagged or not [default for text: 20]
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    /// List every function
    #[arg(long, conflicts_with = "top")]
    all: bool,
    /// Exit 1 if any function is flagged
    #[arg(long)]
    fail: bool,
    /// Leave out paths that match this .gitignore pattern
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,
    /// Scan what .gitignore leaves out, too
    #[arg(long)]
    no_ignore: bool,
    /// Scan only the functions that this unified diff touches (`-` for standard input)
    #[arg(long, value_name = "FILE")]
    diff: Option<PathBuf>,
    /// Leave out the findings that this baseline lists
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Write the findings as a baseline
    #[arg(long, value_name = "FILE", conflicts_with_all = ["diff", "baseline"])]
    write_baseline: Option<PathBuf>,
    #[command(flatten)]
    model: ModelOption,
}

impl Scan {
    pub fn run(self) -> Result<Outcome> {
        // As in `scan --write-baseline *.c`.
        if let Some(path) = self.write_baseline.as_ref().filter(|path| has_source_name(path)) {
            bail!("{} is named like a source file: write the baseline elsewhere", path.display());
        }
        let model = self.model.indexed()?;
        let baseline = self
            .baseline
            .as_deref()
            .map(|path| Baseline::read(path).with_context(|| path.display().to_string()));
        let baseline = baseline.transpose()?;
        let mut tree = Tree::walk(&self.paths, &self.exclude, !self.no_ignore)?;
        let no_source =
            || format!("no C or C++ source file could be read in {}", list(&self.paths));
        ensure!(!tree.files.is_empty(), no_source());
        let diff = self
            .diff
            .as_deref()
            .map(|path| Diff::read(path, &self.paths).with_context(|| path.display().to_string()));
        let diff = diff.transpose()?;
        if let Some(diff) = &diff {
            tree.files.retain(|path| diff.lines(path).is_some());
        }
        let top = match (self.all, self.format) {
            (_, Format::Sarif) => 0,
            (true, _) => usize::MAX,
            (_, Format::Text) => self.top.unwrap_or(DEFAULT_TOP),
            _ => self.top.unwrap_or(0),
        };
        let mut report = Report::scan(&model, tree, Keep { top, diff: diff.as_ref() });
        if report.totals.files == 0 && !report.files.is_empty() {
            text::problems(&report).iter().for_each(note);
            bail!(no_source());
        }
        if let Some(path) = &self.write_baseline {
            let entries = Baseline::write(path, &report)
                .with_context(|| format!("cannot write {}", path.display()))?;
            note(format!("wrote {}: {}", path.display(), counted(entries, "finding")));
        }
        if let Some(baseline) = baseline {
            baseline.apply(&mut report);
        }
        let outcome = if self.fail && report.findings().next().is_some() {
            Outcome::Findings
        } else {
            Outcome::Done
        };
        match self.print(&report, &model, top) {
            // A reader that leaves early must not turn a failed gate into a passed one.
            Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
            _ => Ok(outcome),
        }
    }

    fn print(
        &self,
        report: &Report,
        model: &vulngate_core::IndexedModel<'_>,
        top: usize,
    ) -> std::io::Result<()> {
        if self.format == Format::Text {
            let mut out = styled_stdout();
            return text::write(&mut out, report, model, top).and_then(|()| out.flush());
        }
        let listed: Vec<_> = match (self.all, self.top) {
            (true, _) => report.functions.iter().collect(),
            (_, Some(_)) => report.active().take(top).collect(),
            _ => report.findings().collect(),
        };
        let mut out = stdout();
        match self.format {
            Format::Jsonl => records::write_jsonl(&mut out, report, &listed)?,
            Format::Csv => records::write_csv(&mut out, report, &listed)?,
            _ => sarif::write(&mut out, report, model, &self.paths)?,
        }
        out.flush()?;
        text::problems(report).iter().for_each(note);
        note(text::summary(report));
        Ok(())
    }
}
