//! Which commits are security fixes.

mod signs;
mod verdict;

pub(crate) use signs::Message;
pub(crate) use verdict::Verdict;
pub use verdict::{Evidence, PassedOver};

use crate::advisories::Advisory;
use crate::code::Edit;
use crate::date::Time;
use crate::git::{Commit, GitError, ObjectId};
use crate::timeline::{History, advance};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;
use vulngate_host::Progress;
use xxhash_rust::xxh3::Xxh3;

/// A commit that fixes a vulnerability, or probably does.
#[derive(Clone, Debug)]
pub struct Fix {
    /// Its hash.
    pub commit: ObjectId,
    /// When it was committed.
    pub time: Time,
    /// Why it is taken for a fix.
    pub evidence: Evidence,
    /// The advisories that name it or a backport of it.
    pub advisories: Vec<Advisory>,
    /// Their ids, and the CVEs in its message, without repeats.
    pub ids: Vec<String>,
    /// The other commits that make the same change.
    pub backports: Vec<ObjectId>,
    /// The functions that it edits outside tests: at least one.
    pub functions: Vec<Edit>,
}

impl Fix {
    /// Whether it is sure and small enough to say that each of its functions was flawed.
    pub fn is_clear(&self) -> bool {
        self.evidence != Evidence::Change && self.functions.len() <= 4
    }

    fn absorb(&mut self, backport: Self) {
        self.evidence = self.evidence.min(backport.evidence);
        self.advisories.extend(backport.advisories);
        self.backports.push(backport.commit);
        self.ids = distinct(self.ids.drain(..).chain(backport.ids));
    }
}

/// What a search for fixes found.
#[derive(Clone, Debug, Default)]
pub struct Findings {
    /// The oldest first.
    pub fixes: Vec<Fix>,
    /// How many commits were put forward and not taken, for each reason.
    pub passed_over: BTreeMap<PassedOver, usize>,
    /// How many advisories name a commit that the repository lacks.
    pub absent_advisories: usize,
}

impl History<'_> {
    /// The commits that advisories name, and those of the tip and the branches whose message and change
    /// show a security fix.
    pub fn fixes(&self, progress: &Progress) -> Result<Findings, GitError> {
        let main = self.ancestry(self.tip().map(|tip| tip.id));
        let is_main = |commit| self.is_in(commit, &main);
        let mut commits: Vec<_> = self.commits().iter().rev().collect();
        let branches = self.ancestry(self.branches.iter().copied());
        let is_searched = |commit| is_main(commit) || self.is_in(commit, &branches);
        commits.retain(|commit| is_searched(commit.id) || !self.advisories(commit.id).is_empty());
        commits.retain(|commit| self.is_wanted(commit));
        // Of two commits with one change, the main line's is the fix, and otherwise the older.
        commits.sort_by_key(|commit| !is_main(commit.id));
        progress.stage("changes", commits.len());
        let verdicts = commits.par_iter().map(|commit| {
            advance(progress, 1)?;
            self.judge(commit)
        });
        let verdicts: Vec<_> = verdicts.collect::<Result<_, _>>()?;

        let reverted = self.reverted();
        let mut findings =
            Findings { absent_advisories: self.absent_advisories, ..Findings::default() };
        let mut originals = FxHashMap::default();
        for (commit, verdict) in commits.into_iter().zip(verdicts) {
            let why = match verdict {
                Verdict::Ordinary => continue,
                Verdict::PassedOver(why) => why,
                Verdict::Fix(..) if reverted.contains(&commit.id) => PassedOver::Reverted,
                Verdict::Fix(evidence, functions) => {
                    let fix = self.fix(commit, evidence, functions);
                    let at = *originals
                        .entry(change_key(&fix.functions))
                        .or_insert(findings.fixes.len());
                    let Some(original) = findings.fixes.get_mut(at) else {
                        findings.fixes.push(fix);
                        continue;
                    };
                    original.absorb(fix);
                    PassedOver::Backport
                }
            };
            *findings.passed_over.entry(why).or_default() += 1;
        }
        findings.fixes.sort_by_key(|fix| fix.time);
        Ok(findings)
    }

    fn fix(&self, commit: &Commit, evidence: Evidence, functions: Vec<Edit>) -> Fix {
        let advisories = self.advisories(commit.id).to_vec();
        let listed = advisories.iter().filter_map(|advisory| advisory.id.clone());
        let ids = distinct(listed.chain(commit.cves()));
        let backports = Vec::new();
        Fix {
            commit: commit.id,
            time: commit.time,
            evidence,
            advisories,
            ids,
            backports,
            functions,
        }
    }

    /// The commits that a later one says it reverts, in git's own words.
    pub(crate) fn reverted(&self) -> FxHashSet<ObjectId> {
        let named = self.commits().iter().flat_map(|commit| {
            commit.message.split("This reverts commit").skip(1).filter_map(|rest| {
                let hash = rest.trim_start().split(|c: char| !c.is_ascii_hexdigit()).next()?;
                ObjectId::from_hex(hash.as_bytes())
            })
        });
        named.collect()
    }
}

/// The same for every commit that changes the same lines of the same functions.
pub(crate) fn change_key(edits: &[Edit]) -> u128 {
    let keys = edits.iter().map(|edit| {
        let lines = edit.lines();
        let mut key = Xxh3::new();
        key.update(edit.before.name.as_bytes());
        for (sign, side) in [(b"\0-", lines.removed), (b"\0+", lines.added)] {
            key.update(sign);
            side.iter().for_each(|line| key.update(&line.tokens));
        }
        key.digest128()
    });
    keys.fold(0, u128::wrapping_add)
}

fn distinct(ids: impl Iterator<Item = String>) -> Vec<String> {
    let mut seen = FxHashSet::default();
    ids.filter(|id| seen.insert(id.clone())).collect()
}
