//! Tells whether a function is still where it was known.

use super::identity::{Identity, NO_FUNCTION};
use super::matching::Origin;
use crate::file::File;
use crate::report::Report;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use vulngate_host::source::{self, qualified_name};
use vulngate_host::text::plain;

/// Where to look for a file that the scan does not have.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Outside {
    /// Nowhere: the entries come from a scan of the same paths, so it is gone.
    Nowhere,
    Disk,
}

pub(super) struct Origins<'r> {
    scanned: HashMap<&'r Path, &'r File>,
    outside: Outside,
    /// The functions of each file that was asked about, or none if there is no such file.
    names: HashMap<PathBuf, Option<HashSet<String>>>,
}

impl<'r> Origins<'r> {
    pub(super) fn new(report: &'r Report, outside: Outside) -> Self {
        let scanned = report.files.iter().map(|file| (&*file.place.real, &**file)).collect();
        Self { scanned, outside, names: HashMap::new() }
    }

    pub(super) fn of(&mut self, entry: &Identity) -> Origin {
        let scanned = self.scanned.get(&*entry.file);
        let names = self.names.entry(entry.file.clone()).or_insert_with(|| match scanned {
            Some(file) => {
                Some(file.functions.iter().map(|at| plain(file.qualified_name(at))).collect())
            }
            None => (self.outside == Outside::Disk).then(|| names_on_disk(&entry.file)).flatten(),
        });
        let has_it =
            |names: &HashSet<_>| entry.function == NO_FUNCTION || names.contains(&entry.function);
        match names.as_ref().is_some_and(has_it) {
            true if scanned.is_some() => Origin::Scanned,
            true => Origin::Elsewhere,
            false => Origin::Gone,
        }
    }
}

fn names_on_disk(path: &Path) -> Option<HashSet<String>> {
    // Opening a pipe would wait for ever.
    let text = path.is_file().then(|| source::read(path, None).unwrap_or_default())?;
    let mut names = HashSet::new();
    vulngate_core::definitions(&text, &mut |definition| {
        names.insert(plain(qualified_name(&definition, &text)));
    });
    Some(names)
}
