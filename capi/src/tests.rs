use super::*;
use VulngateStatus::*;
use core::ptr::{null, null_mut};

/// Set `UPDATE_HEADER=1` to rewrite it.
#[test]
fn the_header_is_current() {
    let package = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
    let builder =
        cbindgen::Builder::new().with_config(cbindgen::Config::from_root_or_default(package));
    let (mut header, path) = (Vec::new(), package.join("include/vulngate.h"));
    builder.with_src(package.join("src/lib.rs")).generate().unwrap().write(&mut header);
    if std::env::var_os("UPDATE_HEADER").is_some() {
        std::fs::write(&path, &header).unwrap();
    }
    assert_eq!(
        std::fs::read_to_string(path).unwrap().replace('\r', ""),
        String::from_utf8(header).unwrap()
    );
}

#[test]
fn every_misuse_that_can_be_seen_is_an_error() {
    let (mut memory, mut model) = ([0u64; VULNGATE_MODEL_SIZE / 8 + 1], null());
    let (memory, file, length) =
        (memory.as_mut_ptr().cast::<c_void>(), vulngate_builtin_model(None), BUILTIN_MODEL.len());
    let mut damaged = BUILTIN_MODEL.to_vec();
    damaged[100] ^= 1;
    // SAFETY: every pointer is null or has the stated size.
    unsafe {
        let mut load = |memory, size, file, length| {
            vulngate_model_load(memory, size, file, length, Some(&mut model))
        };
        assert_eq!(load(null_mut(), VULNGATE_MODEL_SIZE, file, length), NullPointer);
        assert_eq!(load(memory, VULNGATE_MODEL_SIZE - 1, file, length), ShortBuffer);
        assert_eq!(load(memory.byte_add(1), VULNGATE_MODEL_SIZE, file, length), Misaligned);
        assert_eq!(load(memory, VULNGATE_MODEL_SIZE, null(), length), NullPointer);
        assert_eq!(load(memory, VULNGATE_MODEL_SIZE, file, length - 1), Truncated);
        assert_eq!(load(memory, VULNGATE_MODEL_SIZE, file.byte_add(1), 100), NotAModel);
        assert_eq!(load(memory, VULNGATE_MODEL_SIZE, damaged.as_ptr().cast(), length), Corrupt);
        assert_eq!(load(memory, VULNGATE_MODEL_SIZE, file, length), Ok);

        let (model, mut score, text) =
            (model.as_ref(), VulngateScore::default(), b"int f(void) { return 0; }");
        assert_eq!(
            vulngate_score(None, text.as_ptr().cast(), text.len(), Some(&mut score)),
            NullPointer
        );
        assert_eq!(vulngate_score(model, null(), 1, Some(&mut score)), NullPointer);
        assert_eq!(vulngate_score(model, text.as_ptr().cast(), text.len(), None), NullPointer);
        assert_eq!(vulngate_score(model, text.as_ptr().cast(), text.len(), Some(&mut score)), Ok);
        assert_eq!(score, Model::builtin().unwrap().score(text).into());

        let (mut room, mut scanner) = (vec![0u64; VULNGATE_SCANNER_SIZE / 8], null_mut());
        let room = room.as_mut_ptr().cast();
        assert_eq!(
            vulngate_scanner_init(room, VULNGATE_SCANNER_SIZE - 1, model, Some(&mut scanner)),
            ShortBuffer
        );
        assert_eq!(
            vulngate_scanner_init(room, VULNGATE_SCANNER_SIZE, None, Some(&mut scanner)),
            NullPointer
        );
        assert_eq!(
            vulngate_scanner_init(room, VULNGATE_SCANNER_SIZE, model, Some(&mut scanner)),
            Ok
        );
        assert_eq!(
            vulngate_scanner_push(scanner.as_mut(), text.as_ptr().cast(), 1, None, null_mut()),
            NullPointer
        );
        assert_eq!(vulngate_scanner_finish(None, None, null_mut(), None), NullPointer);

        let message = |status| core::ffi::CStr::from_ptr(vulngate_status_message(status));
        assert_eq!(
            (message(Truncated as i32), message(-1)),
            (c"the model is truncated", c"unknown status")
        );
    }
}
