//! A function's name, in bounded memory.

use core::cell::Cell;

/// Beyond this a name loses its qualifiers, and then its end.
const CAPACITY: usize = if cfg!(feature = "std") { 255 } else { 46 };

/// A name as written, such as `Shelf::~Shelf`, without template arguments.
#[derive(Default)]
pub(super) struct Name {
    text: heapless::Vec<u8, CAPACITY, u8>,
    /// Where the last identifier starts.
    last: u8,
}

impl Name {
    pub(super) fn whole(&self) -> &[u8] {
        &self.text
    }

    pub(super) fn qualifier(&self) -> &[u8] {
        self.text.get(..self.last.into()).unwrap_or_default()
    }

    pub(super) fn last(&self) -> &[u8] {
        self.text.get(self.last.into()..).unwrap_or_default()
    }

    /// The qualifier and the last identifier.
    pub(super) fn parts(&self) -> (&[u8], &[u8]) {
        self.text.split_at(self.text.len().min(self.last.into()))
    }

    pub(super) fn clear(&mut self) {
        self.truncate(0);
    }

    pub(super) fn truncate(&mut self, len: usize) {
        self.text.truncate(len);
        self.last = 0;
    }

    #[inline(never)]
    pub(super) fn push(&mut self, bytes: &[u8]) {
        if self.text.len() + bytes.len() > CAPACITY {
            self.drop_qualifiers();
        }
        for &byte in bytes {
            let _ = self.text.push(byte);
        }
    }

    /// Keeps the final `::`, so that the splitter still sees a qualified name whatever the capacity.
    fn drop_qualifiers(&mut self) {
        let dropped = self.last.saturating_sub(2);
        let text = Cell::from_mut(&mut *self.text).as_slice_of_cells();
        let moves = text.iter().zip(text.iter().skip(dropped.into()));
        let len = moves.fold(0, |len, (to, from)| {
            to.set(from.get());
            len + 1
        });
        self.text.truncate(len);
        self.last -= dropped;
    }

    pub(super) fn copy(&mut self, other: &Self) {
        self.clear();
        self.push(&other.text);
        self.last = other.last;
    }

    /// Makes everything so far the qualifier.
    pub(super) fn qualify(&mut self) {
        self.truncate(CAPACITY - 2);
        self.push(b"::");
        self.last = self.text.len() as u8;
    }

    pub(super) fn is_capitals(&self) -> bool {
        self.last == 0 && crate::lex::is_capitals(self.last())
    }

    /// Unqualified, and spelled as the compiler's own names are.
    pub(super) fn is_reserved(&self) -> bool {
        self.last == 0 && matches!(*self.text, [b'_', b'_', ..])
    }

    /// Spelled as attribute macros are.
    pub(super) fn is_macro_like(&self) -> bool {
        self.is_capitals() || self.is_reserved()
    }
}
