//! Labelled functions from fixes: each before and after, and others from the same revision.

use crate::code::{Outline, Role};
use crate::fixes::Fix;
use crate::git::GitError;
use crate::timeline::{History, advance};
use bstr::{BStr, BString, ByteSlice};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;
use vulngate_host::Progress;
use vulngate_host::source::fingerprint;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// For each fix, how many untouched functions come from each file.
const UNTOUCHED_IN_A_FILE: usize = 3;
/// How many files they come from, beside those that the fix changes.
const OTHER_FILES: usize = 2;

/// One labelled function.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Row {
    /// Its code.
    pub func: String,
    /// 1 before a fix, and otherwise 0.
    pub target: u8,
    /// The repository's name.
    pub project: String,
    /// The fix. Untouched functions have it too, so that a split keeps a revision together.
    pub commit_id: String,
    /// The fix's day.
    pub commit_date: String,
    /// Its file.
    pub path: String,
    /// With its scopes.
    pub name: String,
    /// What it shares with itself on the other side of the fix.
    pub pair_id: Option<String>,
    /// The lines that the fix removed or rewrote, from 1.
    pub flaw_lines: Vec<u32>,
    /// The fix's first CVE, or else its first advisory.
    pub cve: Option<String>,
}

/// Makes rows from one repository after another, and never gives the same code twice.
#[derive(Debug, Default)]
pub struct Miner {
    seen: FxHashSet<u128>,
    tally: Tally,
}

/// What a [`Miner`] has given so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// All rows.
    pub rows: usize,
    /// Those from before a fix.
    pub flawed: usize,
    /// The rows left out because their code had been given already.
    pub repeats: usize,
}

impl Miner {
    /// The rows for a history's fixes, in an order that is fixed but says nothing about labels.
    pub fn rows(
        &mut self,
        history: &History<'_>,
        fixes: &[Fix],
        project: &str,
        progress: &Progress,
    ) -> Result<Vec<Row>, GitError> {
        progress.stage("functions", fixes.len());
        let source = Source::new(history, fixes, project);
        let rows = fixes.par_iter().map(|fix| {
            advance(progress, 1)?;
            let rows = source.pairs(fix).chain(source.untouched(fix)?);
            Ok(rows.map(|row| (fingerprint(row.func.as_bytes()), row)).collect::<Vec<_>>())
        });
        let rows: Vec<_> = rows.collect::<Result<_, GitError>>()?;
        let mut rows: Vec<_> = rows.into_iter().flatten().collect();
        // Code that one fix leaves and the next one changes was flawed, so that label is kept.
        rows.sort_by_key(|(_, row)| (row.target == 0, row.pair_id.is_none()));
        let made = rows.len();
        rows.retain(|&(code, _)| self.seen.insert(code));
        self.tally.repeats += made - rows.len();
        self.tally.rows += rows.len();
        self.tally.flawed += rows.iter().filter(|(_, row)| row.target == 1).count();
        rows.sort_by_key(|&(code, _)| code);
        let mut rows: Vec<_> = rows.into_iter().map(|(_, row)| row).collect();
        unpair_singles(&mut rows);
        Ok(rows)
    }

    /// How many rows it has given.
    pub fn tally(&self) -> Tally {
        self.tally
    }
}

fn unpair_singles(rows: &mut [Row]) {
    let mut sizes = FxHashMap::<String, usize>::default();
    for id in rows.iter().filter_map(|row| row.pair_id.clone()) {
        *sizes.entry(id).or_default() += 1;
    }
    for row in rows {
        row.pair_id.take_if(|id| sizes[id] < 2);
    }
}

struct Source<'a> {
    history: &'a History<'a>,
    project: &'a str,
    /// Every path that the product has had, the oldest first, and the place of its first commit.
    paths: Vec<(usize, &'a BString)>,
    /// The last fix of each function that has one.
    last_fixes: FxHashMap<(&'a BStr, &'a str), &'a Fix>,
}

impl<'a> Source<'a> {
    fn new(history: &'a History<'a>, fixes: &'a [Fix], project: &'a str) -> Self {
        let mut seen = FxHashSet::default();
        let mut paths = Vec::new();
        for (place, commit) in history.commits().iter().enumerate().rev() {
            let new = commit.files.iter().flatten().filter(|file| seen.insert(&file.path));
            let new = new.filter(|file| Role::of(&file.path) == Role::Product);
            paths.extend(new.map(|file| (place, &file.path)));
        }
        let last_fixes = fixes.iter().flat_map(|fix| {
            let flawed = fix.functions.iter().map(|edit| &edit.before);
            flawed.map(move |function| ((function.path.as_bstr(), &*function.name), fix))
        });
        Self { history, project, paths, last_fixes: last_fixes.collect() }
    }

    fn row(&self, fix: &Fix, path: &[u8], name: &str, code: &[u8]) -> Row {
        Row {
            func: code.to_str_lossy().into(),
            target: 0,
            project: self.project.into(),
            commit_id: fix.commit.to_string(),
            commit_date: fix.time.date().to_string(),
            path: path.to_str_lossy().into(),
            name: name.into(),
            pair_id: None,
            flaw_lines: Vec::new(),
            cve: fix.ids.iter().find(|id| id.starts_with("CVE-")).or(fix.ids.first()).cloned(),
        }
    }

    fn pairs(&self, fix: &Fix) -> impl Iterator<Item = Row> {
        fix.functions.iter().enumerate().flat_map(move |(number, edit)| {
            let [before, after] = [&edit.before, &edit.after].map(|side| Row {
                pair_id: Some(format!("{:.16}-{number}", fix.commit)),
                ..self.row(fix, &side.path, &side.name, &side.text)
            });
            let flaw_lines = edit.lines().removed.iter().map(|line| line.number).collect();
            [Row { target: 1, flaw_lines, ..before }, after]
        })
    }

    /// A sample of the revision that the fix was made on, less what it or a later fix changes.
    fn untouched(&self, fix: &Fix) -> Result<Vec<Row>, GitError> {
        let Some(place) = self.history.place(fix.commit) else { return Ok(Vec::new()) };
        let commit = &self.history.commits()[place];
        let Some(&parent) = commit.parents.first() else { return Ok(Vec::new()) };
        let seed = xxh3_64_with_seed(fix.commit.as_bytes(), 0);
        let mut paths: Vec<_> = fix.functions.iter().map(|edit| &edit.before.path).collect();
        let older = &self.paths[..self.paths.partition_point(|&(first, _)| first > place)];
        for draw in 0..OTHER_FILES.min(older.len()) {
            let (_, path) =
                older[(xxh3_64_with_seed(&[draw as u8], seed) % older.len() as u64) as usize];
            // Its functions may have moved, or be edited by the fix under another name.
            if !commit.files.iter().flatten().any(|file| file.path == *path) {
                paths.push(path);
            }
        }
        paths.sort();
        paths.dedup();

        let mut rows = Vec::new();
        for path in paths {
            let text = self.history.repository.file(parent, path)?.and_then(Outline::decode);
            let outline = Outline::new(text.unwrap_or_default());
            let mut functions: Vec<_> = outline.functions.iter().collect();
            functions.retain(|function| {
                let last_fix = self.last_fixes.get(&(path.as_bstr(), &function.name));
                last_fix.is_none_or(|last| last.time < fix.time)
            });
            functions
                .sort_by_cached_key(|function| xxh3_64_with_seed(function.name.as_bytes(), seed));
            let chosen = functions.into_iter().take(UNTOUCHED_IN_A_FILE);
            rows.extend(chosen.map(|f| self.row(fix, path, &f.name, outline.code(f))));
        }
        Ok(rows)
    }
}
