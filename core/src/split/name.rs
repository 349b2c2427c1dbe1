//! A function's name, in bounded memory.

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

    pub(super) fn clear(&mut self) {
        self.truncate(0);
    }

    pub(super) fn truncate(&mut self, len: usize) {
        self.text.truncate(len);
        self.last = 0;
    }

    #[inline(never)]
    pub(super) fn push(&mut self, bytes: &[u8]) {
        if self.text.len() + bytes.len() > CAPACITY && self.last().is_empty() {
            self.clear();
        }
        for &byte in bytes {
            let _ = self.text.push(byte);
        }
    }

    pub(super) fn copy(&mut self, other: &Self) {
        self.clear();
        self.push(&other.text);
        self.last = other.last;
    }

    /// Makes everything so far the qualifier.
    pub(super) fn qualify(&mut self) {
        self.push(b"::");
        self.last = self.text.len() as u8;
    }

    pub(super) fn is_capitals(&self) -> bool {
        self.last == 0 && crate::lex::is_capitals(self.last())
    }

    /// Spelled as attribute macros are.
    pub(super) fn is_macro_like(&self) -> bool {
        self.is_capitals() || self.text.starts_with(b"__")
    }
}
