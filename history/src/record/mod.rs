//! What has happened to each function and file before some commit, kept in a cache.

mod cache;
mod event;
mod past;

pub use event::Purpose;
pub use past::{FilePast, Touch};

use crate::date::Time;
use crate::fixes::Message;
use crate::git::{Commit, GitError, ObjectId, Repository};
use crate::timeline::{History, Scope, advance};
use cache::Cache;
use event::Event;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use std::path::Path;
use vulngate_host::Progress;

/// Older commits count only if they are security fixes.
pub const RECENT_YEARS: f64 = 3.0;

/// The past of one commit's tree. Only that commit's ancestors go into it, and time is counted back
/// from its date.
#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    /// The commit's time.
    pub time: Time,
    /// How many commits the clone has, up to that one.
    pub commits: usize,
    /// How many of those that matter it lacks the files of.
    pub unreadable: usize,
    /// The oldest first.
    events: Vec<Event>,
}

impl Record {
    /// Reads the ancestors of `tip`. What is learnt of each is kept in the folder `cache`, if it can
    /// be written, and the result is the same without it.
    pub fn read(
        repository: &Repository,
        tip: ObjectId,
        cache: Option<&Path>,
        progress: &Progress,
    ) -> Result<Self, GitError> {
        let path = cache.map(|folder| Cache::path(folder, repository));
        let mut cache = path.as_deref().and_then(Cache::load).unwrap_or_default();
        if cache.tip != Some(tip) || repository.is_shallow() {
            refresh(&mut cache, repository, tip, progress)?;
            path.inspect(|path| cache.save(path));
        }
        Ok(cache.into_record())
    }
}

/// Works out the events that the cache lacks, and puts those of `tip` first.
fn refresh(
    cache: &mut Cache,
    repository: &Repository,
    tip: ObjectId,
    progress: &Progress,
) -> Result<(), GitError> {
    let mut history = History::outline(repository, Scope { tip: Some(tip), ..Scope::default() })?;
    let now = history.tip().map_or(Time(0), |tip| tip.time);
    let is_recent = |time| now.years_since(time) <= RECENT_YEARS;
    let known: FxHashSet<_> = cache.events.iter().map(|event| event.commit).collect();
    let is_new = |commit: &Commit| {
        commit.parents.len() == 1
            && !known.contains(&commit.id)
            && (is_recent(commit.time) || Message::read(&commit.message).may_be_a_fix())
    };
    let new: FxHashSet<_> =
        history.commits().par_iter().filter(|c| is_new(c)).map(|c| c.id).collect();
    history.list_files(|commit| new.contains(&commit.id), progress)?;
    progress.stage("changes", new.len());
    let events =
        history.commits().par_iter().filter(|commit| new.contains(&commit.id)).map(|commit| {
            advance(progress, 1)?;
            Event::of(&history, commit)
        });
    let events: Vec<_> = events.collect::<Result<_, _>>()?;
    cache.unreadable = events.iter().filter(|event| event.is_none()).count();
    cache.events.extend(events.into_iter().flatten());

    cache.events.sort_by_key(|event| std::cmp::Reverse(history.place(event.commit)));
    let reverted = history.reverted();
    let mut changes = FxHashSet::default();
    let (mut counted, others): (Vec<_>, Vec<_>) = cache.events.drain(..).partition(|event| {
        history.commit(event.commit).is_some_and(|commit| commit.parents.len() == 1)
            && !reverted.contains(&event.commit)
            && event.change_key.map_or(is_recent(event.time), |key| changes.insert(key))
    });
    cache.counted = counted.len();
    counted.extend(others);
    cache.events = counted;
    cache.time = now;
    cache.commits = history.commits().len();
    // A clone that lacks much may be completed later, and is then read again.
    let is_whole = !repository.is_shallow() && cache.unreadable * 10 <= cache.counted;
    cache.tip = is_whole.then_some(tip);
    Ok(())
}
