//! Any chunking finds the same functions and cues, and each function scores as its own bytes do.
#![no_main]

use std::sync::LazyLock;
use vulngate_core::{Function, Model, Scanner};

static MODEL: LazyLock<Model<'_>> = LazyLock::new(|| Model::builtin().unwrap());

fn scan(source: &[u8], chunk: usize) -> Vec<String> {
    let (mut scanner, mut all) = (Scanner::new(&MODEL), Vec::new());
    let mut found = |function: Function<'_>| {
        let at = &function.definition;
        let code = &source[at.bytes.clone()];
        assert!(at.macro_argument.clone().is_none_or(|argument| source.get(argument).is_some()));
        assert!(!at.intact || function.score == MODEL.score(code));
        all.push(format!("{function:?}"));
    };
    source.chunks(chunk).for_each(|chunk| scanner.push(chunk, &mut found));
    let damage = scanner.finish(&mut found);
    all.push(format!("{damage:?}"));
    all
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [chunk, source @ ..] = input else { return };
    assert_eq!(scan(source, usize::from(*chunk) + 1), scan(source, usize::MAX));
});
