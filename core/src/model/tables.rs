//! What scoring needs of a checked model, in less than half the memory of its [`Contents`].

use super::format::{Contents, TermBranch};
use super::vocabulary::{Buckets, FILTER_BYTES};
use super::{Branch, u16s};

/// Where a table starts in the file. Its length follows from the model's dimensions.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Start(u16);

const _: () = assert!(super::format::MAX_BYTES <= u16::MAX as usize);

/// The fields are those of [`Contents`].
#[derive(Clone, Debug)]
pub(crate) struct Tables<'a> {
    pub file: &'a [u8],
    pub terms: [Terms<'a>; 2],
    pub word_starts: Start,
    pub counts: Start,
    pub count_gains: Start,
    pub count_rows: Start,
    pub count_bias: Start,
    pub head_weights: Start,
    pub scalars: Start,
    /// How many structural counts it takes.
    pub count_len: u8,
    pub width: u8,
    pub shift: u8,
    pub logarithmic: bool,
    pub rectified: bool,
}

/// The fields are those of a [`TermBranch`].
#[derive(Clone, Debug)]
pub(crate) struct Terms<'a> {
    pub filter: &'a [u8; FILTER_BYTES],
    pub buckets: &'a Buckets,
    pub scale: u32,
    pub text: Start,
    pub idf: Start,
    pub gains: Start,
    pub rows: Start,
    pub bias: Start,
    pub len: u16,
    /// It bounds a function's TF-IDF values.
    pub highest_idf: u16,
}

impl<'a> Tables<'a> {
    /// `contents` were read from `file`, and are consistent.
    #[inline(always)]
    pub(super) fn new(file: &'a [u8], contents: &Contents<'a>) -> Option<Self> {
        let start = |table| Start::of(table, file);
        Some(Self {
            file,
            terms: [
                Terms::new(file, &contents.words, contents.word_text)?,
                Terms::new(file, &contents.characters, contents.character_text)?,
            ],
            word_starts: start(contents.word_starts),
            counts: start(contents.structure.counts),
            count_gains: start(contents.structure.gains),
            count_rows: start(contents.structure.rows),
            count_bias: start(contents.structure.bias),
            head_weights: start(contents.head.weights),
            scalars: start(contents.head.scalars),
            count_len: contents.structure.counts.len() as u8,
            width: contents.width() as u8,
            shift: contents.head.shift,
            logarithmic: contents.logarithmic,
            rectified: contents.rectified,
        })
    }

    /// A table, and the rest of the file after it.
    #[inline(always)]
    pub(crate) fn at(&self, start: Start) -> &'a [u8] {
        self.file.get(start.0.into()..).unwrap_or_default()
    }

    /// So many bytes of a table, from an offset.
    #[inline(always)]
    pub(crate) fn bytes_at(&self, start: Start, offset: usize, len: usize) -> Option<&'a [u8]> {
        let from = usize::from(start.0) + offset;
        self.file.get(from..from + len)
    }

    /// A branch's vocabulary, if it has one.
    #[inline(always)]
    pub(crate) fn terms(&self, branch: Branch) -> Option<&Terms<'a>> {
        self.terms.get(branch as usize)
    }
}

impl<'a> Terms<'a> {
    #[inline(never)]
    fn new(file: &[u8], branch: &TermBranch<'a>, text: &[u8]) -> Option<Self> {
        let start = |table| Start::of(table, file);
        Some(Self {
            filter: branch.filter.first_chunk()?,
            buckets: branch.buckets.first_chunk()?,
            scale: branch.scale,
            text: start(text),
            idf: start(branch.idf),
            gains: start(branch.gains),
            rows: start(branch.rows),
            bias: start(branch.bias),
            len: branch.gains.len() as u16,
            highest_idf: u16s(branch.idf).fold(0, u16::max),
        })
    }
}

impl Start {
    #[inline(always)]
    fn of(table: &[u8], file: &[u8]) -> Self {
        Self(table.as_ptr().addr().wrapping_sub(file.as_ptr().addr()) as u16)
    }
}
