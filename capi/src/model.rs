//! Loads models.

use crate::memory::{room_for, slice};
use crate::status::{present, status};
use crate::{VULNGATE_MODEL_SIZE, VulngateStatus};
use core::ffi::c_void;
use core::mem::MaybeUninit;
use vulngate_core::{BUILTIN_MODEL, Model, SMALL_MODEL};

/// A checked model. Threads may share one.
pub struct VulngateModel(pub(crate) Model<'static>);

/// The file of the built-in model. Its size goes to `length`, unless that is null.
#[unsafe(no_mangle)]
pub extern "C" fn vulngate_builtin_model(length: Option<&mut MaybeUninit<usize>>) -> *const c_void {
    lend(BUILTIN_MODEL, length)
}

/// The file of the small model. Its size goes to `length`, unless that is null.
#[unsafe(no_mangle)]
pub extern "C" fn vulngate_small_model(length: Option<&mut MaybeUninit<usize>>) -> *const c_void {
    lend(SMALL_MODEL, length)
}

fn lend(file: &'static [u8], length: Option<&mut MaybeUninit<usize>>) -> *const c_void {
    if let Some(length) = length {
        length.write(file.len());
    }
    file.as_ptr().cast()
}

/// Checks a model's file, at any alignment, and sets `*model`. The file is read in place, and
/// `length` may be that of a larger flash slot.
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
    model: Option<&mut MaybeUninit<*const VulngateModel>>,
) -> VulngateStatus {
    status(|| {
        let model = present(model)?.write(core::ptr::null());
        let place = room_for::<VulngateModel, VULNGATE_MODEL_SIZE>(memory, size)?;
        // SAFETY: the caller vouches for the file.
        match &Model::from_bytes(unsafe { slice(file, length) }?) {
            // SAFETY: `place` is aligned and large enough, and a model owns nothing. Moving it
            // would take the stack of another copy.
            Ok(loaded) => unsafe { (&raw mut (*place).0).copy_from_nonoverlapping(loaded, 1) },
            Err(error) => return Err((*error).into()),
        }
        *model = place;
        Ok(())
    })
}
