//! A set of hashes in a few words of memory.

/// A Bloom filter: it may claim a hash that was never inserted, but never denies one that was.
#[derive(Clone, Copy)]
pub(crate) struct WordSet<const WORDS: usize>([u32; WORDS]);

impl<const WORDS: usize> Default for WordSet<WORDS> {
    fn default() -> Self {
        Self([0; WORDS])
    }
}

impl<const WORDS: usize> WordSet<WORDS> {
    #[inline]
    fn locate(hash: u32) -> (usize, u32) {
        let bits = 1 << (hash >> 27) | 1 << (hash >> 22 & 31) | 1 << (hash >> 17 & 31);
        ((hash >> 12) as usize % WORDS, bits)
    }

    #[inline]
    pub(crate) fn insert(&mut self, hash: u32) {
        let (at, bits) = Self::locate(hash);
        if let Some(word) = self.0.get_mut(at) {
            *word |= bits;
        }
    }

    #[inline]
    pub(crate) fn contains(&self, hash: u32) -> bool {
        let (at, bits) = Self::locate(hash);
        self.0.get(at).is_some_and(|word| word & bits == bits)
    }
}
