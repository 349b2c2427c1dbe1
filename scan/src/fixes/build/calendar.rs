//! The revisions of a project that are sampled, and where other commits fall among them.

use rustc_hash::{FxHashMap, FxHashSet};
use vulngate_history::{Commit, History, ObjectId, Time};

/// Of releases closer than this, in years, only the later is sampled.
const LEAST_GAP: f64 = 0.06;
/// Where releases are rare, the main line is sampled about this many times.
const LEAST_SAMPLES: usize = 48;

/// Where a commit is, by the places of first parents on the main line, counted from the oldest.
#[derive(Clone, Copy)]
struct Place {
    /// The newest that is its ancestor, or itself.
    forked: Option<usize>,
    /// The oldest that has it as an ancestor, or is it. None on a branch that was never merged.
    merged: Option<usize>,
}

/// Samples are numbered from the oldest, and the last is the tip.
pub(super) struct Calendar<'h> {
    line: Vec<&'h Commit>,
    places: FxHashMap<ObjectId, Place>,
    /// Places on the line.
    samples: Vec<usize>,
}

impl<'h> Calendar<'h> {
    /// Samples the releases, since those are what people copy, and the commits between far ones.
    pub(super) fn new(history: &'h History<'_>, tags: &[ObjectId]) -> Self {
        let first_parent = |commit: &&Commit| history.commit(*commit.parents.first()?);
        let mut line: Vec<_> = std::iter::successors(history.tip(), first_parent).collect();
        line.reverse();
        let places = places(history, &line);
        let releases: FxHashSet<_> =
            tags.iter().filter_map(|tag| places.get(tag)?.forked).collect();
        let stride = line.len().div_ceil(LEAST_SAMPLES);
        let mut samples: Vec<usize> = Vec::new();
        let mut last_release: Option<Time> = None;
        for (place, commit) in line.iter().enumerate().rev() {
            let is_release = releases.contains(&place)
                && last_release.is_none_or(|later| later.years_since(commit.time) >= LEAST_GAP);
            if is_release {
                last_release = Some(commit.time);
            }
            if is_release || samples.last().is_none_or(|later| later - place >= stride) {
                samples.push(place);
            }
        }
        samples.reverse();
        Self { line, places, samples }
    }

    pub(super) fn len(&self) -> usize {
        self.samples.len()
    }

    pub(super) fn commit(&self, sample: usize) -> &'h Commit {
        self.line[self.samples[sample]]
    }

    /// How many samples are ancestors of the commit, and so certainly lack it.
    pub(super) fn before(&self, commit: ObjectId) -> usize {
        let Some(forked) = self.places.get(&commit).and_then(|place| place.forked) else {
            return 0;
        };
        let is_on_the_line = self.line[forked].id == commit;
        self.samples.partition_point(|&place| place + usize::from(is_on_the_line) <= forked)
    }

    /// The first sample that has the commit, unless its branch was never merged.
    pub(super) fn first_with(&self, commit: ObjectId) -> Option<usize> {
        let merged = self.places.get(&commit)?.merged?;
        Some(self.samples.partition_point(|&place| place < merged))
    }

    /// The first sample that is so many years later than `time`, or else the tip.
    pub(super) fn first_after(&self, time: Time, years: f64) -> usize {
        let is_later = |&sample: &usize| self.commit(sample).time.years_since(time) >= years;
        (0..self.len()).find(is_later).unwrap_or(self.len().saturating_sub(1))
    }
}

fn places(history: &History<'_>, line: &[&Commit]) -> FxHashMap<ObjectId, Place> {
    let mut places: FxHashMap<ObjectId, Place> = FxHashMap::default();
    let on_the_line: FxHashMap<_, _> = line.iter().map(|commit| commit.id).zip(0..).collect();
    for commit in history.commits().iter().rev() {
        let own = on_the_line.get(&commit.id).copied();
        let parents = commit.parents.iter().filter_map(|parent| places.get(parent)?.forked);
        let forked = own.or(parents.max());
        places.insert(commit.id, Place { forked, merged: own });
    }
    for commit in history.commits() {
        let Some(merged) = places[&commit.id].merged else { continue };
        for parent in &commit.parents {
            if let Some(place) = places.get_mut(parent) {
                place.merged = Some(place.merged.map_or(merged, |known| known.min(merged)));
            }
        }
    }
    places
}
