//! Pairs the functions of two revisions, across edits, moves and renames.

use super::{Outline, Version};
use crate::git::ObjectId;
use rustc_hash::{FxBuildHasher, FxHashSet};
use std::collections::BTreeMap;
use std::hash::BuildHasher;
use vulngate_core::text::lexemes;

/// Two functions that share no name are the same if this much of their code is.
const ALIKE: f32 = 0.6;
/// Below this many tokens, unrelated functions are often alike.
const DISTINCTIVE_TOKENS: usize = 20;
/// The most pairs that are compared in one group, which keeps a huge commit's cost linear.
const MOST_COMPARISONS: usize = 40_000;

/// What became of one function.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Change {
    /// It is new.
    Added(Version),
    /// It is gone.
    Removed(Version),
    /// It has another name or file, and the same code.
    Moved(Edit),
    /// Its code is different. It may have moved too.
    Edited(Edit),
}

/// One function, before and after.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    /// As the parent has it.
    pub before: Version,
    /// As the commit has it.
    pub after: Version,
}

/// Collects the functions that differ in any byte, one file at a time.
#[derive(Default)]
pub(crate) struct Comparison {
    before: Vec<Unpaired>,
    after: Vec<Unpaired>,
    changes: Vec<Change>,
}

/// A file on one side of a change, if it exists there.
type Side<'a> = Option<(ObjectId, &'a Outline)>;

impl Comparison {
    pub(crate) fn add_file(&mut self, path: &[u8], before: Side<'_>, after: Side<'_>) {
        self.before.extend(only_in(path, before, after));
        self.after.extend(only_in(path, after, before));
    }

    /// Pairs the surest first, so that a weaker likeness cannot take a function from its match.
    pub(crate) fn finish(mut self) -> Vec<Change> {
        self.pair(0.0, |f| Some(hash((&f.version.path, &f.version.name, f.code))));
        self.pair(0.0, |f| Some(hash((&f.version.name, f.code))));
        self.pair(0.0, |f| Some(hash((&f.version.path, &f.version.name))));
        self.pair(0.0, |f| f.is_distinctive().then_some(f.code));
        self.pair(ALIKE / 2.0, |f| Some(hash(&f.version.name)));
        self.pair(ALIKE, |f| f.is_distinctive().then(|| hash(&f.version.path)));
        self.pair(ALIKE, |f| f.is_distinctive().then_some(0));
        self.changes.extend(self.before.into_iter().map(|f| Change::Removed(f.version)));
        self.changes.extend(self.after.into_iter().map(|f| Change::Added(f.version)));
        self.changes
    }

    /// Among functions with equal keys, pairs the most alike, down to the `least` likeness.
    fn pair(&mut self, least: f32, key: impl Fn(&Unpaired) -> Option<u64>) {
        let mut groups = BTreeMap::<u64, [Vec<usize>; 2]>::new();
        for (side, functions) in [&self.before, &self.after].into_iter().enumerate() {
            for (at, function) in functions.iter().enumerate() {
                if let Some(key) = key(function) {
                    groups.entry(key).or_default()[side].push(at);
                }
            }
        }
        let mut pairs = Vec::new();
        for [olds, news] in groups.into_values() {
            if olds.len() * news.len() > MOST_COMPARISONS {
                pairs.extend(olds.into_iter().zip(news));
            } else {
                pairs.extend(olds.iter().flat_map(|&old| news.iter().map(move |&new| (old, new))));
            }
        }
        let mut pairs: Vec<_> = pairs
            .into_iter()
            .map(|(old, new)| (self.before[old].likeness(&self.after[new]), old, new))
            .filter(|&(likeness, ..)| likeness >= least)
            .collect();
        pairs.sort_by(|a, b| b.0.total_cmp(&a.0).then((a.1, a.2).cmp(&(b.1, b.2))));
        for (_, old, new) in pairs {
            self.join(old, new);
        }
        self.before.retain(|function| !function.taken);
        self.after.retain(|function| !function.taken);
    }

    fn join(&mut self, old: usize, new: usize) {
        let old = &mut self.before[old];
        let new = &mut self.after[new];
        if old.taken || new.taken {
            return;
        }
        old.taken = true;
        new.taken = true;
        let edit = Edit { before: old.version.clone(), after: new.version.clone() };
        if old.code != new.code {
            self.changes.push(Change::Edited(edit));
        } else if edit.before.path != edit.after.path || edit.before.name != edit.after.name {
            self.changes.push(Change::Moved(edit));
        }
    }
}

/// The functions of one side that the other does not have, byte for byte.
fn only_in(path: &[u8], side: Side<'_>, other: Side<'_>) -> Vec<Unpaired> {
    let Some((blob, outline)) = side else { return Vec::new() };
    let others: FxHashSet<_> = other
        .iter()
        .flat_map(|(_, other)| other.functions.iter().map(|f| (&f.name, other.code(f))))
        .collect();
    let differing =
        outline.functions.iter().filter(|f| !others.contains(&(&f.name, outline.code(f))));
    differing.map(|function| Unpaired::new(outline.version(function, path, blob))).collect()
}

struct Unpaired {
    version: Version,
    /// A hash of its tokens, less its own name.
    code: u64,
    /// The hashes of its runs of three tokens, sorted.
    runs: Vec<u64>,
    taken: bool,
}

impl Unpaired {
    fn new(version: Version) -> Self {
        let own_name = version.name.rsplit("::").next().unwrap_or_default().as_bytes();
        let mut tokens = Vec::new();
        lexemes(&version.text, |lexeme| {
            if lexeme.text != own_name {
                tokens.push(hash(super::lines::spelling(&lexeme)));
            }
        });
        let mut runs: Vec<_> = tokens.windows(3).map(hash).collect();
        runs.sort_unstable();
        Self { version, code: hash(tokens), runs, taken: false }
    }

    fn is_distinctive(&self) -> bool {
        self.runs.len() >= DISTINCTIVE_TOKENS
    }

    /// The share of their runs that they have in common.
    fn likeness(&self, other: &Self) -> f32 {
        let mut theirs = other.runs.iter().peekable();
        let shared = self.runs.iter().filter(|&run| {
            while theirs.next_if(|&theirs| theirs < run).is_some() {}
            theirs.next_if_eq(&run).is_some()
        });
        2.0 * shared.count() as f32 / (self.runs.len() + other.runs.len()).max(1) as f32
    }
}

fn hash(value: impl std::hash::Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}
