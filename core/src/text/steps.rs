//! Appends a block of classified bytes to a stream.

use super::Stream;

/// Bytes that are classified at a time. A host does that with vector instructions.
pub(super) const BLOCK: usize = if cfg!(feature = "std") { 256 } else { 16 };
/// A host copies this many bytes whatever a run's length, so it needs room past the end.
pub(super) const SLACK: usize = if cfg!(feature = "std") { 64 } else { 0 };

/// Each byte moves the stream's end by its step, of 1, 0 or -1, and then becomes the last byte.
/// Among neighbours whose step is not 1, only the first may change anything.
pub(super) struct Steps {
    pub(super) bytes: [u8; BLOCK + SLACK],
    pub(super) steps: [i8; BLOCK],
}

impl Steps {
    pub(super) const EMPTY: Self = Self { bytes: [0; BLOCK + SLACK], steps: [0; BLOCK] };

    /// Takes the first `count` steps from the length `len`, and returns the new length.
    #[cfg(not(feature = "std"))]
    #[inline(never)]
    pub(super) fn take<const N: usize>(
        &self,
        count: usize,
        stream: &mut Stream<N>,
        len: usize,
    ) -> usize {
        (0..count).fold(len, |len, at| self.take_one(at, stream, len))
    }

    /// Takes the first `count` steps from the length `len`, and returns the new length.
    #[cfg(feature = "std")]
    #[inline(always)]
    pub(super) fn take(&self, count: usize, stream: &mut Stream, mut len: usize) -> usize {
        for (first, steps) in (0..count).step_by(SLACK).zip(self.steps.as_chunks::<SLACK>().0) {
            let (mut ones, count) = (0, (count - first).min(SLACK));
            for (at, &steps) in (0..).step_by(16).zip(steps.as_chunks().0) {
                let is_one = wide::i8x16::from_array(steps).simd_eq(wide::i8x16::splat(1));
                ones |= u64::from(is_one.to_bitmask()) << at;
            }
            if ones & 1 == 0 {
                len = self.take_one(first, stream, len);
            }
            while ones != 0 {
                // Adding a run's lowest bit carries to the bit after its end.
                let carried = ones.wrapping_add(ones & ones.wrapping_neg());
                let [start, end] = [ones, carried].map(|bits| bits.trailing_zeros() as usize);
                let to = stream.0.get_mut(len..).and_then(<[u8]>::first_chunk_mut::<SLACK>);
                let from = self.bytes.get(first + start..).and_then(<[u8]>::first_chunk);
                if let (Some(to), Some(from)) = (to, from) {
                    *to = *from;
                }
                (len, ones) = (len + end - start, ones & carried);
                if end < count {
                    len = self.take_one(first + end, stream, len);
                }
            }
        }
        len
    }

    #[inline(always)]
    fn take_one<const N: usize>(&self, at: usize, stream: &mut Stream<N>, len: usize) -> usize {
        let (Some(&byte), Some(&step)) = (self.bytes.get(at), self.steps.get(at)) else {
            return len;
        };
        let len = len.wrapping_add_signed(step.into());
        stream.set(len.wrapping_sub(1), byte);
        len
    }
}
