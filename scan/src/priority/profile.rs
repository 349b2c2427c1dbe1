//! A tree from a repository's past, measured as a scan would have measured it.

use super::Ranking;
use super::measures::Measures;
use super::traits::Traits;
use crate::file::{File, FileBuilder, Function, FunctionId};
use crate::model::OwnedModel;
use crate::tree::{Place, Source};
use bstr::{BString, ByteSlice};
use rayon::prelude::*;
use std::path::PathBuf;
use vulngate_core::TokenScanner;
use vulngate_history::Record;

/// A tree's functions with their signals, for judging and fitting the reading order. It looks for
/// no cues and no missing fixes.
pub struct Profile {
    files: Vec<File>,
    measures: Measures,
}

impl Profile {
    /// Takes each file's path from the repository's top and its text, and the record of their commit.
    pub fn new(sources: Vec<(BString, Vec<u8>)>, model: &OwnedModel, record: &Record) -> Self {
        let recorded = record.files();
        let pasts: Vec<_> = sources.iter().map(|(path, _)| recorded.get(path.as_slice())).collect();
        let scanner = || TokenScanner::new(model.indexed());
        let surveys: Vec<_> = sources.into_par_iter().map_init(scanner, survey).collect();
        let files: Vec<_> = surveys.iter().map(|(file, traits)| (file, traits)).collect();
        let measures = Measures::new(&files, &pasts);
        Self { files: surveys.into_iter().map(|(file, _)| file).collect(), measures }
    }

    /// The file that holds a function.
    pub fn file(&self, id: FunctionId) -> &File {
        &self.files[id.file as usize]
    }

    /// A function's place and score.
    pub fn function(&self, id: FunctionId) -> &Function {
        &self.file(id).functions[id.index as usize]
    }

    /// A function's signals, in the order of [`Signal::ALL`](super::Signal::ALL).
    pub fn signals(&self, id: FunctionId) -> impl Iterator<Item = f32> {
        self.measures.values(id)
    }

    /// The priority that a scan gives each of these functions.
    pub fn priorities(&self, ids: &[FunctionId], ranking: &Ranking) -> Vec<f32> {
        ids.iter().map(|&id| self.measures.priority(id, self.file(id), ranking)).collect()
    }
}

fn survey(scanner: &mut TokenScanner<'_>, (path, text): (BString, Vec<u8>)) -> (File, Traits) {
    let mut builder = FileBuilder::new(None);
    let mut traits = Traits::default();
    scanner.scan(&text, &mut |function| {
        builder.add(&function, &text);
        traits.function(&function);
    });
    let path = PathBuf::from(path.to_path_lossy());
    let place = Place { real: path.clone(), within: path.clone(), path };
    (builder.finish(Source { place, text }, false), traits)
}
