//! What crosses the C interface.

use core::ffi::{c_char, c_int, c_void};
use vulngate_core::{ModelError, Score};

/// The alignment of all memory that the caller provides.
pub const VULNGATE_ALIGN: usize = 8;

/// The bytes that a loaded model needs, beside its file.
#[cfg(target_pointer_width = "64")]
pub const VULNGATE_MODEL_SIZE: usize = 400;
/// The bytes that a loaded model needs, beside its file.
#[cfg(not(target_pointer_width = "64"))]
pub const VULNGATE_MODEL_SIZE: usize = 208;

/// The bytes that a scanner needs.
#[cfg(target_pointer_width = "64")]
pub const VULNGATE_SCANNER_SIZE: usize = 16384;
/// The bytes that a scanner needs.
#[cfg(not(target_pointer_width = "64"))]
pub const VULNGATE_SCANNER_SIZE: usize = 3328;

/// The value 1 in a logit, a probability or a gate.
pub const VULNGATE_ONE: i32 = 65536;

/// The most cues that are listed for one function.
pub const VULNGATE_MAX_CUES: usize = 8;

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
}

impl From<ModelError> for VulngateStatus {
    fn from(error: ModelError) -> Self {
        match error {
            ModelError::NotAModel => Self::NotAModel,
            ModelError::Truncated => Self::Truncated,
            ModelError::Newer(_) | ModelError::UnknownFeature => Self::Newer,
            _ => Self::Corrupt,
        }
    }
}

/// What a status means, as a string that lasts for ever.
#[unsafe(no_mangle)]
pub extern "C" fn vulngate_status_message(status: c_int) -> *const c_char {
    let messages = [
        c"success",
        c"a pointer is null",
        c"the memory is too small",
        c"the memory is not aligned",
        c"not a vulngate model",
        c"the model is truncated",
        c"the model is corrupt",
        c"the model needs a newer vulngate",
    ];
    messages.get(status as usize).unwrap_or(&c"unknown status").as_ptr()
}

/// What a model makes of one function. Divide the numbers by `VULNGATE_ONE`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct VulngateScore {
    /// Log odds that it is vulnerable. Rank by this.
    pub logit: i32,
    /// The same as a probability.
    pub probability: u32,
    /// The weights of the word, character and structural branches.
    pub gates: [u32; 3],
    /// Whether the logit reaches the model's threshold.
    pub flagged: bool,
}

impl From<Score> for VulngateScore {
    fn from(Score { logit, probability, gates, flagged }: Score) -> Self {
        Self {
            logit: logit.0,
            probability: probability.0,
            gates: gates.map(|gate| gate.0),
            flagged,
        }
    }
}

/// A risky operation.
#[repr(C)]
#[derive(Clone, Copy, Default)]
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
    /// Its first risky operations.
    pub cues: [VulngateCue; VULNGATE_MAX_CUES],
}

/// Called for each function. It must not use the scanner that calls it.
pub type VulngateCallback =
    Option<unsafe extern "C" fn(function: *const VulngateFunction, context: *mut c_void)>;
