//! Records in the Open Source Vulnerability format (<https://ossf.github.io/osv-schema/>).

use super::{Advisory, day_of, hash_in};
use serde::Deserialize;

#[derive(Deserialize)]
struct Record {
    id: String,
    aliases: Option<Vec<String>>,
    published: Option<String>,
    withdrawn: Option<String>,
    affected: Option<Vec<Affected>>,
    references: Option<Vec<Reference>>,
}

#[derive(Deserialize)]
struct Affected {
    ranges: Option<Vec<Range>>,
}

#[derive(Deserialize)]
struct Range {
    r#type: String,
    repo: Option<String>,
    events: Vec<Event>,
}

#[derive(Deserialize)]
struct Event {
    introduced: Option<String>,
    fixed: Option<String>,
}

#[derive(Deserialize)]
struct Reference {
    r#type: String,
    url: String,
}

/// One record, an array of them, one on each line, or the answer to a query.
pub(super) fn from_json(text: &[u8]) -> Result<Vec<Advisory>, String> {
    let mut records = Vec::new();
    for value in serde_json::Deserializer::from_slice(text).into_iter::<serde_json::Value>() {
        let value = value.map_err(|error| error.to_string())?;
        let value = value.get("vulns").unwrap_or(&value);
        for record in value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice) {
            records.push(Record::deserialize(record).map_err(not_osv)?);
        }
    }
    advisories(records)
}

/// One record to a document, or a list of them.
pub(super) fn from_yaml(text: &[u8]) -> Result<Vec<Advisory>, String> {
    let documents = || serde_norway::Deserializer::from_slice(text);
    // Straight from the text: as a value, a hash such as `1234e56` would become a number.
    let lists: Result<Vec<Vec<Record>>, _> = documents().map(Vec::deserialize).collect();
    match lists {
        Ok(lists) => advisories(lists.into_iter().flatten().collect()),
        Err(_) => {
            let records: Result<_, _> = documents().map(Record::deserialize).collect();
            advisories(records.map_err(not_osv)?)
        }
    }
}

fn not_osv(error: impl std::fmt::Display) -> String {
    format!("not an OSV record: {error}")
}

fn advisories(records: Vec<Record>) -> Result<Vec<Advisory>, String> {
    let standing = records.into_iter().filter(|record| record.withdrawn.is_none());
    Ok(standing.map(Record::advisories).collect::<Result<Vec<_>, _>>()?.concat())
}

impl Record {
    fn advisories(self) -> Result<Vec<Advisory>, String> {
        let mut names = [&self.id].into_iter().chain(self.aliases.iter().flatten());
        let common = Advisory {
            id: Some(names.find(|name| name.starts_with("CVE-")).unwrap_or(&self.id).clone()),
            published: self.published.as_deref().map(day_of).transpose()?,
            ..Advisory::default()
        };
        let mut found = Vec::new();
        let ranges = self.affected.into_iter().flatten().flat_map(|affected| affected.ranges);
        for range in ranges.flatten().filter(|range| range.r#type == "GIT") {
            let mut introduced = None;
            for event in range.events {
                introduced = event.introduced.or(introduced).filter(|revision| revision != "0");
                found.extend(event.fixed.as_deref().and_then(hash_in).map(|fix_commit| Advisory {
                    fix_commit,
                    repository: range.repo.clone(),
                    introduced: introduced.clone(),
                    ..common.clone()
                }));
            }
        }
        let links = self.references.into_iter().flatten().filter(|link| link.r#type == "FIX");
        for fix_commit in links.filter_map(|link| hash_in(&link.url)) {
            if !found.iter().any(|known| known.fix_commit == fix_commit) {
                found.push(Advisory { fix_commit, ..common.clone() });
            }
        }
        Ok(found)
    }
}
