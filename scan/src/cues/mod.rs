//! Cues for the functions of a tree.

use crate::file::File;
use vulngate_core::{CodeToken, Cue, Function};

/// What a project declares about its own functions and macros.
#[derive(Clone, Default, serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Declarations {}

/// What is noted of one file, as it is split.
#[derive(Default)]
pub(crate) struct Notes(Vec<(u32, Cue)>);

impl Notes {
    /// Takes the file's next function.
    pub(crate) fn function(&mut self, index: u32, function: &Function<'_>) {
        self.0.extend(function.cues.iter().map(|cue| (index, *cue)));
    }

    /// Takes the whole file, after its functions.
    pub(crate) fn file(&mut self, _: &File, _: &[CodeToken]) {}
}

/// What the analyser made of one file. The numbers are indices of its functions.
#[derive(Default)]
pub(crate) struct Analysed {
    pub cues: Vec<(u32, Cue)>,
    pub too_large: Vec<u32>,
}

/// Analyses each file.
pub(crate) fn analyse(files: &[(&File, &Notes)], _: &Declarations) -> Vec<Analysed> {
    files.iter().map(|(_, notes)| Analysed { cues: notes.0.clone(), too_large: vec![] }).collect()
}
