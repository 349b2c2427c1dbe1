//! Gives any contents a right envelope: whatever loads must list its fixes and search a function.
#![no_main]

use vulngate_scan::fixes::{MAGIC, Signatures, VERSION};

const GOLDEN: &[u8] = include_bytes!("../../scan/tests/golden/v1.vgf");
const SOURCE: &[u8] = include_bytes!("../../scan/tests/golden/v1-flawed.c");

fn try_contents(contents: &[u8]) {
    let len = contents.len() as u32 + 18;
    let mut file = [&MAGIC[..], &VERSION.to_le_bytes(), &len.to_le_bytes(), contents].concat();
    file.extend(xxhash_rust::xxh3::xxh3_64(&file).to_le_bytes());
    let Ok(signatures) = Signatures::from_bytes(&file) else { return };
    let known: Vec<_> = signatures.fixes().collect();
    assert!(signatures.coverage().fixes <= known.len());
    let mut tokens = Vec::new();
    vulngate_core::definitions(SOURCE, &mut |function| {
        let code = &SOURCE[function.bytes];
        vulngate_core::code_tokens(code, &mut tokens);
        assert!(signatures.missing(&tokens, code).iter().all(|fix| known.contains(fix)));
    });
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let _ = Signatures::from_bytes(input);
    try_contents(input);
    // Only edits of a real file keep landmarks that the source has.
    let mut contents = GOLDEN[10..GOLDEN.len() - 8].to_vec();
    for &[low, high, byte] in input.as_chunks().0 {
        let at = usize::from(u16::from_le_bytes([low, high])) % contents.len();
        contents[at] = byte;
    }
    try_contents(&contents);
});
