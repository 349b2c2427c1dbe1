//! What signatures are made from.

use super::manifest::{Listed, Selection};
use bstr::ByteSlice;
use rustc_hash::FxHashSet;
use vulngate_history::{Edit, Fix, History, Repository};

/// A project to cover.
#[derive(Clone, Copy, Debug)]
pub struct Source<'a> {
    /// Its name and address, and which fixes to take.
    pub project: &'a Listed,
    /// Its clone.
    pub repository: &'a Repository,
    /// That clone's commits.
    pub history: &'a History<'a>,
    /// The fixes among them.
    pub fixes: &'a [Fix],
}

impl Source<'_> {
    /// The selected fixes, with only the identifiers that each is known to fix. A message may name a
    /// CVE that it merely follows up, so where an advisory has placed an identifier, it is believed.
    pub(super) fn taken_fixes(&self) -> Vec<Fix> {
        let commits = self.history.commits().iter();
        let advisories = commits.flat_map(|commit| self.history.advisories(commit.id));
        let placed: FxHashSet<_> = advisories.filter_map(|advisory| advisory.id.as_ref()).collect();
        let mut fixes = self.fixes.to_vec();
        let is_copied = |edit: &Edit| {
            let path = edit.before.path.to_path_lossy();
            self.project.exclude.iter().any(|folder| path.starts_with(folder))
        };
        fixes.retain(|fix| !fix.functions.iter().all(is_copied) && !is_incidental(fix));
        fixes.retain(|fix| {
            let is_named = !fix.ids.is_empty() || !fix.advisories.is_empty();
            match self.project.take {
                Selection::Named => is_named,
                Selection::Clear => is_named || fix.is_clear(),
                Selection::Likely => true,
            }
        });
        fixes.retain_mut(|Fix { ids, advisories, .. }| {
            let had_none = ids.is_empty();
            let is_own = |id: &String| advisories.iter().any(|own| own.id.as_ref() == Some(id));
            ids.retain(|id| is_own(id) || !placed.contains(id));
            had_none || !ids.is_empty() || !advisories.is_empty()
        });
        fixes
    }
}

/// Whether it is a large commit that only a fuzzer's records name. They name whichever commit made
/// the crash go away, and a large one was mostly about something else.
fn is_incidental(fix: &Fix) -> bool {
    let is_bisected = |id: &String| id.starts_with("OSV-") || id.starts_with("OSSFUZZ-");
    !fix.is_clear() && !fix.ids.is_empty() && fix.ids.iter().all(is_bisected)
}
