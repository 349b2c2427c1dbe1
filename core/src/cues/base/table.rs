//! Tables of spellings, hashed by the compiler.

use crate::lex::kept::spelling_hash;

/// Finds the row that lists a spelling, by the spelling's hash. `N` is a power of two.
pub(crate) struct Table<T, const N: usize> {
    hashes: [u32; N],
    meanings: [Option<T>; N],
}

impl<T: Copy, const N: usize> Table<T, N> {
    /// Each row has a meaning, and its spellings between spaces.
    #[expect(clippy::indexing_slicing, reason = "evaluated by the compiler")]
    pub(crate) const fn new(rows: &[(T, &str)]) -> Self {
        let mut table = Self { hashes: [0; N], meanings: [None; N] };
        let mut used = 0;
        let mut row = 0;
        while row < rows.len() {
            let mut rest = rows[row].1.as_bytes();
            while !rest.is_empty() {
                let mut len = 0;
                while len < rest.len() && rest[len] != b' ' {
                    len += 1;
                }
                let hash = spelling_hash(rest.split_at(len).0);
                let mut slot = hash as usize % N;
                while table.meanings[slot].is_some() {
                    assert!(table.hashes[slot] != hash, "a spelling is listed twice");
                    slot = (slot + 1) % N;
                }
                table.hashes[slot] = hash;
                table.meanings[slot] = Some(rows[row].0);
                used += 1;
                assert!(used < N - N / 8, "the table is too full");
                rest = rest.split_at(if len < rest.len() { len + 1 } else { len }).1;
            }
            row += 1;
        }
        table
    }

    #[inline]
    pub(crate) fn get(&self, hash: u32) -> Option<T> {
        let mut slot = hash as usize % N;
        loop {
            let meaning = (*self.meanings.get(slot)?)?;
            if self.hashes.get(slot) == Some(&hash) {
                return Some(meaning);
            }
            slot = (slot + 1) % N;
        }
    }
}
