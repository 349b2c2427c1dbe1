//! Lists of commits that are known to fix vulnerabilities.

mod osv;
mod table;

use crate::date::Date;
use crate::git::{GitError, ObjectId, Repository};
use rustc_hash::FxHashSet;
use std::path::{Path, PathBuf};
use vulngate_host::source;
use vulngate_host::text::plain;

/// A shorter hash may match another project's commit by chance.
const UNIQUE_DIGITS: usize = 12;

/// One commit that one advisory names.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Advisory {
    /// Such as `CVE-2023-38545`.
    pub id: Option<String>,
    /// The repository, however the advisory spells it.
    pub repository: Option<String>,
    /// The hash, which may be short.
    pub fix_commit: String,
    /// The revision that brought the flaw.
    pub introduced: Option<String>,
    /// When it became public.
    pub published: Option<Date>,
}

/// Why advisories cannot be read.
#[derive(Debug, thiserror::Error)]
#[error("cannot read advisories from {}: {}", plain(path.as_os_str().as_encoded_bytes()), plain(cause))]
pub struct AdvisoryError {
    /// The file or folder.
    pub path: PathBuf,
    /// What is wrong, and where.
    pub cause: String,
}

impl Advisory {
    /// Reads a table, OSV records in JSON or YAML, or a folder of files of OSV records.
    pub fn read(path: &Path) -> Result<Vec<Self>, AdvisoryError> {
        let advisories = read_path(path)?;
        if advisories.is_empty() {
            return Err(AdvisoryError {
                path: path.into(),
                cause: "no fix commit is named".into(),
            });
        }
        Ok(advisories)
    }

    /// Whether it was public by the end of `day`, for a commit made on `committed`. Without a date
    /// of its own, it is as old as its commit, unless its id is from a later year.
    pub(crate) fn was_known(&self, day: Date, committed: Date) -> bool {
        let year = self.id.as_deref().and_then(year_of).filter(|&year| year > committed.year());
        let published = self.published.or_else(|| Date::new(year?, 12, 31).ok());
        published.unwrap_or(committed).max(committed) <= day
    }

    /// Each advisory's commit, if this repository has it.
    pub(crate) fn locate(
        advisories: &[Self],
        repository: &Repository,
    ) -> Result<Vec<Option<ObjectId>>, GitError> {
        let names = advisories.iter().map(|advisory| {
            format!("{}^{{commit}}", hash_in(&advisory.fix_commit).unwrap_or_default())
        });
        let mut commits = repository.look_up(names)?;
        let mut listed = FxHashSet::default();
        let mut present = FxHashSet::default();
        for (advisory, commit) in advisories.iter().zip(&commits) {
            if let Some(name) = &advisory.repository
                && advisory.fix_commit.len() >= UNIQUE_DIGITS
            {
                listed.insert(name);
                present.extend(commit.and(Some(name)));
            }
        }
        let is_foreign = |name| listed.contains(name) && !present.contains(name);
        for (advisory, commit) in advisories.iter().zip(&mut commits) {
            commit.take_if(|_| advisory.repository.as_ref().is_some_and(is_foreign));
        }
        Ok(commits)
    }
}

fn read_path(path: &Path) -> Result<Vec<Advisory>, AdvisoryError> {
    let failure = |cause: String| AdvisoryError { path: path.into(), cause };
    if path.is_dir() {
        let entries = path.read_dir().and_then(|entries| entries.map(|e| Ok(e?.path())).collect());
        let mut paths: Vec<PathBuf> = entries.map_err(|error| failure(error.to_string()))?;
        paths.retain(|path| {
            let is_hidden =
                path.file_name().is_some_and(|n| n.as_encoded_bytes().starts_with(b"."));
            let is_folder = path.is_dir() && !path.is_symlink();
            !is_hidden && (is_folder || has_extension(path, &["json", "yaml", "yml"]))
        });
        paths.sort();
        let lists: Result<Vec<_>, _> = paths.iter().map(|path| read_path(path)).collect();
        return Ok(lists?.concat());
    }
    let text = source::read(path, None).map_err(|error| failure(error.to_string()))?;
    let advisories = if has_extension(path, &["yaml", "yml"]) {
        osv::from_yaml(&text)
    } else if matches!(text.trim_ascii_start().first(), Some(b'{' | b'[')) {
        osv::from_json(&text)
    } else {
        table::read(&text)
    };
    advisories.map_err(failure)
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|found| extensions.iter().any(|e| found.eq_ignore_ascii_case(e)))
}

/// A hash, alone or at the end of a commit's address.
fn hash_in(text: &str) -> Option<String> {
    let text = text.split('#').next()?.trim_end_matches('/').trim_end_matches(".patch");
    let hash = text.rsplit(['/', '=']).next()?;
    let is_hash = (7..=64).contains(&hash.len()) && hash.bytes().all(|b| b.is_ascii_hexdigit());
    is_hash.then(|| hash.to_ascii_lowercase())
}

/// The year in an id such as `CVE-2021-3156` or `CURL-CVE-2021-22876`.
fn year_of(id: &str) -> Option<i16> {
    let (rest, _number) = id.rsplit_once('-')?;
    rest.rsplit('-').next()?.parse().ok().filter(|year| (1990..2200).contains(year))
}

/// The day of `2021-03-31` or `2021-03-31T08:00:00Z`.
fn day_of(text: &str) -> Result<Date, String> {
    let day = text.get(..10).and_then(|day| day.replace('/', "-").parse().ok());
    day.ok_or_else(|| format!("`{text}` is not a date such as 2021-03-31"))
}
