//! Options of the commands that read a git history.

use crate::terminal::{counted, note};
use anyhow::Result;
use std::path::PathBuf;
use vulngate_history::{Advisory, Date, Evidence, Findings, History, Repository};
use vulngate_host::text::thousands;

#[derive(clap::Args)]
pub struct AdvisoryOption {
    /// Commits that are known fixes: a table with `fix_commit`, or OSV records in JSON or YAML, or a folder of those
    #[arg(long, value_name = "FILE")]
    pub advisories: Vec<PathBuf>,
}

impl AdvisoryOption {
    pub fn read(&self) -> Result<Vec<Advisory>> {
        let lists: Result<Vec<_>, _> =
            self.advisories.iter().map(|path| Advisory::read(path)).collect();
        Ok(lists?.concat())
    }
}

pub fn day(text: &str) -> Result<Date, &'static str> {
    text.parse().map_err(|_| "expected a day such as 2022-12-31")
}

/// Says what a search for fixes found, and what it passed over.
pub fn note_findings(
    name: &str,
    repository: &Repository,
    history: &History<'_>,
    findings: &Findings,
) {
    let by =
        |evidence| thousands(findings.fixes.iter().filter(|fix| fix.evidence == evidence).count());
    note(format!(
        "{name}: {} in {}: {} by an advisory, {} by the message, {} by the message and the change",
        counted(findings.fixes.len(), "security fix"),
        counted(history.commits().len(), "commit"),
        by(Evidence::Advisory),
        by(Evidence::Message),
        by(Evidence::Change),
    ));
    let reasons = findings.passed_over.iter();
    let reasons: Vec<_> =
        reasons.map(|(why, &count)| format!("{} {}", thousands(count), why.describe())).collect();
    if !reasons.is_empty() {
        note(format!("  passed over: {}", reasons.join(", ")));
    }
    if findings.absent_advisories > 0 {
        let rows = counted(findings.absent_advisories, "advisory row");
        note(format!("  passed over: {rows} whose commit is not in this repository"));
    }
    if repository.is_shallow() {
        note("  the clone is shallow, so older fixes are missing: run `git fetch --unshallow`");
    }
}
