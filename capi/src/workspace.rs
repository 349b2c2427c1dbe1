//! Lends the end of a scanner's memory to the cues.

use core::mem::MaybeUninit;
use vulngate_core::{Allot, WithCuesIn, Workspace};

/// The bytes that are not yet given out.
struct Spare(&'static mut [MaybeUninit<u8>]);

impl Allot<'static> for Spare {
    /// Gives nothing if they do not fit, and then no function does.
    fn allot<T: Copy + Default + 'static>(&mut self, len: usize) -> &'static mut [T] {
        let gap = self.0.as_ptr().addr().wrapping_neg() % align_of::<T>();
        let bytes = size_of::<T>().saturating_mul(len).saturating_add(gap);
        let Some(taken) = self.0.split_off_mut(..bytes) else { return &mut [] };
        // SAFETY: past the gap, `taken` is aligned and holds `len` items. Each is written before
        // the slice is made, and the bytes are given out only once.
        unsafe {
            let start = taken.as_mut_ptr().add(gap).cast::<T>();
            (0..len).for_each(|at| start.add(at).write(T::default()));
            core::slice::from_raw_parts_mut(start, len)
        }
    }
}

/// Rules that look for cues in as many blocks as `spare` holds.
#[inline(never)]
pub(crate) fn rules_in(spare: &'static mut [MaybeUninit<u8>]) -> WithCuesIn<'static> {
    WithCuesIn::new(Workspace::allot(Workspace::blocks_in(spare.len()), &mut Spare(spare)))
}
