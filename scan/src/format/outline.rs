//! What a report for people shows, and in what order: product code before tests, and copies once.

use crate::file::FunctionId;
use crate::report::{Finding, Report};
use std::cmp::Reverse;
use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::hash::Hash;
use vulngate_history::Role;
use vulngate_host::source::digest;

/// Something, and how many more there are just like it.
pub(super) struct Shown<T> {
    pub first: T,
    pub copies: usize,
}

/// The active missing fixes, by project and advisory.
pub(super) fn missing_fixes(report: &Report) -> Vec<Shown<&Finding>> {
    let mut findings: Vec<_> = report.active().filter(|it| it.missing_fix().is_some()).collect();
    findings.sort_by_cached_key(|finding| {
        let fix = finding.missing_fix().map(|fix| (&fix.project, &fix.id));
        (fix, is_secondary(report, finding.function))
    });
    fold_findings(report, findings)
}

/// The active cues: errors first, and then by place.
pub(super) fn cues(report: &Report) -> Vec<Shown<&Finding>> {
    let mut findings: Vec<_> = report.active().filter(|it| it.cue().is_some()).collect();
    findings.sort_by_cached_key(|it| (is_secondary(report, it.function), Reverse(it.level())));
    fold_findings(report, findings)
}

/// The first `top` of the reading order.
pub(super) fn reading_order(report: &Report, top: usize) -> Vec<Shown<FunctionId>> {
    let secondary: Vec<_> =
        report.files.iter().map(|file| file.place.role() == Role::Test).collect();
    let part = |is_secondary: bool| {
        let secondary = &secondary;
        report.order.iter().filter(move |id| secondary[id.file as usize] == is_secondary)
    };
    let mut folder = Folder::new();
    let mut logits = HashSet::new();
    for &id in part(false).chain(part(true)).filter(|&&id| !report.is_suppressed(id)) {
        let has_room = folder.shown.len() < top;
        let logit = report.function(id).score.logit.0;
        if has_room {
            logits.insert(logit);
        }
        // Copies score alike, which spares a look at nearly all the rest.
        if logits.contains(&logit) {
            folder.add(digest(report.code(id)), id, has_room);
        }
    }
    folder.shown
}

/// Whether it is in a test, an example or the like.
pub(super) fn is_secondary(report: &Report, id: FunctionId) -> bool {
    report.file(id).place.role() == Role::Test
}

fn fold_findings<'r>(report: &Report, findings: Vec<&'r Finding>) -> Vec<Shown<&'r Finding>> {
    let mut folder = Folder::new();
    let mut digests = HashMap::new();
    for finding in findings {
        let id = finding.function;
        let code = *digests.entry(id).or_insert_with(|| digest(report.code(id)));
        let position = report.findings_in(id).element_offset(finding);
        folder.add((code, finding.rule(), position), finding, true);
    }
    folder.shown
}

struct Folder<K, T> {
    shown: Vec<Shown<T>>,
    places: HashMap<K, usize>,
}

impl<K: Eq + Hash, T> Folder<K, T> {
    fn new() -> Self {
        Self { shown: Vec::new(), places: HashMap::new() }
    }

    fn add(&mut self, key: K, item: T, has_room: bool) {
        match self.places.entry(key) {
            Entry::Occupied(place) => self.shown[*place.get()].copies += 1,
            Entry::Vacant(place) if has_room => {
                place.insert(self.shown.len());
                self.shown.push(Shown { first: item, copies: 0 });
            }
            Entry::Vacant(_) => {}
        }
    }
}

impl<T> Shown<T> {
    /// Such as ` (3 identical copies)`, or nothing.
    pub(super) fn copies_note(&self) -> String {
        match self.copies {
            0 => String::new(),
            others => format!(" ({} identical copies)", others + 1),
        }
    }
}
