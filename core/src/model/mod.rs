//! A model, read in place from borrowed bytes.
//!
//! [`Model::from_bytes`] is the only place that distrusts them. Whatever it accepts scores any
//! input without panicking or overflowing.

mod fields;
pub mod format;
pub(crate) mod tables;
pub mod vocabulary;
pub(crate) mod weights;

pub use weights::{Branch, HeadWeights, Row, Scalars};

use crate::text::TextMode;
use crate::{Count, Logit, Score, Scorer};
use format::{Contents, TermBranch};
use tables::Tables;

/// The most terms in each vocabulary.
pub const TERMS: usize = 400;
/// The most outputs of each branch. A model may have a half, a quarter or an eighth as many.
pub const WIDTH: usize = 32;

/// The bytes of the model that ships with vulngate.
pub static BUILTIN_MODEL: &[u8] = include_bytes!("../../models/builtin.vgm");
/// The bytes of the small model that ships too, for a device with little flash.
pub static SMALL_MODEL: &[u8] = include_bytes!("../../models/small.vgm");

/// Why bytes are not a usable model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ModelError {
    /// They do not start like one.
    NotAModel,
    /// They are fewer than the header says.
    Truncated,
    /// The length or the CRC does not match.
    Corrupt,
    /// They have this format version, from a later release.
    Newer(u16),
    /// They name a text mode or a structural count from a later release.
    UnknownFeature,
    /// They use this text mode, which was left out of this build.
    LeftOut(TextMode),
    /// The CRC matches, but the tables contradict each other.
    Invalid,
}

impl core::fmt::Display for ModelError {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        match self {
            Self::NotAModel => f.write_str("not a vulngate model"),
            Self::Truncated => f.write_str("the model is truncated: its end is missing"),
            Self::Corrupt => f.write_str("the model is corrupt: its checksum does not match"),
            Self::Newer(version) => {
                write!(f, "the model has the newer format version {version}: upgrade vulngate")
            }
            Self::UnknownFeature => {
                f.write_str("the model uses a newer text mode or count: upgrade vulngate")
            }
            Self::LeftOut(TextMode::Raw) => f.write_str("the model needs the feature `raw-text`"),
            Self::LeftOut(TextMode::Tokens) => {
                f.write_str("the model needs the feature `token-text`")
            }
            Self::Invalid => f.write_str("the model is invalid: its tables do not fit together"),
        }
    }
}

impl core::error::Error for ModelError {}

/// A checked model. It borrows its tables and copies none.
#[derive(Clone, Debug)]
pub struct Model<'a> {
    pub(crate) tables: Tables<'a>,
    mode: TextMode,
    #[cfg(feature = "std")]
    contents: Contents<'a>,
}

impl Model<'static> {
    /// The model that ships with vulngate.
    pub fn builtin() -> Result<Self, ModelError> {
        Self::from_bytes(BUILTIN_MODEL)
    }
}

impl<'a> Model<'a> {
    /// Checks a model file, at any alignment. Bytes after its end are ignored.
    #[inline(never)]
    pub fn from_bytes(file: &'a [u8]) -> Result<Self, ModelError> {
        let mut contents = Contents::default();
        contents.decode(file)?;
        let mode = check(&contents)?;
        Self::checked(file, &contents, mode)
    }

    /// Kept apart so that its copies are off a device's stack while the file is checked.
    #[inline(never)]
    fn checked(
        file: &'a [u8],
        contents: &Contents<'a>,
        mode: TextMode,
    ) -> Result<Self, ModelError> {
        Ok(Self {
            tables: Tables::new(file, contents).ok_or(ModelError::Invalid)?,
            mode,
            #[cfg(feature = "std")]
            contents: *contents,
        })
    }

    /// Scores one whole function. To stream one, or to score many, keep a [`Scorer`].
    #[inline]
    pub fn score(&self, function: &[u8]) -> Score {
        Scorer::new(self).score(function)
    }

    /// The lowest logit that is flagged.
    pub fn threshold(&self) -> Logit {
        Logit(Scalars::read(self.tables.at(self.tables.scalars)).threshold)
    }

    /// How this model reads text.
    pub fn text_mode(&self) -> TextMode {
        self.mode
    }

    /// The structural counts that it takes, in the order of their rows.
    pub fn counts(&self) -> impl Iterator<Item = Count> + use<'a> {
        let ids = self.tables.at(self.tables.counts).iter().take(self.tables.count_len.into());
        ids.filter_map(|&id| Count::from_id(id))
    }

    /// Every field of the file.
    #[cfg(feature = "std")]
    pub fn contents(&self) -> &Contents<'a> {
        &self.contents
    }

    /// Every field of the file, decoded again. A device has no memory to keep them.
    pub fn read_contents(&self) -> Contents<'a> {
        let mut contents = Contents::default();
        // It succeeded when the model was loaded.
        let _ = contents.decode(self.tables.file);
        contents
    }
}

#[inline(never)]
fn check(contents: &Contents<'_>) -> Result<TextMode, ModelError> {
    let Contents { words, characters, structure, head, .. } = contents;
    let mode = TextMode::from_id(contents.text_mode).ok_or(ModelError::UnknownFeature)?;
    if !mode.is_built() {
        return Err(ModelError::LeftOut(mode));
    }
    if structure.counts.iter().any(|&id| Count::from_id(id).is_none()) {
        return Err(ModelError::UnknownFeature);
    }
    let rows = structure.counts.len();
    let width = contents.width();
    let consistent = matches!(width, 4 | 8 | 16 | WIDTH)
        && term_tables_agree(words, width)
        && term_tables_agree(characters, width)
        && rows <= Count::ALL.len()
        && structure.gains.len() == 4 * rows
        && structure.rows.len() == width * rows
        && structure.bias.len() == 4 * width
        && head.weights.len() == 3 * width * HeadWeights::BYTES
        && (4..=16).contains(&head.shift)
        && head.scalars.len() == Scalars::BYTES
        && vocabulary::is_consistent(contents);
    if consistent { Ok(mode) } else { Err(ModelError::Invalid) }
}

fn term_tables_agree(branch: &TermBranch<'_>, width: usize) -> bool {
    let terms = branch.gains.len();
    terms <= TERMS
        && branch.idf.len() == 2 * terms
        && branch.rows.len() == width * terms
        && branch.bias.len() == 4 * width
}

/// Reads a table of `u16`.
pub fn u16s(table: &[u8]) -> impl Iterator<Item = u16> + Clone {
    table.as_chunks().0.iter().map(|&bytes| u16::from_le_bytes(bytes))
}

/// Reads a table of `i32`.
pub fn i32s(table: &[u8]) -> impl Iterator<Item = i32> {
    table.as_chunks().0.iter().map(|&bytes| i32::from_le_bytes(bytes))
}
