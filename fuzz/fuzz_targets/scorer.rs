//! Any chunking gives the same score, through the index and through the model's tables.
#![no_main]

use std::sync::LazyLock;
use vulngate_core::{BUILTIN_MODEL, IndexedModel, Model};

static MODELS: LazyLock<[IndexedModel<'_>; 2]> = LazyLock::new(|| {
    let paper = include_bytes!("../../core/tests/golden/v1-paper.vgm");
    [BUILTIN_MODEL, paper].map(|bytes| IndexedModel::new(Model::from_bytes(bytes).unwrap()))
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [setting, text @ ..] = input else { return };
    let model = &MODELS[usize::from(setting & 1)];
    let mut scorer = model.scorer();
    text.chunks(usize::from(setting / 2) + 1).for_each(|chunk| scorer.push(chunk));
    assert_eq!(scorer.finish(), model.model().score(text));
});
