//! Finds the selected files on the disk.

use super::selection::{Place, Root, Selection};
use super::source::{Skip, Skipped};
use std::collections::HashSet;
use std::path::Path;
use vulngate_host::source::has_source_name;

/// What a walk met.
#[derive(Default)]
pub(crate) struct Walked {
    /// Each once.
    pub places: Vec<Place>,
    pub skipped: Vec<Skipped>,
}

pub(crate) fn walk(selection: &Selection) -> Walked {
    let mut walked = Walked::default();
    for root in &selection.roots {
        walk_root(selection, root, &mut walked);
    }
    let mut seen = HashSet::new();
    walked.places.retain(|place| seen.insert(place.real.clone()));
    // Nothing is lost behind a link to what is scanned anyway.
    let leads_inside = |link: &Path| {
        link.canonicalize().is_ok_and(|to| {
            seen.contains(&to)
                || (to.is_dir() && selection.roots().any(|root| to.starts_with(root)))
        })
    };
    walked
        .skipped
        .retain(|skipped| skipped.why != Skip::Link || !leads_inside(&skipped.place.real));
    walked
}

fn walk_root(selection: &Selection, root: &Root, walked: &mut Walked) {
    if !root.is_folder {
        let place = root.place(Path::new(""));
        if !selection.excludes(&place, false) {
            walked.places.push(place);
        }
        return;
    }
    let mut walker = selection.walker(root);
    let (exclusions, base) = (selection.clone(), root.clone());
    walker.filter_entry(move |entry| {
        let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
        entry.file_name() != ".git"
            && !(is_folder && exclusions.excludes(&place_of(&base, entry.path()), true))
    });
    for entry in walker.build() {
        let (place, why) = match entry {
            Err(error) => (root.place(Path::new("")), Some(Skip::Unreadable(error.to_string()))),
            Ok(entry) => {
                let (path, Some(kind)) = (entry.path(), entry.file_type()) else { continue };
                let why = match has_source_name(path) {
                    _ if kind.is_dir() || entry.depth() == 0 => continue,
                    is_source if kind.is_symlink() && (is_source || path.is_dir()) => {
                        Some(Skip::Link)
                    }
                    true => (!kind.is_file()).then_some(Skip::Special),
                    false => continue,
                };
                (place_of(root, path), why)
            }
        };
        match why {
            _ if selection.excludes(&place, why == Some(Skip::Link) && place.real.is_dir()) => {}
            Some(why) => walked.skipped.push(Skipped { place, why }),
            None => walked.places.push(place),
        }
    }
}

fn place_of(root: &Root, path: &Path) -> Place {
    root.place(path.strip_prefix(&root.given).unwrap_or(path))
}
