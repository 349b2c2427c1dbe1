//! Edits a real model and gives it a right CRC: whatever loads must score, the same both ways.
#![no_main]

use vulngate_core::{BUILTIN_MODEL, IndexedModel, Model};

libfuzzer_sys::fuzz_target!(|edits: &[u8]| {
    let _ = Model::from_bytes(edits);
    let mut file = BUILTIN_MODEL.to_vec();
    for &[low, high, len, byte] in edits.as_chunks().0 {
        let start = usize::from(u16::from_le_bytes([low, high])) % BUILTIN_MODEL.len();
        file[start..].iter_mut().take(len.into()).for_each(|to| *to = byte);
    }
    if let Some((sealed, crc)) = file.split_last_chunk_mut() {
        *crc = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC).checksum(sealed).to_le_bytes();
    }
    if let Ok(model) = Model::from_bytes(&file) {
        let source = include_bytes!("../../core/tests/golden/source.cpp");
        assert_eq!(model.score(source), IndexedModel::new(model).scorer().score(source));
    }
});
