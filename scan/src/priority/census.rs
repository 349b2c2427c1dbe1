//! A tree's functions in one row, and sums over those that share a file, a folder or a name.

use super::traits::{Name, Sketch, Traits};
use crate::file::{File, Function};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::ops::Range;
use vulngate_history::Role;

/// Past this many slots, names share them rather than take more memory.
const MOST_SLOTS: usize = 1 << 22;

/// One function.
pub(super) struct Member<'a> {
    pub function: &'a Function,
    pub sketch: &'a Sketch,
    pub names: &'a [Name],
    pub file: u32,
    pub folder: u32,
    /// Tests say nothing about the code around them, so they count in no sum.
    pub is_test: bool,
}

/// Picks a member's file or folder.
pub(super) type Group = fn(&Member<'_>) -> u32;
pub(super) const FILE: Group = |member| member.file;
pub(super) const FOLDER: Group = |member| member.folder;

pub(super) struct Census<'a> {
    /// File by file.
    pub members: Vec<Member<'a>>,
    /// Each file's members.
    pub files: Vec<Range<usize>>,
}

impl<'a> Census<'a> {
    pub(super) fn new(files: &[(&'a File, &'a Traits)]) -> Self {
        let is_test = |file: &File| Role::of(&slashed(&file.place.within)) == Role::Test;
        let has_product =
            files.iter().any(|(file, _)| !file.functions.is_empty() && !is_test(file));
        let mut folders = FxHashMap::default();
        let mut census = Self { members: Vec::new(), files: Vec::new() };
        for (number, &(file, traits)) in (0..).zip(files) {
            let next = folders.len() as u32;
            let folder = *folders.entry(file.place.real.parent()).or_insert(next);
            let is_test = has_product && is_test(file);
            let start = census.members.len();
            census.members.extend(file.functions.iter().zip(&traits.sketches).map(
                |(function, sketch)| Member {
                    function,
                    sketch,
                    names: traits.names(sketch),
                    file: number,
                    folder,
                    is_test,
                },
            ));
            census.files.push(start..census.members.len());
        }
        census
    }

    /// A value for each member.
    pub(super) fn each(&self, value: impl Fn(&Member<'_>) -> f32) -> Vec<f32> {
        self.members.iter().map(value).collect()
    }

    /// Over the members that are no tests.
    pub(super) fn sum(&self, value: impl Fn(usize) -> f32) -> f32 {
        self.product().map(|(at, _)| f64::from(value(at))).sum::<f64>() as f32
    }

    /// Takes the mean away.
    pub(super) fn centred(&self, mut values: Vec<f32>) -> Vec<f32> {
        let mean = self.sum(|at| values[at]) / self.sum(|_| 1.0);
        values.iter_mut().for_each(|value| *value -= mean);
        values
    }

    /// For each file or folder.
    pub(super) fn sums(&self, group: Group, value: impl Fn(usize) -> f32) -> Vec<f32> {
        let mut sums = vec![0.0; self.files.len()];
        self.product().for_each(|(at, member)| sums[group(member) as usize] += value(at));
        sums
    }

    /// Gives each member the value of its file or folder.
    pub(super) fn spread(&self, group: Group, value: impl Fn(usize) -> f32) -> Vec<f32> {
        let values: Vec<_> = (0..self.files.len()).map(value).collect();
        self.each(|member| values[group(member) as usize])
    }

    /// For each member, the mean over its names of a `judgement` of the two sums of `values` over
    /// the other members that use the name. Few names give a mean near zero.
    pub(super) fn kin(
        &self,
        values: impl Fn(usize) -> [f32; 2] + Sync,
        judgement: impl Fn([f32; 2]) -> f32 + Sync,
    ) -> Vec<f32> {
        let uses: usize = self.members.iter().map(|member| member.names.len()).sum();
        let slots = uses.next_power_of_two().clamp(1 << 12, MOST_SLOTS);
        let mut sums = vec![[0.0; 2]; slots];
        for (at, member) in self.product() {
            let [first, second] = values(at);
            for name in member.names {
                let sum = &mut sums[name.slot(slots)];
                *sum = [sum[0] + first, sum[1] + second];
            }
        }
        let means = self.members.par_iter().enumerate().map(|(at, member)| {
            let own = if member.is_test { [0.0; 2] } else { values(at) };
            let others = member.names.iter().map(|name| sums[name.slot(slots)]);
            let total: f32 = others.map(|sum| judgement([sum[0] - own[0], sum[1] - own[1]])).sum();
            total / (member.names.len() + 5) as f32
        });
        means.collect()
    }

    fn product(&self) -> impl Iterator<Item = (usize, &Member<'a>)> {
        self.members.iter().enumerate().filter(|(_, member)| !member.is_test)
    }
}

/// A relative path as git spells it.
pub(super) fn slashed(path: &std::path::Path) -> Vec<u8> {
    bstr::join("/", path.iter().map(|part| part.as_encoded_bytes()))
}
