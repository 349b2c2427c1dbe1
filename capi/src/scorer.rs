//! Scores one function at a time.

use crate::memory::{room_for, slice};
use crate::status::{present, status};
use crate::{VULNGATE_SCORER_SIZE, VulngateModel, VulngateStatus};
use core::ffi::c_void;
use core::mem::MaybeUninit;
use vulngate_core::{Score, Scorer};

/// The value 1 in a logit, a probability or a gate.
pub const VULNGATE_ONE: i32 = 65536;

/// Scores one function at a time, from chunks.
pub struct VulngateScorer(Scorer<'static>);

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

/// Scores one whole function, with a scorer on the stack: see `VULNGATE_SCORE_STACK`.
///
/// # Safety
/// `text` has `length` readable bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vulngate_score(
    model: Option<&VulngateModel>,
    text: *const c_void,
    length: usize,
    score: Option<&mut MaybeUninit<VulngateScore>>,
) -> VulngateStatus {
    status(|| {
        // SAFETY: as the caller promises.
        let text = unsafe { slice(text, length) }?;
        present(score)?.write(present(model)?.0.score(text).into());
        Ok(())
    })
}

/// Makes a scorer in `memory`, and sets `*scorer`. There is nothing to free afterwards.
///
/// # Safety
/// `memory` has `size` writable bytes. It and the model stay in place while the scorer is used.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vulngate_scorer_init(
    memory: *mut c_void,
    size: usize,
    model: Option<&'static VulngateModel>,
    scorer: Option<&mut MaybeUninit<*mut VulngateScorer>>,
) -> VulngateStatus {
    status(|| {
        let scorer = present(scorer)?.write(core::ptr::null_mut());
        let model = present(model)?;
        let place = room_for::<_, VULNGATE_SCORER_SIZE>(memory, size)?;
        *scorer = place;
        // SAFETY: `place` is aligned and large enough.
        unsafe { place.write(VulngateScorer(Scorer::new(&model.0))) };
        Ok(())
    })
}

/// Takes the next bytes of a function, in chunks of any size.
///
/// # Safety
/// `chunk` has `length` readable bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vulngate_scorer_push(
    scorer: Option<&mut VulngateScorer>,
    chunk: *const c_void,
    length: usize,
) -> VulngateStatus {
    status(|| {
        // SAFETY: as the caller promises.
        present(scorer)?.0.push(unsafe { slice(chunk, length) }?);
        Ok(())
    })
}

/// Ends the function and scores it; the scorer is then ready for the next.
#[unsafe(no_mangle)]
pub extern "C" fn vulngate_scorer_finish(
    scorer: Option<&mut VulngateScorer>,
    score: Option<&mut MaybeUninit<VulngateScore>>,
) -> VulngateStatus {
    status(|| {
        present(score)?.write(present(scorer)?.0.finish().into());
        Ok(())
    })
}
