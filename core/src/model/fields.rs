//! Reads a model's contents in place.
//!
//! Postcard writes them. Its own reader returns each part by value, which takes more stack than
//! scoring does, and a KB of flash.

use super::format::{Contents, TermBranch};

/// The bytes that are still unread; `None` once a field was malformed.
struct Fields<'a>(Option<&'a [u8]>);

impl<'a> Fields<'a> {
    #[inline(never)]
    fn take(&mut self, len: usize) -> &'a [u8] {
        let (taken, rest) = self.0.and_then(|rest| rest.split_at_checked(len)).unzip();
        self.0 = rest;
        taken.unwrap_or_default()
    }

    #[inline(never)]
    fn byte(&mut self) -> u8 {
        self.take(1).first().copied().unwrap_or(0)
    }

    fn flag(&mut self) -> bool {
        let byte = self.byte();
        self.0 = self.0.filter(|_| byte < 2);
        byte == 1
    }

    /// Seven bits a byte, the lowest first, for as long as the top bit is set.
    #[inline(never)]
    fn number(&mut self) -> u32 {
        let mut number = 0;
        let mut shift = 0;
        while shift < 28 {
            let byte = self.byte();
            number |= u32::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return number;
            }
            shift += 7;
        }
        let last = self.byte();
        self.0 = self.0.filter(|_| last < 16);
        number | u32::from(last) << 28
    }

    #[inline(never)]
    fn table(&mut self, table: &mut &'a [u8]) {
        let len = self.number();
        *table = self.take(len as usize);
    }

    #[inline(never)]
    fn term_branch(&mut self, branch: &mut TermBranch<'a>) {
        self.table(&mut branch.filter);
        self.table(&mut branch.buckets);
        self.table(&mut branch.idf);
        self.table(&mut branch.gains);
        branch.scale = self.number();
        self.table(&mut branch.rows);
        self.table(&mut branch.bias);
    }
}

/// Fills `contents`. False unless `bytes` are exactly its fields.
pub(super) fn read<'a>(bytes: &'a [u8], contents: &mut Contents<'a>) -> bool {
    let mut fields = Fields(Some(bytes));
    contents.text_mode = fields.byte();
    contents.logarithmic = fields.flag();
    contents.rectified = fields.flag();
    fields.table(&mut contents.word_text);
    fields.table(&mut contents.word_starts);
    fields.table(&mut contents.character_text);
    fields.term_branch(&mut contents.words);
    fields.term_branch(&mut contents.characters);
    fields.table(&mut contents.structure.counts);
    fields.table(&mut contents.structure.gains);
    fields.table(&mut contents.structure.rows);
    fields.table(&mut contents.structure.bias);
    fields.table(&mut contents.head.weights);
    contents.head.shift = fields.byte();
    fields.table(&mut contents.head.scalars);
    fields.table(&mut contents.provenance);
    matches!(fields.0, Some([]))
}

#[cfg(test)]
mod tests {
    use super::*;

    proptest::proptest! {
        #![proptest_config(crate::seeded(2000))]

        #[test]
        fn a_number_is_read_as_postcard_reads_it(bytes: [u8; 6], len in 0..7usize) {
            let mut fields = Fields(bytes.get(..len));
            let number = fields.number();
            let expected = postcard::take_from_bytes::<u32>(&bytes[..len]).ok();
            assert_eq!(fields.0.map(|rest| (number, rest)), expected);
        }
    }
}
