//! A change as a patch describes it. The files on the disk must be the patched ones.

use super::patch::{Edit, Hunk, Section, sections};
use super::versions::Change;
use crate::tree::{Admission, Place, Selection, Source, Tree, walk};
use bstr::ByteSlice;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;
use std::path::{Path, PathBuf};
use vulngate_history::Repository;
use vulngate_host::source::{self, has_source_name};

/// Why a patch cannot be trusted to name all that has changed.
#[derive(Debug, thiserror::Error)]
pub enum PatchError {
    /// It names no file.
    #[error("not a unified diff, or one with colours")]
    NotAPatch,
    /// It changes a source file that is not on the disk.
    #[error("the patch changes {}, which is not here: scan the patched tree", .0.display())]
    Absent(PathBuf),
}

/// A file before the patch, and the offsets that the patch touches in it now.
struct Undone {
    text: Vec<u8>,
    touched: Vec<Range<usize>>,
}

impl Change {
    /// What a unified diff changes. Where its lines cannot be placed, the whole file counts.
    pub fn from_patch(selection: &Selection, patch: &[u8]) -> Result<Self, PatchError> {
        let patch = if patch.contains(&b'\n') { patch.into() } else { patch.replace("\r", "\n") };
        let sections = sections(&patch);
        if sections.is_empty() && !patch.trim().is_empty() && !is_empty_commit(selection, &patch) {
            return Err(PatchError::NotAPatch);
        }
        let mut finder = Finder::new(selection);
        let mut edited = HashMap::<Place, Option<Undone>>::new();
        for section in sections.iter().filter(|section| may_add_code(section)) {
            for (place, undone) in finder.files(section)? {
                // Of several patches to one file, only the last fits it.
                edited.entry(place).and_modify(|earlier| *earlier = None).or_insert(undone);
            }
        }
        if edited.is_empty() {
            return Ok(Self::default());
        }
        let mut walked = walk(selection);
        let met: HashSet<_> = walked.places.iter().collect();
        let ignored: Vec<_> = edited.keys().filter(|place| !met.contains(place)).cloned().collect();
        walked.places.extend(ignored);
        let mut change = Self { tree: Tree::read_walked(walked, selection), ..Self::default() };
        change.tree.skipped.retain(|skipped| edited.contains_key(&skipped.place));
        for (place, undone) in edited {
            let whole = || std::iter::once(0..usize::MAX).collect();
            let (text, touched) = undone.map(|undone| (undone.text, undone.touched)).unzip();
            change.changed.insert(place.real.clone(), touched.unwrap_or_else(whole));
            change.before.extend(text.map(|text| Source { place, text }));
        }
        Ok(change)
    }
}

fn may_add_code(section: &Section<'_>) -> bool {
    match &section.edit {
        Edit::NoCode => false,
        Edit::Unknown => true,
        // `diff -N` shows a deleted file as one that is emptied.
        Edit::Hunks(hunks) => {
            let empties = |hunk: &Hunk<'_>| hunk.lines.iter().all(|(mark, _)| *mark == b'-');
            let name = section.name.to_path_lossy();
            let is_deleted = matches!(&hunks[..], [only] if only.start == 0 && empties(only));
            becomes_source(section) || !(hunks.is_empty() || (is_deleted && !name.exists()))
        }
    }
}

fn becomes_source(section: &Section<'_>) -> bool {
    section.renamed_from.as_ref().is_some_and(|old| !has_source_name(&old.to_path_lossy()))
}

/// `git show` prints no diff for an empty commit, but also none for a merge or when told not to.
fn is_empty_commit(selection: &Selection, patch: &[u8]) -> bool {
    let compare = || {
        let commit = patch.strip_prefix(b"commit ")?.fields().next()?.to_str().ok()?;
        let repository = Repository::open(selection.roots().next()?).ok()?;
        let files = |name: &str| {
            let entries = repository.tree(repository.resolve(name).ok()??).ok()?;
            Some(entries.into_iter().map(|entry| (entry.path, entry.id)).collect::<Vec<_>>())
        };
        Some(files(commit)? == files(&format!("{commit}^"))?)
    };
    !patch.contains_str("\ncommit ") && compare() == Some(true)
}

/// Finds the files that a patch's names stand for.
struct Finder<'s> {
    selection: &'s Selection,
    admission: Admission<'s>,
    /// A patch's paths start at the top of its repository, or wherever it was made.
    bases: BTreeSet<PathBuf>,
}

impl<'s> Finder<'s> {
    fn new(selection: &'s Selection) -> Self {
        let here = Path::new(".").canonicalize().ok();
        let starts = selection.roots().chain(here.as_deref());
        let bases = starts.flat_map(Path::ancestors).map(Into::into).collect();
        Self { selection, admission: selection.admission(), bases }
    }

    /// The selected files that the hunks fit; if they fit none, all that have the name.
    fn files(&mut self, section: &Section<'_>) -> Result<Vec<(Place, Option<Undone>)>, PatchError> {
        let name = section.name.to_path_lossy();
        let without_prefix: PathBuf = name.iter().skip(1).collect();
        let paths =
            self.bases.iter().flat_map(|base| [base.join(&name), base.join(&without_prefix)]);
        let existing: BTreeSet<_> = paths
            .filter(|path| path.is_file())
            .filter_map(|path| path.canonicalize().ok())
            .collect();
        // Passing it over would let a change through unscanned.
        if existing.is_empty() && has_source_name(&name) {
            return Err(PatchError::Absent(name.into()));
        }
        let undo_in = |path: &Path| match &section.edit {
            Edit::Hunks(hunks) if !becomes_source(section) => {
                undo(hunks, &source::read(path, self.selection.encoding).ok()?)
            }
            _ => None,
        };
        let mut files: Vec<_> = existing.iter().map(|path| (path, undo_in(path))).collect();
        if files.iter().any(|(_, undone)| undone.is_some()) {
            files.retain(|(_, undone)| undone.is_some());
        }
        let admit = |(path, undone): (&PathBuf, _)| Some((self.admission.place(path)?, undone));
        Ok(files.into_iter().filter_map(admit).collect())
    }
}

/// Takes the hunks back, if the file has every line that they say it has. Like git, and unlike a
/// compiler, it ends lines only at LF.
fn undo(hunks: &[Hunk<'_>], file: &[u8]) -> Option<Undone> {
    let mut undone = Undone { text: Vec::with_capacity(file.len()), touched: Vec::new() };
    let mut lines = file.lines_with_terminator();
    let mut passed = 0;
    let mut offset = 0;
    for hunk in hunks {
        for _ in 0..hunk.start.checked_sub(passed)? {
            let line = lines.next()?;
            undone.text.extend(line);
            offset += line.len();
        }
        passed = hunk.start;
        for &(mark, text) in &hunk.lines {
            let mut len = 0;
            if mark != b'-' {
                len = lines.next().filter(|line| line.trim_end() == text.trim_end())?.len();
                passed += 1;
            }
            if mark != b'+' {
                undone.text.extend([text, b"\n"].concat());
            }
            if mark != b' ' {
                undone.touched.push(offset..offset + len);
            }
            offset += len;
        }
    }
    undone.text.extend(&file[offset..]);
    Some(undone)
}
