//! Who calls whom, by name alone.

use super::census::Census;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

/// The calls between a tree's functions. A name means the function of the same file, or else the
/// only one in the tree. Calls from tests do not count.
pub(super) struct Calls {
    /// Members: the caller, and then the callee. In order of caller.
    edges: Vec<[u32; 2]>,
    members: usize,
}

impl Calls {
    pub(super) fn new(census: &Census<'_>) -> Self {
        let mut only =
            FxHashMap::with_capacity_and_hasher(census.members.len(), Default::default());
        for (at, member) in (0u32..).zip(&census.members).filter(|(_, member)| !member.is_test) {
            only.entry(member.sketch.name).and_modify(|it| *it = None).or_insert(Some(at));
        }
        let edges = census.files.par_iter().flat_map_iter(|range| {
            let members = || (range.start as u32..).zip(&census.members[range.clone()]);
            let local: FxHashMap<_, _> = members().map(|(at, it)| (it.sketch.name, at)).collect();
            let mut edges = Vec::new();
            for (caller, member) in members().filter(|(_, member)| !member.is_test) {
                let called = member.names.iter().filter(|name| name.is_called());
                let callees = called
                    .filter_map(|name| local.get(name).copied().or_else(|| *only.get(name)?));
                edges.extend(callees.map(|callee| [caller, callee]));
            }
            edges
        });
        Self { edges: edges.collect(), members: census.members.len() }
    }

    /// How many of the tree's functions each member calls.
    pub(super) fn callees(&self) -> Vec<f32> {
        let mut counts = vec![0.0; self.members];
        self.edges.iter().for_each(|&[caller, _]| counts[caller as usize] += 1.0);
        counts
    }

    /// The mean value of each member's callers, and of one more whose value is zero.
    pub(super) fn of_callers(&self, value: impl Fn(usize) -> f32) -> Vec<f32> {
        let mut sums = vec![(0.0, 1.0); self.members];
        for &[caller, callee] in &self.edges {
            let (sum, count) = &mut sums[callee as usize];
            *sum += value(caller as usize);
            *count += 1.0;
        }
        sums.into_iter().map(|(sum, count)| sum / count).collect()
    }

    /// For each file, how many others it calls into, and how many call into it.
    pub(super) fn file_links(&self, census: &Census<'_>) -> Vec<Links> {
        let mut links = vec![Links::default(); census.files.len()];
        let mut last_caller = vec![usize::MAX; census.files.len()];
        for edge in &self.edges {
            let [from, to] = edge.map(|member| census.members[member as usize].file as usize);
            if from != to && std::mem::replace(&mut last_caller[to], from) != from {
                links[from].uses += 1.0;
                links[to].used_by += 1.0;
            }
        }
        links
    }
}

/// Numbers of other files.
#[derive(Clone, Copy, Default)]
pub(super) struct Links {
    pub uses: f32,
    pub used_by: f32,
}
