//! The file that keeps a repository's events. One that is damaged or outdated is as good as none.

use super::Record;
use super::event::Event;
use crate::date::Time;
use crate::git::{ObjectId, Repository};
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};
use vulngate_host::output::write_atomically;
use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

/// Part of the checksum. Raise the number whenever a commit would give another event.
const EDITION: &str = concat!(env!("CARGO_PKG_VERSION"), " 2");

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Cache {
    /// The commit that the other fields describe, if they can be used again as they are.
    pub tip: Option<ObjectId>,
    pub time: Time,
    pub commits: usize,
    pub unreadable: usize,
    /// How many of the events, from the first, count for that commit.
    pub counted: usize,
    /// The rest may count on another branch.
    pub events: Vec<Event>,
}

impl Cache {
    pub(super) fn path(folder: &Path, repository: &Repository) -> PathBuf {
        let key = xxh3_128(repository.git_dir().as_os_str().as_encoded_bytes());
        folder.join(format!("{key:032x}.history"))
    }

    pub(super) fn load(path: &Path) -> Option<Self> {
        let bytes = std::fs::read(path).ok()?;
        let (sum, body) = bytes.split_first_chunk()?;
        (*sum == checksum(body)).then(|| postcard::from_bytes(body).ok())?
    }

    /// Without a cache the next run is slower and no less right, so a failure is not an error.
    pub(super) fn save(&self, path: &Path) {
        let Ok(body) = postcard::to_extend(self, Vec::new()) else { return };
        let _ = path.parent().map(std::fs::create_dir_all);
        let _ = write_atomically(path, |out| {
            out.write_all(&checksum(&body))?;
            out.write_all(&body)
        });
    }

    pub(super) fn into_record(mut self) -> Record {
        self.events.truncate(self.counted);
        let Self { time, commits, unreadable, events, .. } = self;
        Record { time, commits, unreadable, events }
    }
}

fn checksum(body: &[u8]) -> [u8; 8] {
    (xxh3_64(body) ^ xxh3_64(EDITION.as_bytes())).to_le_bytes()
}
