//! How calls report failure.

use core::ffi::{CStr, c_char, c_int};
use vulngate_core::ModelError;

/// What a call returns.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VulngateStatus {
    /// Success.
    Ok = 0,
    /// A pointer was null.
    NullPointer = 1,
    /// The memory is too small.
    ShortBuffer = 2,
    /// The memory is not aligned to `VULNGATE_ALIGN`.
    Misaligned = 3,
    /// The bytes are not a model.
    NotAModel = 4,
    /// The model's end is missing.
    Truncated = 5,
    /// The model is damaged.
    Corrupt = 6,
    /// The model needs a later release.
    Newer = 7,
    /// The model's text mode was left out of this build.
    LeftOut = 8,
}

impl From<ModelError> for VulngateStatus {
    fn from(error: ModelError) -> Self {
        match error {
            ModelError::NotAModel => Self::NotAModel,
            ModelError::Truncated => Self::Truncated,
            ModelError::Newer(_) | ModelError::UnknownFeature => Self::Newer,
            ModelError::LeftOut(_) => Self::LeftOut,
            _ => Self::Corrupt,
        }
    }
}

/// What a status means, as a string that lasts for ever.
#[unsafe(no_mangle)]
pub extern "C" fn vulngate_status_message(status: c_int) -> *const c_char {
    static MESSAGES: [&CStr; 9] = [
        c"success",
        c"a pointer is null",
        c"the memory is too small",
        c"the memory is not aligned",
        c"not a vulngate model",
        c"the model is truncated",
        c"the model is corrupt",
        c"the model needs a newer vulngate",
        c"the model's text mode was left out of this build",
    ];
    MESSAGES.get(status as usize).unwrap_or(&c"unknown status").as_ptr()
}

#[inline(always)]
pub(crate) fn status(call: impl FnOnce() -> Result<(), VulngateStatus>) -> VulngateStatus {
    call().err().unwrap_or(VulngateStatus::Ok)
}

pub(crate) fn present<T>(pointer: Option<T>) -> Result<T, VulngateStatus> {
    pointer.ok_or(VulngateStatus::NullPointer)
}
