//! The file of signatures, field by field. `docs/fixes.md` gives the meaning.

use super::project::Project;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use xxhash_rust::xxh3::xxh3_64;

/// The first bytes of every file of signatures.
pub const MAGIC: [u8; 4] = *b"VGF\x1a";
/// The format that this release writes.
pub const VERSION: u16 = 1;
/// No file is larger. That is room for about half a million fixes.
pub const MAX_BYTES: usize = 256 << 20;

/// The magic, a `u16` version and a `u32` length. They and the trailing checksum are the same in
/// every version, so that any release can tell what it holds.
const HEADER_BYTES: usize = 10;
const CHECKSUM_BYTES: usize = 8;

/// Why bytes are not usable signatures.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum FormatError {
    /// The magic is wrong.
    #[error("not a file of vulngate's signatures")]
    NotSignatures,
    /// A later release wrote it.
    #[error("its format is version {0}, and this release reads version {VERSION}")]
    Version(u16),
    /// It is shorter than it says.
    #[error("the file is truncated")]
    Truncated,
    /// The checksum or the length is wrong.
    #[error("the file is corrupt: its checksum does not match")]
    Corrupt,
    /// It is as it was written, and makes no sense.
    #[error("the file is invalid")]
    Invalid,
    /// It is past [`MAX_BYTES`].
    #[error("larger than the limit of 256 MiB")]
    TooLarge,
}

/// One commit that fixes a vulnerability.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Fix<'a> {
    /// Its place among the projects.
    pub(super) project: u32,
    /// The 20 or 32 bytes of its hash.
    #[serde(borrow)]
    pub(super) commit: Cow<'a, [u8]>,
    /// Its advisories' identifiers, with a line feed between them. There may be none.
    #[serde(borrow)]
    pub(super) ids: Cow<'a, str>,
}

/// Everything between the header and the checksum. Tables are rows of little-endian `u32`, so that
/// the built-in set is read in place.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Contents<'a> {
    pub(super) projects: Vec<Project>,
    #[serde(borrow)]
    pub(super) fixes: Vec<Fix<'a>>,
    /// A statement's hash, and a shape that has it as a landmark. Sorted.
    #[serde(borrow)]
    pub(super) landmarks: Cow<'a, [u8]>,
    /// For each shape, how many landmarks a function needs, and where its rules end in `rules`,
    /// counted in `u32`.
    #[serde(borrow)]
    pub(super) shapes: Cow<'a, [u8]>,
    /// Each rule is its fix's place, `marks + (cures << 16)`, and then that many marks and cures.
    #[serde(borrow)]
    pub(super) rules: Cow<'a, [u8]>,
}

/// A little-endian `u32`.
pub(super) type Cell = [u8; 4];

pub(super) fn number(cell: &Cell) -> u32 {
    u32::from_le_bytes(*cell)
}

/// How to tell that a function of some shape lacks a fix.
pub(super) struct Rule<'a> {
    pub(super) fix: usize,
    pub(super) marks: &'a [Cell],
    pub(super) cures: &'a [Cell],
}

impl<'a> Rule<'a> {
    /// Takes the first rule off `cells`, if a whole one is there.
    pub(super) fn take(cells: &mut &'a [Cell]) -> Option<Self> {
        let ([fix, counts], rest) = cells.split_first_chunk()?;
        let (marks, rest) = rest.split_at_checked(number(counts) as usize & 0xffff)?;
        let (cures, rest) = rest.split_at_checked(number(counts) as usize >> 16)?;
        *cells = rest;
        Some(Self { fix: number(fix) as usize, marks, cures })
    }

    /// Appends one to a table of rules.
    pub(super) fn put(table: &mut Vec<u8>, fix: u32, marks: &[u32], cures: &[u32]) {
        let counts = (marks.len() | cures.len() << 16) as u32;
        table.extend([fix, counts].iter().chain(marks).chain(cures).flat_map(|n| n.to_le_bytes()));
    }
}

impl<'a> Contents<'a> {
    /// Checks the envelope, the order of the landmarks, and that every place is in its table.
    pub(super) fn from_bytes(file: &'a [u8]) -> Result<Self, FormatError> {
        let (sealed, checksum) = envelope(file)?;
        if xxh3_64(sealed) != checksum {
            return Err(FormatError::Corrupt);
        }
        Self::unchecked(file).filter(Self::is_sound).ok_or(FormatError::Invalid)
    }

    /// Reads a file that [`from_bytes`](Self::from_bytes) is known to accept.
    pub(super) fn unchecked(file: &'a [u8]) -> Option<Self> {
        let contents = file.get(HEADER_BYTES..file.len().checked_sub(CHECKSUM_BYTES)?)?;
        let (contents, rest) = postcard::take_from_bytes(contents).ok()?;
        rest.is_empty().then_some(contents)
    }

    pub(super) fn to_bytes(&self) -> Result<Vec<u8>, FormatError> {
        let contents = postcard::to_extend(self, Vec::new()).map_err(|_| FormatError::Invalid)?;
        let len = HEADER_BYTES + contents.len() + CHECKSUM_BYTES;
        if len > MAX_BYTES {
            return Err(FormatError::TooLarge);
        }
        let len = (len as u32).to_le_bytes();
        let mut file = [&MAGIC[..], &VERSION.to_le_bytes(), &len, &contents].concat();
        file.extend(xxh3_64(&file).to_le_bytes());
        Ok(file)
    }

    pub(super) fn into_owned(self) -> Contents<'static> {
        let fixes = self.fixes.into_iter().map(|fix| Fix {
            project: fix.project,
            commit: fix.commit.into_owned().into(),
            ids: fix.ids.into_owned().into(),
        });
        Contents {
            projects: self.projects,
            fixes: fixes.collect(),
            landmarks: self.landmarks.into_owned().into(),
            shapes: self.shapes.into_owned().into(),
            rules: self.rules.into_owned().into(),
        }
    }

    pub(super) fn landmarks(&self) -> &[[Cell; 2]] {
        self.landmarks.as_chunks().0.as_chunks().0
    }

    pub(super) fn shapes(&self) -> &[[Cell; 2]] {
        self.shapes.as_chunks().0.as_chunks().0
    }

    /// The cells of a shape's rules.
    pub(super) fn rules(&self, shape: usize) -> Option<&[Cell]> {
        let end = |shape: usize| Some(number(&self.shapes().get(shape)?[1]) as usize);
        let start = shape.checked_sub(1).map_or(Some(0), end)?;
        self.rules.as_chunks().0.get(start..end(shape)?)
    }

    fn is_sound(&self) -> bool {
        let is_fix = |fix: &Fix<'_>| {
            (fix.project as usize) < self.projects.len() && matches!(fix.commit.len(), 20 | 32)
        };
        let has_rules = |shape| {
            let Some(mut cells) = self.rules(shape) else { return false };
            let mut rules = std::iter::from_fn(|| Rule::take(&mut cells));
            rules.all(|rule| rule.fix < self.fixes.len() && !rule.marks.is_empty())
                && cells.is_empty()
        };
        let landmarks = || self.landmarks().iter().map(|row| row.each_ref().map(number));
        self.fixes.iter().all(is_fix)
            && (0..self.shapes().len()).all(has_rules)
            && landmarks().is_sorted_by(|one, next| one < next)
            && landmarks().all(|[_, shape]| (shape as usize) < self.shapes().len())
    }
}

/// All before the checksum, and the checksum.
fn envelope(file: &[u8]) -> Result<(&[u8], u64), FormatError> {
    let rest = file.strip_prefix(&MAGIC).ok_or(FormatError::NotSignatures)?;
    let (version, rest) = rest.split_first_chunk().ok_or(FormatError::Truncated)?;
    let (len, _) = rest.split_first_chunk().ok_or(FormatError::Truncated)?;
    let version = u16::from_le_bytes(*version);
    let len = u32::from_le_bytes(*len) as usize;
    match file.split_last_chunk() {
        _ if version != VERSION => Err(FormatError::Version(version)),
        _ if file.len() > MAX_BYTES => Err(FormatError::TooLarge),
        Some((sealed, checksum)) if file.len() == len => {
            Ok((sealed, u64::from_le_bytes(*checksum)))
        }
        _ if file.len() < len => Err(FormatError::Truncated),
        _ => Err(FormatError::Corrupt),
    }
}
