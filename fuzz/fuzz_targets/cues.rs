//! The analyser ends without a panic on any function and any facts, and its cues lie in the text.
#![no_main]

use vulngate_core::cues::{Argument, Code, Declaration, Facts, Known, Usage};
use vulngate_core::{Analyser, spelling_hash};

/// Defines `A`, `B` and so on by the pieces of the input, each in the way that its place picks.
struct Pieces<'t>(Vec<&'t [u8]>);

fn declaration(text: &[u8]) -> Declaration<'_> {
    Declaration { record: None, specifiers: text, declarator: b"", is_last: false }
}

impl Facts for Pieces<'_> {
    fn name(&self, name: u32) -> Option<Known<'_>> {
        let letter = (b'A'..=b'Z').position(|letter| spelling_hash(&[letter]) == name)?;
        let text = *self.0.get(letter)?;
        Some(match letter % 5 {
            0 | 1 => Known::Macro(text),
            2 => Known::Constant { text, step: 1 },
            3 => Known::Type(declaration(text)),
            _ => Known::Variable(declaration(text)),
        })
    }

    fn member(&self, _: u32, _: u32) -> Option<Declaration<'_>> {
        self.0.last().copied().map(declaration)
    }

    fn usage(&self, _: u32, _: Argument) -> Usage {
        Usage::Always
    }
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mut pieces = input.split(|&byte| byte == b'@');
    let text = pieces.next().unwrap_or_default();
    let facts = Pieces(pieces.collect());
    let mut analyser = Analyser::default();
    for facts in [None, Some(&facts as &dyn Facts)] {
        analyser.summary(text, facts);
        let cues = analyser.cues(Code { text, offset: 0, line: 1 }, facts).unwrap_or_default();
        assert!(cues.is_sorted_by_key(|cue| cue.offset));
        assert!(cues.iter().all(|cue| (cue.offset as usize) < text.len()));
    }
});
