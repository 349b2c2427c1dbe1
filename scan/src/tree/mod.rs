//! The source files of a scan, in memory.

mod selection;
mod source;
mod walk;

pub(crate) use selection::{Admission, repository_top};
pub use selection::{Place, Selection, SelectionError};
pub use source::{Skip, Skipped, Source};
pub(crate) use walk::{Walked, walk};

use rayon::iter::Either;
use rayon::prelude::*;

/// Source files. Each is read once and kept, so a pipe will do, and every part of a report
/// describes the same text.
#[derive(Default)]
pub struct Tree {
    /// The files that were read.
    pub sources: Vec<Source>,
    /// The rest.
    pub skipped: Vec<Skipped>,
}

impl Tree {
    /// Reads the selected files from the disk.
    pub fn read(selection: &Selection) -> Self {
        Self::read_walked(walk(selection), selection)
    }

    pub(crate) fn read_walked(walked: Walked, selection: &Selection) -> Self {
        let mut tree = Self::collect(walked.places.into_par_iter().map(|place| {
            let text = vulngate_host::source::read(&place.path, selection.encoding);
            Source::new(place, text)
        }));
        tree.skipped.extend(walked.skipped);
        tree
    }

    pub(crate) fn collect(files: impl ParallelIterator<Item = Result<Source, Skipped>>) -> Self {
        let (sources, skipped) = files.partition_map(|file| match file {
            Ok(source) => Either::Left(source),
            Err(skipped) => Either::Right(skipped),
        });
        Self { sources, skipped }
    }
}
