use super::*;
use VulngateStatus::*;
use core::ffi::c_void;
use core::mem::MaybeUninit;
use core::ptr::{null, null_mut};
use vulngate_core::{BUILTIN_MODEL, Model, SMALL_MODEL};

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

const FUNCTION: &[u8] = b"int f(char *to, int n) { return to[n]; }";

/// Aligned, uninitialised, and never freed.
fn memory(size: usize) -> *mut c_void {
    Box::leak(Box::<[u64]>::new_uninit_slice(size / 8 + 1)).as_mut_ptr().cast()
}

/// Calls with an uninitialised out-parameter, which must be set on success.
#[track_caller]
fn output<T>(call: impl FnOnce(Option<&mut MaybeUninit<T>>) -> VulngateStatus) -> T {
    let mut out = MaybeUninit::uninit();
    assert_eq!(call(Some(&mut out)), Ok);
    // SAFETY: the interface promises it.
    unsafe { out.assume_init() }
}

fn load(file: &'static [u8]) -> Option<&'static VulngateModel> {
    let (size, start) = (VULNGATE_MODEL_SIZE, file.as_ptr().cast());
    // SAFETY: the memory and the file last for ever.
    unsafe {
        output(|out| vulngate_model_load(memory(size), size, start, file.len(), out)).as_ref()
    }
}

#[test]
fn a_bad_model_or_bad_memory_is_an_error() {
    let size = VULNGATE_MODEL_SIZE;
    let file = vulngate_builtin_model(None);
    let length = BUILTIN_MODEL.len();
    let mut damaged = BUILTIN_MODEL.to_vec();
    damaged[100] ^= 1;
    // SAFETY: every pointer is null or has the stated size.
    unsafe {
        let refusal = |memory, size, file, length| {
            let mut model = MaybeUninit::new(core::ptr::dangling());
            let status = vulngate_model_load(memory, size, file, length, Some(&mut model));
            assert!(model.assume_init().is_null());
            status
        };
        assert_eq!(refusal(null_mut(), size, file, length), NullPointer);
        assert_eq!(refusal(memory(size), size - 1, file, length), ShortBuffer);
        assert_eq!(refusal(memory(size).byte_add(1), size, file, length), Misaligned);
        assert_eq!(refusal(memory(size), size, null(), length), NullPointer);
        assert_eq!(refusal(memory(size), size, file, length - 1), Truncated);
        assert_eq!(refusal(memory(size), size, file.byte_add(1), 100), NotAModel);
        assert_eq!(refusal(memory(size), size, damaged.as_ptr().cast(), length), Corrupt);

        let message = |status| core::ffi::CStr::from_ptr(vulngate_status_message(status));
        assert_eq!(message(Truncated as i32), c"the model is truncated");
        assert_eq!(message(LeftOut as i32), c"the model's text mode was left out of this build");
        assert_eq!(message(-1), c"unknown status");
    }
}

#[test]
fn a_null_pointer_or_short_memory_is_an_error() {
    let model = load(BUILTIN_MODEL);
    let text = FUNCTION.as_ptr().cast();
    let score = &mut MaybeUninit::uninit();
    // SAFETY: every pointer is null or has the stated size.
    unsafe {
        assert_eq!(vulngate_score(None, text, 1, Some(score)), NullPointer);
        assert_eq!(vulngate_score(model, null(), 1, Some(score)), NullPointer);
        assert_eq!(vulngate_score(model, text, 1, None), NullPointer);

        let (size, out) = (VULNGATE_SCORER_SIZE, &mut MaybeUninit::uninit());
        assert_eq!(vulngate_scorer_init(memory(size), size - 1, model, Some(out)), ShortBuffer);
        assert_eq!(vulngate_scorer_init(memory(size), size, None, Some(out)), NullPointer);
        assert_eq!(vulngate_scorer_push(None, text, 1), NullPointer);
        assert_eq!(vulngate_scorer_finish(None, Some(score)), NullPointer);

        let (size, out) = (VULNGATE_SCANNER_SIZE, &mut MaybeUninit::uninit());
        assert_eq!(vulngate_scanner_init(memory(size), size - 1, model, Some(out)), ShortBuffer);
        assert_eq!(vulngate_scanner_init(memory(size), size, None, Some(out)), NullPointer);
        let scanner = output(|out| vulngate_scanner_init(memory(size), size, model, out));
        assert_eq!(vulngate_scanner_push(scanner.as_mut(), text, 1, None, null_mut()), NullPointer);
        assert_eq!(vulngate_scanner_finish(None, None, null_mut(), None), NullPointer);
    }
}

#[test]
fn a_model_in_a_padded_slot_scores_whole_functions_and_streamed_ones_alike() {
    assert_eq!(vulngate_small_model(None), SMALL_MODEL.as_ptr().cast());
    let model = load([SMALL_MODEL, &[0xff; 999]].concat().leak());
    let expected = VulngateScore::from(Model::from_bytes(SMALL_MODEL).unwrap().score(FUNCTION));
    let size = VULNGATE_SCORER_SIZE;
    // SAFETY: every pointer has the stated size.
    unsafe {
        let text = FUNCTION.as_ptr().cast();
        assert_eq!(output(|out| vulngate_score(model, text, FUNCTION.len(), out)), expected);
        let scorer = output(|out| vulngate_scorer_init(memory(size), size, model, out));
        for len in [1, 7] {
            for chunk in FUNCTION.chunks(len) {
                vulngate_scorer_push(scorer.as_mut(), chunk.as_ptr().cast(), chunk.len());
            }
            assert_eq!(output(|out| vulngate_scorer_finish(scorer.as_mut(), out)), expected);
        }
    }
}

#[test]
fn functions_next_to_an_unclosed_brace_are_not_intact() {
    unsafe extern "C" fn note(function: *const VulngateFunction, found: *mut c_void) {
        // SAFETY: the scanner gives a function, and the test gives its list.
        let (function, found) = unsafe { (&*function, &mut *found.cast::<Vec<(u32, bool)>>()) };
        found.push((function.line, function.intact));
    }
    let file = b"int a(int x) {\n  if (x) {\n}\nstatic int\nb(void)\n{\n}\nvoid c(void) {}\n";
    let mut found = Vec::<(u32, bool)>::new();
    let context = (&raw mut found).cast();
    let (size, model) = (VULNGATE_SCANNER_SIZE, load(BUILTIN_MODEL));
    // SAFETY: every pointer has the stated size, and `note` takes this context.
    let damage_line = unsafe {
        let scanner = output(|out| vulngate_scanner_init(memory(size), size, model, out));
        let start = file.as_ptr().cast();
        vulngate_scanner_push(scanner.as_mut(), start, file.len(), Some(note), context);
        output(|out| vulngate_scanner_finish(scanner.as_mut(), Some(note), context, out))
    };
    assert_eq!((damage_line, found), (1, vec![(1, false), (5, false), (8, true)]));
}
