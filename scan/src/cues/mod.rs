//! Cues for the functions of a tree: notes of each file, then facts of the tree, then the analyser.

mod declared;
mod definitions;
mod facts;
mod inference;
mod notes;
mod spellings;

pub use declared::Declarations;
pub(crate) use notes::Notes;

use crate::file::File;
use facts::TreeFacts;
use rayon::prelude::*;
use vulngate_core::cues::Code;
use vulngate_core::{Analyser, Cue};

/// What the analyser made of one file. The numbers are indices of its functions.
#[derive(Default)]
pub(crate) struct Analysed {
    pub cues: Vec<(u32, Cue)>,
    pub too_large: Vec<u32>,
}

/// Analyses each file.
pub(crate) fn analyse(files: &[(&File, &Notes)], declarations: &Declarations) -> Vec<Analysed> {
    let mut tree = TreeFacts::new(files, declarations.behaviours());
    inference::infer(&mut tree);
    let analyse_file = |analyser: &mut Analyser,
                        (index, (file, notes)): (usize, &(&File, &Notes))| {
        let mut analysed = Analysed::default();
        for ((function_index, function), note) in (0..).zip(&file.functions).zip(&notes.functions) {
            if !note.is_suspect {
                continue;
            }
            let offset = function.bytes().start as u32;
            let code = Code { text: file.code(function), offset, line: function.start_line };
            match analyser.cues(code, Some(&tree.seen_from(index as u32))) {
                Ok(cues) => analysed.cues.extend(cues.into_iter().map(|cue| (function_index, cue))),
                Err(_) => analysed.too_large.push(function_index),
            }
        }
        analysed
    };
    files.par_iter().enumerate().map_init(Analyser::default, analyse_file).collect()
}
