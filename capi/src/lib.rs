//! The core as a C library. It never allocates: the caller provides all memory.
#![cfg_attr(target_os = "none", no_std)]
#![deny(missing_docs)]

#[cfg(test)]
mod tests;
mod types;

pub use types::*;

use core::ffi::c_void;
use vulngate_core::{BUILTIN_MODEL, Function, Model, Scanner};

/// A checked model. Threads may share one.
pub struct VulngateModel(Model<'static>);

/// Splits and scores one file at a time.
pub struct VulngateScanner(Scanner<'static>);

#[cfg(target_os = "none")]
const _: () = assert!(
    size_of::<VulngateModel>() <= VULNGATE_MODEL_SIZE
        && size_of::<VulngateScanner>() <= VULNGATE_SCANNER_SIZE
);

/// The core has no panics, but a static library must name a handler.
#[cfg(target_os = "none")]
#[panic_handler]
fn halt(_: &core::panic::PanicInfo<'_>) -> ! {
    loop {
        core::hint::spin_loop();
    }
}

fn status(call: impl FnOnce() -> Result<(), VulngateStatus>) -> VulngateStatus {
    call().err().unwrap_or(VulngateStatus::Ok)
}

fn present<T>(pointer: Option<T>) -> Result<T, VulngateStatus> {
    pointer.ok_or(VulngateStatus::NullPointer)
}

/// # Safety
/// Unless null, `start` points to `length` bytes that outlive `'a`.
unsafe fn slice<'a>(start: *const c_void, length: usize) -> Result<&'a [u8], VulngateStatus> {
    // SAFETY: as the caller promises.
    present(
        (!start.is_null()).then(|| unsafe { core::slice::from_raw_parts(start.cast(), length) }),
    )
}

/// Checks against the header's size, so that a short buffer fails on every build alike.
fn room_for<T>(
    memory: *mut c_void,
    size: usize,
    promised: usize,
) -> Result<*mut T, VulngateStatus> {
    const { assert!(align_of::<T>() <= VULNGATE_ALIGN) };
    match memory.addr() {
        0 => Err(VulngateStatus::NullPointer),
        _ if size < promised.max(size_of::<T>()) => Err(VulngateStatus::ShortBuffer),
        address if address % VULNGATE_ALIGN != 0 => Err(VulngateStatus::Misaligned),
        _ => Ok(memory.cast()),
    }
}

/// The file of the model that ships with vulngate. Its size goes to `length`, unless that is null.
#[unsafe(no_mangle)]
pub extern "C" fn vulngate_builtin_model(length: Option<&mut usize>) -> *const c_void {
    if let Some(length) = length {
        *length = BUILTIN_MODEL.len();
    }
    BUILTIN_MODEL.as_ptr().cast()
}

/// Checks a model's file, at any alignment, and sets `*model`. The file is read in place.
///
/// # Safety
/// `memory` has `size` writable bytes and `file` has `length` readable ones. Both stay in place and
/// untouched while the model is used.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vulngate_model_load(
    memory: *mut c_void,
    size: usize,
    file: *const c_void,
    length: usize,
    model: Option<&mut *const VulngateModel>,
) -> VulngateStatus {
    status(|| {
        let model = present(model)?;
        *model = core::ptr::null();
        let place = room_for::<VulngateModel>(memory, size, VULNGATE_MODEL_SIZE)?;
        // SAFETY: the caller vouches for the file, and `place` is aligned and large enough.
        unsafe { place.write(VulngateModel(Model::from_bytes(slice(file, length)?)?)) };
        *model = place;
        Ok(())
    })
}

/// Scores one function. It takes about 3 KB of stack on a 32-bit device.
///
/// # Safety
/// `text` has `length` readable bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vulngate_score(
    model: Option<&VulngateModel>,
    text: *const c_void,
    length: usize,
    score: Option<&mut VulngateScore>,
) -> VulngateStatus {
    status(|| {
        // SAFETY: as the caller promises.
        *present(score)? = present(model)?.0.score(unsafe { slice(text, length) }?).into();
        Ok(())
    })
}

/// Makes a scanner in `memory`, and sets `*scanner`. There is nothing to free afterwards.
///
/// # Safety
/// `memory` has `size` writable bytes. It and the model stay in place while the scanner is used.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vulngate_scanner_init(
    memory: *mut c_void,
    size: usize,
    model: Option<&'static VulngateModel>,
    scanner: Option<&mut *mut VulngateScanner>,
) -> VulngateStatus {
    status(|| {
        let scanner = present(scanner)?;
        *scanner = core::ptr::null_mut();
        let (model, place) =
            (present(model)?, room_for::<VulngateScanner>(memory, size, VULNGATE_SCANNER_SIZE)?);
        // SAFETY: `place` is aligned and large enough.
        unsafe { place.write(VulngateScanner(Scanner::new(&model.0))) };
        *scanner = place;
        Ok(())
    })
}

/// Takes the next bytes of a file, in chunks of any size, and calls back for each function that
/// they complete.
///
/// # Safety
/// `chunk` has `length` readable bytes, and `callback` accepts `context`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vulngate_scanner_push(
    scanner: Option<&mut VulngateScanner>,
    chunk: *const c_void,
    length: usize,
    callback: VulngateCallback,
    context: *mut c_void,
) -> VulngateStatus {
    status(|| {
        // SAFETY: as the caller promises.
        let (chunk, mut found) = unsafe { (slice(chunk, length)?, relay(callback, context)?) };
        present(scanner)?.0.push(chunk, &mut found);
        Ok(())
    })
}

/// Ends the file; the scanner is then ready for the next. Unless null, `*damage_line` becomes the
/// first line where the file was unbalanced, or 0.
///
/// # Safety
/// `callback` accepts `context`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vulngate_scanner_finish(
    scanner: Option<&mut VulngateScanner>,
    callback: VulngateCallback,
    context: *mut c_void,
    damage_line: Option<&mut u32>,
) -> VulngateStatus {
    status(|| {
        // SAFETY: as the caller promises.
        let damage = present(scanner)?.0.finish(&mut unsafe { relay(callback, context) }?);
        if let Some(line) = damage_line {
            *line = damage.map_or(0, |damage| damage.line);
        }
        Ok(())
    })
}

/// # Safety
/// `callback` accepts `context`.
unsafe fn relay(
    callback: VulngateCallback,
    context: *mut c_void,
) -> Result<impl FnMut(Function<'_>), VulngateStatus> {
    let callback = present(callback)?;
    Ok(move |function: Function<'_>| {
        let mut cues = [VulngateCue::default(); VULNGATE_MAX_CUES];
        for (to, cue) in cues.iter_mut().zip(function.cues) {
            *to = VulngateCue { line: cue.line, cwe: cue.kind.cwe().into() };
        }
        let at = &function.definition;
        let function = VulngateFunction {
            name: at.name.as_ptr().cast(),
            name_length: at.name.len(),
            line: at.line,
            end_line: at.end_line,
            score: function.score.into(),
            cue_count: function.cues.len().min(VULNGATE_MAX_CUES),
            cues,
        };
        // SAFETY: as the caller promises.
        unsafe { callback(&function, context) };
    })
}
