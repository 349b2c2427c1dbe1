//! Writes the rules for one trail, and tests each on every version that is known not to be flawed.

use super::body::Body;
use super::library::{BodyId, Library};
use super::shapes::Shapes;
use super::trail::{Stage, Trail};
use crate::fixes::statements::run;

/// The most cures that a rule takes from the fix and its sequels.
const MOST_CURES: usize = 16;
/// The most cures that are added to a rule to keep it from sound versions.
const MOST_VETOES: usize = 6;
/// How many statements stand for a flawed version in which the fix's place cannot be found.
const STAND_INS: usize = 2;

/// How to tell that a function of one shape lacks one fix.
pub(super) struct Draft {
    pub(super) fix: usize,
    pub(super) shape: usize,
    pub(super) marks: Vec<u32>,
    pub(super) cures: Vec<u32>,
}

impl Draft {
    fn accuses(&self, body: &Body) -> bool {
        body.features().show_flaw(self.marks.iter().copied(), self.cures.iter().copied())
    }
}

/// Why a function that a fix changes gets no signature, the least telling reason first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unsigned {
    /// The change is only to declarations or log calls, or leaves no trace.
    NoTrace,
    /// The function is so small or plain that strangers would match.
    Generic,
    /// The function was the same before the flaw was introduced elsewhere.
    Ambiguous,
    /// The flawed code came back, or is still in the newest revision.
    Undone,
}

impl Unsigned {
    /// A few words that follow a number of commits.
    pub fn describe(self) -> &'static str {
        match self {
            Self::NoTrace => "leaving no trace in a function's statements",
            Self::Generic => "in functions too small to recognise",
            Self::Ambiguous => "in functions older than the flaw",
            Self::Undone => "undone or redone later",
        }
    }
}

/// What is known of the time after a fix.
pub(super) struct Aftermath<'a> {
    /// The first sample that has the fix.
    pub(super) fixed: usize,
    /// The first sample by which it has lasted. Before that, its loss is a revert.
    pub(super) settled: usize,
    /// Versions that have the fix in another form, as other branches do.
    pub(super) cured: Vec<BodyId>,
    /// The later commits for the same advisory. A copy that has one without this fix was patched by
    /// someone who found that it only prepared for them.
    pub(super) sequels: Vec<&'a Trail>,
}

pub(super) struct Author<'a> {
    pub(super) library: &'a Library,
    pub(super) shapes: &'a Shapes,
    pub(super) trail: &'a Trail,
    pub(super) aftermath: &'a Aftermath<'a>,
}

impl Author<'_> {
    /// The fewest rules that cover the trail: a version that one already tells needs no other.
    pub(super) fn rules(&self) -> Result<Vec<Draft>, Unsigned> {
        let mut rules: Vec<Draft> = Vec::new();
        let mut reason = Unsigned::Ambiguous;
        for (age, stage) in self.flawed().enumerate() {
            let body = &self.library[stage.body];
            let tells =
                |rule: &Draft| self.shapes.all[rule.shape].suits(body) && rule.accuses(body);
            if rules.iter().any(tells) {
                continue;
            }
            match self.rule(stage, age == 0) {
                Ok(rule) => rules.push(rule),
                Err(Unsigned::Undone) if age == 0 => return Err(Unsigned::Undone),
                Err(why) => reason = why,
            }
        }
        if rules.is_empty() { Err(reason) } else { Ok(rules) }
    }

    /// The stages, less any that spent over a third of its life before the flaw was born. Such a
    /// version cannot tell a flawed copy from an older one.
    fn flawed(&self) -> impl Iterator<Item = &Stage> {
        self.trail.stages.iter().filter(|stage| {
            let oldest = self.library.seen(stage.body).map_or(usize::MAX, |seen| seen.oldest);
            let sound = self.trail.oldest.saturating_sub(oldest);
            2 * sound <= stage.samples
        })
    }

    fn is_flawed(&self, body: BodyId) -> bool {
        self.flawed().any(|stage| stage.body == body)
    }

    fn is_later(&self, body: BodyId) -> bool {
        let seen = self.library.seen(body);
        seen.is_some_and(|seen| seen.newest >= self.aftermath.fixed)
            || body == self.trail.after
            || self.aftermath.cured.contains(&body)
    }

    fn is_earlier(&self, body: BodyId) -> bool {
        self.library.seen(body).is_some_and(|seen| seen.oldest < self.trail.oldest)
            && !self.is_flawed(body)
    }

    /// Whether an accused version shows that the fix did not take, or did not last.
    fn is_relapse(&self, body: BodyId) -> bool {
        let soon = self.aftermath.fixed..=self.aftermath.settled;
        let is_new = self.library[body].name == self.library[self.trail.after].name
            && self.library.seen(body).is_some_and(|seen| soon.contains(&seen.oldest));
        is_new || self.is_flawed(body) && self.is_later(body)
    }

    fn rule(&self, stage: &Stage, is_newest: bool) -> Result<Draft, Unsigned> {
        let body = &self.library[stage.body];
        let shape = *self.shapes.of.get(&stage.body).ok_or(Unsigned::Generic)?;
        let patch = &self.trail.patch;
        let name = &self.library[self.trail.after].name;
        let sequels = self.aftermath.sequels.iter();
        let sequels = sequels.filter(|sequel| self.library[sequel.after].name == *name);
        let cures = patch.added.iter().chain(&patch.uses);
        let cures = cures.chain(sequels.flat_map(|sequel| &sequel.patch.added));
        let cures = body.lacked(cures.copied(), MOST_CURES);
        let mut rule = Draft { fix: self.trail.fix, shape, marks: self.marks(stage), cures };
        if rule.marks.is_empty() {
            return Err(Unsigned::NoTrace);
        }
        let members = self.shapes.all[shape].members.iter().copied();
        let mut wronged: Vec<_> = members
            .filter(|&id| {
                (self.is_later(id) || self.is_earlier(id)) && rule.accuses(&self.library[id])
            })
            .collect();
        if is_newest && wronged.iter().any(|&id| self.is_relapse(id)) {
            return Err(Unsigned::Undone);
        }
        for _ in 0..MOST_VETOES {
            let Some(veto) = self.veto(body, &wronged) else { break };
            rule.cures.push(veto);
            wronged.retain(|&id| !self.library[id].features().has(veto));
        }
        if wronged.iter().any(|&id| self.is_later(id)) {
            Err(Unsigned::Undone)
        } else if wronged.is_empty() {
            Ok(rule)
        } else {
            Err(Unsigned::Ambiguous)
        }
    }

    fn marks(&self, stage: &Stage) -> Vec<u32> {
        let body = &self.library[stage.body];
        let after = &self.library[self.trail.after];
        let marks = stage.sites.iter().filter_map(|&site| self.trail.patch.mark(site, body, after));
        let mut marks: Vec<_> = marks.collect();
        let mut most = marks.len();
        if stage.sites.is_empty() {
            let own = body.weighty(2).map(|(hash, _)| hash);
            marks.extend(own.filter(|&hash| !after.features().has(hash)));
            most = STAND_INS;
        }
        marks.sort_unstable();
        marks.dedup();
        marks.truncate(most);
        marks
    }

    /// A feature of the first wronged version that `body` lacks: the one that clears most of the
    /// others, and fewest of the flawed.
    fn veto(&self, body: &Body, wronged: &[BodyId]) -> Option<u32> {
        let first = &self.library[*wronged.first()?];
        let features = first.loose.iter().copied().chain(first.loose.windows(2).map(run));
        let features = features.chain(first.exact()).filter(|&hash| !body.features().has(hash));
        features.min_by_key(|&feature| {
            let has = |id: BodyId| self.library[id].features().has(feature);
            let left = wronged.iter().filter(|&&id| !has(id)).count();
            (left, self.trail.stages.iter().filter(|stage| has(stage.body)).count())
        })
    }
}
