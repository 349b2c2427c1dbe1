//! Scans a tree, and keeps what a report will show.

pub mod baseline;
pub mod diff;
pub mod records;
pub mod sarif;
mod suppression;
pub mod text;
pub mod tree;

use bstr::ByteSlice;
use diff::Diff;
use rayon::prelude::*;
use std::cmp::Reverse;
use std::ops::Range;
use std::path::PathBuf;
use suppression::Suppressions;
use tree::Tree;
use vulngate_core::{Cue, Damage, Function, IndexCounter, IndexedModel, Logit, Scanner, Score};
use vulngate_host::source::source_lines;
use vulngate_host::source::{self, fingerprint};
use vulngate_scan::explain::Explainer;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Active,
    Suppressed,
    InBaseline,
}

/// A function that a report may show.
pub struct Finding {
    /// An index into [`Report::files`].
    pub file: usize,
    pub name: String,
    pub qualified_name: String,
    pub line: u32,
    pub start_line: u32,
    pub end_line: u32,
    pub bytes: Range<usize>,
    pub score: Score,
    pub cues: Vec<Cue>,
    pub unlisted_cues: u32,
    pub status: Status,
    /// Of its code, if it is flagged.
    pub fingerprint: u128,
}

impl Finding {
    pub fn new(file: usize, function: &Function<'_>, text: &[u8]) -> Self {
        let at = &function.definition;
        let mut qualified_name = [at.scope, at.qualifier, at.name].concat();
        if let Some(argument) = at.macro_argument.clone() {
            let words: Vec<_> = text[argument].fields().take(12).collect();
            qualified_name.extend([b"(", &*bstr::join(" ", words), b")"].concat());
        }
        Self {
            file,
            name: at.name.to_str_lossy().into(),
            qualified_name: qualified_name.to_str_lossy().into(),
            line: at.line,
            start_line: at.start_line,
            end_line: at.end_line,
            bytes: at.bytes.clone(),
            score: function.score,
            cues: function.cues.into(),
            unlisted_cues: function.unlisted_cues,
            status: Status::Active,
            fingerprint: if function.flagged() { fingerprint(&text[at.bytes.clone()]) } else { 0 },
        }
    }

    pub fn flagged(&self) -> bool {
        self.score.flagged || !self.cues.is_empty()
    }

    /// Highest score first, and a fixed order among equals.
    pub fn rank(&self) -> (Reverse<Logit>, usize, usize) {
        (Reverse(self.score.logit), self.file, self.bytes.start)
    }
}

/// What to keep beside the flagged functions.
#[derive(Clone, Copy)]
pub struct Keep<'a> {
    /// So many of the highest scores.
    pub top: usize,
    /// Only functions that this touches.
    pub diff: Option<&'a Diff>,
}

#[derive(Default)]
pub struct Totals {
    pub files: usize,
    pub functions: usize,
    pub suppressed: usize,
}

#[derive(Default)]
pub struct Report {
    pub files: Vec<PathBuf>,
    /// By rank.
    pub functions: Vec<Finding>,
    pub damaged: Vec<(usize, Damage)>,
    pub skipped: Vec<(PathBuf, String)>,
    pub totals: Totals,
}

/// One thread's share of a report.
struct Worker<'m> {
    scanner: Box<Scanner<'m, IndexCounter<'m>>>,
    report: Report,
    /// Unflagged functions below this cannot reach the top.
    cutoff: Logit,
    prune_at: usize,
}

impl Report {
    pub fn scan(model: &IndexedModel<'_>, Tree { files, skipped }: Tree, keep: Keep<'_>) -> Self {
        let progress = crate::terminal::progress_bar();
        progress.stage("scanning", files.len());
        let worker = || Worker {
            scanner: Box::new(model.scanner()),
            report: Self::default(),
            cutoff: Logit(i32::MIN),
            prune_at: 1024,
        };
        let workers =
            files.iter().enumerate().par_bridge().fold(worker, |mut worker, (file, path)| {
                match source::read(path, None) {
                    Ok(text) => worker.scan(
                        file,
                        &text,
                        keep.diff.and_then(|diff| diff.lines(path)),
                        keep.top,
                    ),
                    Err(error) => worker.report.skipped.push((path.clone(), error.to_string())),
                }
                progress.advance(1);
                worker
            });
        let parts: Vec<_> = workers.map(|worker| worker.report).collect();
        let mut report = Self { files, skipped, ..Self::default() };
        for mut part in parts {
            report.functions.append(&mut part.functions);
            report.damaged.append(&mut part.damaged);
            report.skipped.append(&mut part.skipped);
            report.totals.files += part.totals.files;
            report.totals.functions += part.totals.functions;
            report.totals.suppressed += part.totals.suppressed;
        }
        report.prune(keep.top);
        report.damaged.sort_by_key(|(file, _)| *file);
        report.skipped.sort();
        report
    }

    /// Sorts, and keeps only the best `top` of the unflagged. Returns the lowest of those if full.
    fn prune(&mut self, top: usize) -> Option<Logit> {
        self.functions.sort_by_cached_key(Finding::rank);
        let (mut room, mut lowest) = (top, None);
        self.functions.retain(|function| {
            let is_kept = function.flagged() || room > 0;
            if is_kept && !function.flagged() {
                (room, lowest) = (room - 1, Some(function.score.logit));
            }
            is_kept
        });
        lowest.filter(|_| room == 0)
    }

    /// The functions that are neither suppressed nor in the baseline, by rank.
    pub fn active(&self) -> impl Iterator<Item = &Finding> {
        self.functions.iter().filter(|function| function.status == Status::Active)
    }

    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.active().filter(|function| function.flagged())
    }

    /// Describes each function from its code. Files are read again, one at a time per thread, so
    /// that no source is held during the scan. A file that has since shrunk gives empty code.
    pub fn with_code<T: Send>(
        &self,
        functions: &[&Finding],
        describe: impl Fn(&Finding, &[u8]) -> T + Sync,
    ) -> Vec<T> {
        let mut order: Vec<_> = (0..functions.len()).collect();
        order.sort_by_key(|&at| functions[at].file);
        let by_file = order
            .par_chunk_by(|&a, &b| functions[a].file == functions[b].file)
            .flat_map_iter(|group| {
                let text =
                    source::read(&self.files[functions[group[0]].file], None).unwrap_or_default();
                let describe = &describe;
                group.iter().map(move |&at| {
                    (
                        at,
                        describe(
                            functions[at],
                            text.get(functions[at].bytes.clone()).unwrap_or_default(),
                        ),
                    )
                })
            });
        let mut described: Vec<_> = by_file.collect();
        described.sort_by_key(|(at, _)| *at);
        described.into_iter().map(|(_, description)| description).collect()
    }
}

impl Worker<'_> {
    fn scan(&mut self, file: usize, text: &[u8], touched: Option<&diff::Lines>, top: usize) {
        let (suppressions, report) = (Suppressions::find(text), &mut self.report);
        let damage = self.scanner.scan(text, &mut |function| {
            let at = &function.definition;
            if touched.is_some_and(|lines| !lines.touch(at.start_line, at.end_line)) {
                return;
            }
            let is_suppressed = suppressions.cover(&at.bytes);
            report.totals.functions += 1;
            report.totals.suppressed += usize::from(is_suppressed);
            let may_rank = top > 0 && !is_suppressed && function.score.logit >= self.cutoff;
            if top == usize::MAX || may_rank || (function.flagged() && !is_suppressed) {
                let status = if is_suppressed { Status::Suppressed } else { Status::Active };
                report.functions.push(Finding { status, ..Finding::new(file, &function, text) });
            }
        });
        report.totals.files += 1;
        report.damaged.extend(damage.map(|damage| (file, damage)));
        if report.functions.len() > self.prune_at.max(top) {
            self.cutoff = report.prune(top).unwrap_or(self.cutoff);
            self.prune_at = self.prune_at.max(2 * report.functions.len());
        }
    }
}

/// The three lines that raise a function's score most, in order, with their numbers.
pub fn top_lines<'c>(
    explainer: &Explainer<'_>,
    function: &Finding,
    code: &'c [u8],
) -> Vec<(u32, &'c [u8])> {
    let (explanation, lines) = (explainer.explain(code), source_lines(code).collect::<Vec<_>>());
    let mut top: Vec<_> = explanation
        .ranked_lines()
        .into_iter()
        .take(3)
        .filter(|&at| explanation.lines[at] > 0.0)
        .collect();
    top.sort_unstable();
    top.into_iter().map(|at| (function.start_line + at as u32, lines[at].trim_ascii())).collect()
}

/// The text of each cue's line.
pub fn cue_lines<'c>(function: &Finding, code: &'c [u8]) -> Vec<&'c [u8]> {
    let lines: Vec<_> = source_lines(code).collect();
    let line = |cue: &Cue| lines.get(cue.line.saturating_sub(function.start_line) as usize);
    function.cues.iter().map(|cue| line(cue).map_or(&[][..], |line| line.trim_ascii())).collect()
}
