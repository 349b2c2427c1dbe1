//! Where a fix changes a function, and where that place is in older versions.

use super::body::Body;
use crate::fixes::statements::{WIDTHS, run};
use imara_diff::{Algorithm, Diff, InternedInput};
use std::cmp::Reverse;
use std::ops::{Range, RangeInclusive};

/// A statement is an older one rewritten if this much of their names and constants is shared.
const ALIKE: f32 = 0.6;
const MOST_SITES: usize = 8;
const MOST_ADDED: usize = 4;
const MOST_USES: usize = 4;

/// A place that a fix changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Site {
    /// It rewrites or removes this statement.
    Statement(usize),
    /// It adds some just before this statement.
    Gap(usize),
}

impl Site {
    /// The statement itself, or the two around the gap.
    pub(super) fn statements(self) -> RangeInclusive<usize> {
        match self {
            Self::Statement(at) => at..=at,
            Self::Gap(at) => at.saturating_sub(1)..=at,
        }
    }
}

/// What a fix does to one function.
#[derive(Clone, Debug)]
pub(super) struct Patch {
    /// In the version just before it.
    pub(super) sites: Vec<Site>,
    /// The hashes of its most telling new statements.
    pub(super) added: Vec<u32>,
    /// The names that it is first to test or call. A backport in other words still does.
    pub(super) uses: Vec<u32>,
    /// It changes only braces or the starts of names, which loose hashes do not show.
    is_subtle: bool,
}

impl Patch {
    pub(super) fn new(before: &Body, after: &Body) -> Self {
        let is_subtle = before.loose == after.loose;
        let hashes =
            |body: &Body| if is_subtle { body.exact().collect() } else { body.loose.clone() };
        let new: Vec<_> = hashes(after);
        let mut sites = Vec::new();
        let mut added = Vec::new();
        for (removed, inserted) in hunks(&hashes(before), &new) {
            let acts = after.details[inserted.clone()].iter().any(|detail| !detail.is_preparation);
            if removed.is_empty() && acts {
                sites.push(Site::Gap(removed.start));
            }
            sites.extend(removed.map(Site::Statement));
            added.extend(inserted);
        }
        sites.sort_by_key(|site| {
            Reverse(
                before
                    .details
                    .get(*site.statements().end())
                    .map(|detail| (!detail.is_preparation, detail.weight())),
            )
        });
        sites.truncate(MOST_SITES);
        added.retain(|&at| after.details[at].weight() > 0);
        added.sort_by_key(|&at| {
            (after.details[at].is_preparation, Reverse(after.details[at].weight()))
        });
        Self {
            sites,
            added: before.lacked(added.into_iter().map(|at| new[at]), MOST_ADDED),
            uses: before.lacked(after.uses.iter().copied(), MOST_USES),
            is_subtle,
        }
    }

    /// The hash of the fewest statements around a site that a backport would have to disturb.
    pub(super) fn mark(&self, site: Site, body: &Body, after: &Body) -> Option<u32> {
        let (first, last) = site.statements().into_inner();
        if self.is_subtle {
            return Some(body.details.get(last)?.exact).filter(|&mark| !after.features().has(mark));
        }
        let windows = WIDTHS.into_iter().flat_map(|width| {
            let starts = (last + 1).saturating_sub(width)..=first;
            starts.filter_map(move |start| body.loose.get(start..start + width))
        });
        let marks = windows.map(run).filter(|&mark| !after.features().has(mark));
        marks.min_by_key(|&mark| body.features().count(mark))
    }
}

/// Each run of old statements that is replaced, and the new ones that replace it.
fn hunks(old: &[u32], new: &[u32]) -> Vec<(Range<usize>, Range<usize>)> {
    let mut input = InternedInput::default();
    input.update_before(old.iter().copied());
    input.update_after(new.iter().copied());
    let widen = |range: Range<u32>| range.start as usize..range.end as usize;
    let diff = Diff::compute(Algorithm::Histogram, &input);
    diff.hunks().map(|hunk| (widen(hunk.before), widen(hunk.after))).collect()
}

/// Where these sites of a version are in an older one. Those that it does not yet have are left out.
/// If it is known that it `is_flawed`, one neighbour is enough to place a gap.
pub(super) fn carry_back(sites: &[Site], newer: &Body, older: &Body, is_flawed: bool) -> Vec<Site> {
    let hunks = hunks(&older.loose, &newer.loose);
    let origin = |at: usize| {
        let detail = newer.details.get(at)?;
        let Some((near, written)) = hunks.iter().rfind(|(_, written)| written.start <= at) else {
            return Some(at);
        };
        if at >= written.end {
            return Some(near.end + (at - written.end));
        }
        // A light statement is like too many others to be followed far.
        let far = hunks.iter().flat_map(|(removed, _)| removed.clone());
        let candidates = near.clone().chain(far.filter(|_| detail.weight() >= 3));
        let likeness = |old: usize| match older.loose[old] == newer.loose[at] {
            true => 2.0,
            false => detail.likeness(&older.details[old]),
        };
        let alike = candidates.filter(|&old| likeness(old) >= ALIKE);
        alike.min_by(|&one, &other| likeness(other).total_cmp(&likeness(one)))
    };
    let is_lost = |at: usize| {
        newer.details.get(at).is_some_and(|detail| detail.weight() >= 2) && origin(at).is_none()
    };
    let carried = sites.iter().filter_map(|&site| match site {
        Site::Statement(at) => origin(at).map(Site::Statement),
        // What the fix guards, or guards against, may be the statement on either side.
        Site::Gap(_) if !is_flawed && site.statements().any(is_lost) => None,
        Site::Gap(at) => {
            origin(at).or_else(|| Some(origin(at.checked_sub(1)?)? + 1)).map(Site::Gap)
        }
    });
    carried.collect()
}
