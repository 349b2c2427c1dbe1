//! From one repository to the rules for its fixes.

use super::birth::Birth;
use super::body::Body;
use super::calendar::Calendar;
use super::library::{BodyId, Library};
use super::patch::Patch;
use super::rules::{Aftermath, Author, Draft, Unsigned};
use super::shapes::Shapes;
use super::source::Source;
use super::trail::{self, Stage, Trail};
use rayon::prelude::*;
use vulngate_history::{Fix, GitError};
use vulngate_host::Progress;

/// A fix that is lost within this many years was reverted. After that, it was superseded.
const SETTLING_YEARS: f64 = 1.0;
/// The main line is taken to have some form of another branch's fix after this many years.
const PORTING_YEARS: f64 = 0.25;

/// The rules for a project's fixes.
pub(super) struct Signed {
    pub(super) shapes: Shapes,
    pub(super) rules: Vec<Draft>,
    /// For each fix, why it has no rule, if it has none.
    pub(super) unsigned: Vec<Option<Unsigned>>,
    pub(super) births: Vec<Birth>,
}

pub(super) fn sign(source: &Source<'_>, progress: &Progress) -> Result<Signed, GitError> {
    let fixes = source.fixes;
    let calendar = Calendar::new(source.history, &source.repository.tags()?);
    let births = fixes.par_iter().map(|fix| Birth::of(fix, source, &calendar));
    let births: Vec<_> = births.collect::<Result<_, _>>()?;
    let mut library = Library::default();
    let mut trails = Vec::new();
    for (place, fix) in fixes.iter().enumerate() {
        for edit in &fix.functions {
            let before = library.add(Body::new(&edit.before.name, &edit.before.text));
            let after = library.add(Body::new(&edit.after.name, &edit.after.text));
            let patch = Patch::new(&library[before], &library[after]);
            if !patch.sites.is_empty() {
                trails.push(Trail {
                    fix: place,
                    stages: vec![Stage { body: before, sites: patch.sites.clone(), samples: 1 }],
                    patch,
                    after,
                    oldest: calendar.before(fix.commit),
                    birth: births[place],
                    path: Some(edit.before.path.clone()),
                });
            }
        }
    }
    if !trails.is_empty() {
        trail::follow(&mut trails, &mut library, &calendar, source.repository, progress)?;
    }

    let flawed = trails.iter().flat_map(|trail| &trail.stages).map(|stage| stage.body);
    let shapes = Shapes::new(&library, flawed, calendar.len().saturating_sub(1));
    let aftermaths: Vec<_> =
        (0..fixes.len()).map(|fix| aftermath(fix, fixes, &trails, &calendar)).collect();
    let drafts = trails.par_iter().map(|trail| {
        let aftermath = &aftermaths[trail.fix];
        Author { library: &library, shapes: &shapes, trail, aftermath }.rules()
    });
    let mut rules = Vec::new();
    let mut unsigned = vec![Some(Unsigned::NoTrace); fixes.len()];
    for (trail, drafts) in trails.iter().zip(drafts.collect::<Vec<_>>()) {
        let reason = &mut unsigned[trail.fix];
        match drafts {
            Ok(drafts) => {
                *reason = None;
                rules.extend(drafts);
            }
            Err(why) => *reason = reason.map(|other| other.max(why)),
        }
    }
    Ok(Signed { shapes, rules, unsigned, births })
}

fn aftermath<'t>(
    place: usize,
    fixes: &[Fix],
    trails: &'t [Trail],
    calendar: &Calendar<'_>,
) -> Aftermath<'t> {
    let fix = &fixes[place];
    let is_merged = |fix: &Fix| calendar.first_with(fix.commit).is_some();
    // Two commits for one advisory are its parts if both were merged, and else two forms of it.
    let is_akin = |trail: &&Trail| fixes[trail.fix].ids.iter().any(|id| fix.ids.contains(id));
    let akin: Vec<_> = trails.iter().filter(is_akin).collect();
    let (parts, ports): (Vec<&Trail>, Vec<&Trail>) =
        akin.iter().partition(|trail| is_merged(fix) && is_merged(&fixes[trail.fix]));
    let is_halfway = |body: &BodyId| akin.iter().any(|trail| trail.stages[0].body == *body);
    let ported = || calendar.first_after(fix.time, PORTING_YEARS);
    Aftermath {
        fixed: calendar.first_with(fix.commit).unwrap_or_else(ported),
        settled: calendar.first_after(fix.time, SETTLING_YEARS),
        cured: ports.iter().map(|trail| trail.after).filter(|body| !is_halfway(body)).collect(),
        sequels: parts.into_iter().filter(|trail| trail.fix > place).collect(),
    }
}
