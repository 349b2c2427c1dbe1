//! How old a flaw is: by an advisory, by the fix's message, or else by the look of the code.

use super::body::Body;
use super::calendar::Calendar;
use super::patch::{Patch, Site};
use super::source::Source;
use vulngate_history::{Fix, GitError};

/// An older version is taken for flawed while it has this share of the function's statements, and
/// this share of the places that the fix changes.
const STATEMENTS: f32 = 0.65;
const SITES: f32 = 0.3;
/// A short function soon falls below that share. If the places that the fix changes are word for
/// word the same, it may lack this many statements.
const STATEMENTS_ELSEWHERE: usize = 6;

/// Words after which a message names the commit that brought the flaw.
const BLAME: [&str; 5] = ["fixes:", "regress", "introduced", "broken by", "caused by"];

/// What is said of a flaw's age.
#[derive(Clone, Copy, Debug)]
pub(super) struct Birth {
    /// No sample before this one has the flaw.
    pub(super) earliest: usize,
    /// Every sample from there to the fix has it.
    pub(super) is_certain: bool,
}

impl Birth {
    pub(super) fn of(
        fix: &Fix,
        source: &Source<'_>,
        calendar: &Calendar<'_>,
    ) -> Result<Self, GitError> {
        let is_akin = |other: &&Fix| other.ids.iter().any(|id| fix.ids.contains(id));
        let akin = source.fixes.iter().filter(is_akin).chain([fix]);
        let advisories = akin.flat_map(|fix| &fix.advisories);
        let mut listed: Vec<_> = advisories.filter_map(|a| a.introduced.as_deref()).collect();
        listed.dedup();
        if let Some(earliest) = first_sample(listed, source, calendar)? {
            return Ok(Self { earliest, is_certain: true });
        }
        let message = source.history.commit(fix.commit).map_or("", |commit| &commit.message);
        let earliest = first_sample(blamed(&message.to_ascii_lowercase()), source, calendar)?;
        Ok(Self { earliest: earliest.unwrap_or(0), is_certain: false })
    }
}

/// What may be commits' hashes, on the lines of a message that lay blame.
fn blamed(message: &str) -> Vec<&str> {
    let after_blame = message
        .lines()
        .filter_map(|line| Some(&line[BLAME.iter().filter_map(|words| line.find(words)).min()?..]));
    let words = after_blame.flat_map(|line| line.split(|c: char| !c.is_ascii_alphanumeric()));
    words.filter(|word| word.len() >= 7 && word.bytes().all(|b| b.is_ascii_hexdigit())).collect()
}

/// The first sample that has any of these revisions. A release branch counts from its fork.
fn first_sample(
    revisions: Vec<&str>,
    source: &Source<'_>,
    calendar: &Calendar<'_>,
) -> Result<Option<usize>, GitError> {
    let mut samples = Vec::new();
    for revision in revisions {
        let Some(commit) = source.repository.resolve(revision)? else { continue };
        let fork = match (calendar.first_with(commit), source.history.tip()) {
            (None, Some(tip)) => source.repository.merge_base(commit, tip.id)?,
            _ => Some(commit),
        };
        samples.extend(fork.and_then(|commit| calendar.first_with(commit)));
    }
    Ok(samples.into_iter().min())
}

/// How an older version of a function compares with the one just before the fix.
#[derive(Default)]
pub(super) struct Likeness {
    /// The share of the statements that it has.
    statements: f32,
    sites: usize,
    sites_found: usize,
    /// It has the statements at every site word for word, and lacks few others.
    is_untouched: bool,
    /// It has most of those that the fix adds, so the fix only brought them back.
    is_cured: bool,
}

impl Likeness {
    /// `older` is the version, if there is one, and how many of the patch's sites it has.
    pub(super) fn new(patch: &Patch, before: &Body, older: Option<(&Body, usize)>) -> Self {
        let sites = patch.sites.len();
        let Some((older, sites_found)) = older else { return Self { sites, ..Self::default() } };
        let kept = |hashes: &[u32]| hashes.iter().filter(|&&h| older.features().has(h)).count();
        let statements = kept(&before.loose);
        let is_kept = |site: &Site| {
            let around = before.loose.get(site.statements()).unwrap_or_default();
            kept(around) == around.len()
        };
        Self {
            statements: statements as f32 / before.loose.len() as f32,
            sites,
            sites_found,
            is_untouched: before.loose.len() - statements <= STATEMENTS_ELSEWHERE
                && patch.sites.iter().all(is_kept),
            is_cured: 2 * kept(&patch.added) > patch.added.len(),
        }
    }
}

/// Whether one sample's versions of a fix's functions probably have the flaw. They are judged
/// together, since some only supported the change and are older than the flaw.
pub(super) fn seems_flawed(versions: &[Likeness]) -> bool {
    let statements = versions.iter().map(|v| v.statements).sum::<f32>() / versions.len() as f32;
    let sites: usize = versions.iter().map(|version| version.sites).sum();
    let found: usize = versions.iter().map(|version| version.sites_found).sum();
    let is_alike = statements >= STATEMENTS && found as f32 >= SITES * sites as f32;
    let is_untouched = found == sites && versions.iter().all(|version| version.is_untouched);
    (is_alike || is_untouched) && !versions.iter().any(|version| version.is_cured)
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_hashes_after_words_of_blame_count() {
        let message =
            "like 1111111\nsince 2222222, a regression from 3333abc (7.1)\nfixes: 44444444\n";
        assert_eq!(super::blamed(message), ["3333abc", "44444444"]);
    }
}
