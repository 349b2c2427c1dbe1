//! Splits a file into functions, and scores each.

use crate::memory::{room_for, slice};
use crate::status::{present, status};
use crate::{VULNGATE_SCANNER_SIZE, VulngateModel, VulngateScore, VulngateStatus};
use core::ffi::{c_char, c_void};
use core::mem::MaybeUninit;
use vulngate_core::{Function, Scanner, TableCounter};

#[cfg(feature = "cues")]
type Rules = vulngate_core::WithCuesIn<'static>;
#[cfg(not(feature = "cues"))]
type Rules = vulngate_core::WithoutCues;

/// The most cues that are listed for one function.
pub const VULNGATE_MAX_CUES: usize = 8;

/// Splits and scores one file at a time.
pub struct VulngateScanner(Scanner<'static, TableCounter<'static>, Rules>);

/// A line that is wrong, or lacks a check.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct VulngateCue {
    /// Its line, from 1.
    pub line: u32,
    /// Its number in the Common Weakness Enumeration.
    pub cwe: u32,
}

/// One function of a scanned file. It lasts until the callback returns.
#[repr(C)]
pub struct VulngateFunction {
    /// Its last identifier. No NUL ends it.
    pub name: *const c_char,
    /// The bytes in `name`.
    pub name_length: usize,
    /// The line of its name, from 1.
    pub line: u32,
    /// The line of its last brace.
    pub end_line: u32,
    /// The model's opinion.
    pub score: VulngateScore,
    /// How many of `cues` are filled.
    pub cue_count: usize,
    /// Its first cues.
    pub cues: [VulngateCue; VULNGATE_MAX_CUES],
    /// False if it is next to an unclosed brace. Its score may then lack its head or its end.
    pub intact: bool,
    /// False if it was too large for the cues' memory, or nested too deeply, and so has none.
    pub cues_complete: bool,
}

/// Called for each function. It must not use the scanner that calls it.
pub type VulngateCallback =
    Option<unsafe extern "C" fn(function: *const VulngateFunction, context: *mut c_void)>;

/// Makes a scanner in `memory`, and sets `*scanner`. There is nothing to free afterwards.
/// Memory beyond `VULNGATE_SCANNER_SIZE` lets longer functions have cues.
///
/// # Safety
/// `memory` has `size` writable bytes. It and the model stay in place while the scanner is used.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vulngate_scanner_init(
    memory: *mut c_void,
    size: usize,
    model: Option<&'static VulngateModel>,
    scanner: Option<&mut MaybeUninit<*mut VulngateScanner>>,
) -> VulngateStatus {
    status(|| {
        let scanner = present(scanner)?.write(core::ptr::null_mut());
        let model = present(model)?;
        let place = room_for::<VulngateScanner, VULNGATE_SCANNER_SIZE>(memory, size)?;
        *scanner = place;
        #[cfg(feature = "cues")]
        // SAFETY: the caller's memory goes on for so long after the scanner.
        let rules = crate::workspace::rules_in(unsafe {
            let spare = size - size_of::<VulngateScanner>();
            core::slice::from_raw_parts_mut(place.add(1).cast(), spare)
        });
        #[cfg(not(feature = "cues"))]
        let rules = Rules {};
        // SAFETY: `place` is aligned and large enough.
        unsafe { place.write(VulngateScanner(Scanner::with_given_rules(&model.0, rules))) };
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
    damage_line: Option<&mut MaybeUninit<u32>>,
) -> VulngateStatus {
    status(|| {
        // SAFETY: as the caller promises.
        let damage = present(scanner)?.0.finish(&mut unsafe { relay(callback, context) }?);
        if let Some(line) = damage_line {
            line.write(damage.map_or(0, |damage| damage.line));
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
        let at = &function.definition;
        let cues = if cfg!(feature = "cues") { function.cues } else { &[] };
        let mut function = VulngateFunction {
            name: at.name.as_ptr().cast(),
            name_length: at.name.len(),
            line: at.line,
            end_line: at.end_line,
            score: function.score.into(),
            cue_count: cues.len().min(VULNGATE_MAX_CUES),
            cues: const { [VulngateCue { line: 0, cwe: 0 }; VULNGATE_MAX_CUES] },
            intact: at.intact,
            cues_complete: function.cues_complete,
        };
        for (to, cue) in function.cues.iter_mut().zip(cues) {
            *to = VulngateCue { line: cue.line, cwe: cue.kind.cwe().into() };
        }
        // SAFETY: as the caller promises.
        unsafe { callback(&function, context) };
    })
}
