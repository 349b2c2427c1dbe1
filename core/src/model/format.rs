//! The model file, field by field. `docs/model-format.md` gives the meaning and the scales.
//!
//! Nothing here is trusted: [`Model::from_bytes`](crate::Model::from_bytes) checks it. Tables are
//! little-endian bytes, because only `&[u8]` can be borrowed from flash at any alignment.

use super::ModelError;
use super::fields::Fields;
use serde::{Deserialize, Serialize};

/// The first bytes of every model.
pub const MAGIC: [u8; 4] = *b"VGM\x1a";
/// The newest format that this release reads and writes.
pub const VERSION: u16 = 2;
/// No model is larger.
pub const MAX_BYTES: usize = 40 * 1024;

const CRC: crc::Crc<u32, crc::NoTable> = crc::Crc::<u32, crc::NoTable>::new(&crc::CRC_32_ISO_HDLC);

/// The magic, a `u16` version and a `u32` length. They and the trailing CRC are the same in every
/// version, so that any release can tell what it holds.
const HEADER_BYTES: usize = 10;

/// Everything between the header and the CRC.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Contents<'a> {
    /// A [`TextMode`](crate::text::TextMode), by number.
    pub text_mode: u8,
    /// Whether term frequencies are `1 + ln(n)` and structural counts `ln(1 + n)`, or both `n`.
    pub logarithmic: bool,
    /// Whether negative branch outputs become zero.
    pub rectified: bool,
    /// The word terms, back to back, in bucket order.
    pub word_text: &'a [u8],
    /// `u16`: where each word term starts, and where the last one ends.
    pub word_starts: &'a [u8],
    /// Five bytes for each character term, padded in front, in bucket order.
    pub character_text: &'a [u8],
    /// The word branch.
    pub words: TermBranch<'a>,
    /// The character branch.
    pub characters: TermBranch<'a>,
    /// The structural branch.
    pub structure: StructureBranch<'a>,
    /// The gate and the output.
    pub head: Head<'a>,
    /// A [`Provenance`] in postcard. Scoring ignores it, so a device need not link its decoder.
    pub provenance: &'a [u8],
}

/// A vocabulary's hash table, IDF and projection.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct TermBranch<'a> {
    /// A bit per value of 13 bits of a hash, set if some term has that value.
    pub filter: &'a [u8],
    /// `u16`: each bucket's first term, and the number of terms.
    pub buckets: &'a [u8],
    /// `u16` per term, in units of 2^-12.
    pub idf: &'a [u8],
    /// `u8` per term: the scale of its row, in 256ths of `scale`.
    pub gains: &'a [u8],
    /// In units of 2^-24.
    pub scale: u32,
    /// An `i8` per term and output.
    pub rows: &'a [u8],
    /// An `i32` per output, in units of 2^-16.
    pub bias: &'a [u8],
}

/// The structural counts' projection. Their means and deviations are folded in.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct StructureBranch<'a> {
    /// A [`Count`](crate::Count) per row, by number.
    pub counts: &'a [u8],
    /// `u32` per row: its scale, in units of 2^-32.
    pub gains: &'a [u8],
    /// An `i8` per row and output.
    pub rows: &'a [u8],
    /// An `i32` per output, in units of 2^-16.
    pub bias: &'a [u8],
}

/// From the three branches' outputs to a verdict.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Head<'a> {
    /// A [`HeadWeights`](super::HeadWeights) for each output of each branch.
    pub weights: &'a [u8],
    /// The weights are in units of 2^-shift. From 4 to 16.
    pub shift: u8,
    /// The [`Scalars`](super::Scalars).
    pub scalars: &'a [u8],
}

/// What a model was trained on.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Provenance<'a> {
    /// The recipe's name and options, as text.
    pub recipe: &'a [u8],
    /// The trainer's seed.
    pub seed: u64,
    /// The rows that were fitted on.
    #[serde(borrow)]
    pub training: Rows<'a>,
    /// The rows that set the calibration and the threshold.
    #[serde(borrow)]
    pub validation: Rows<'a>,
    /// Ranking by length, calibrated on the same rows, for comparison.
    pub length_baseline: LengthBaseline,
}

/// Scores a function by its number of characters `n` alone.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct LengthBaseline {
    /// The logit is `slope * ln(1 + n) + offset`, both in units of 2^-16.
    pub slope: i32,
    /// See `slope`.
    pub offset: i32,
    /// The lowest `n` that is flagged; with a negative slope, the highest.
    pub threshold: u32,
}

/// Identifies a set of labelled functions.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Rows<'a> {
    /// How many there were.
    pub total: u32,
    /// How many were vulnerable.
    pub vulnerable: u32,
    /// SHA-256 of their labels and text.
    pub checksum: &'a [u8],
}

impl Provenance<'_> {
    /// Writes it into `buffer`, if it fits.
    pub fn encode<'b>(&self, buffer: &'b mut [u8]) -> Option<&'b [u8]> {
        postcard::to_slice(self, buffer).ok().map(|bytes| &*bytes)
    }
}

impl<'a> Contents<'a> {
    /// Where the model came from; all zeros if that was not recorded.
    pub fn provenance(&self) -> Provenance<'a> {
        postcard::from_bytes(self.provenance).unwrap_or_default()
    }

    /// Checks the envelope and becomes what it holds.
    #[inline(never)]
    pub(super) fn decode(&mut self, file: &'a [u8]) -> Result<(), ModelError> {
        if file.iter().zip(MAGIC).any(|(&byte, expected)| byte != expected) {
            return Err(ModelError::NotAModel);
        }
        let (&[.., v0, v1, l0, l1, l2, l3], _) =
            file.split_first_chunk::<HEADER_BYTES>().ok_or(ModelError::Truncated)?;
        let length = u32::from_le_bytes([l0, l1, l2, l3]) as usize;
        // What follows is the padding of a flash slot.
        let file = file.get(..length).ok_or(ModelError::Truncated)?;
        let (sealed, crc) = file.split_last_chunk().ok_or(ModelError::Corrupt)?;
        if length < HEADER_BYTES || CRC.checksum(sealed) != u32::from_le_bytes(*crc) {
            return Err(ModelError::Corrupt);
        }
        let version = u16::from_le_bytes([v0, v1]);
        if version > VERSION {
            return Err(ModelError::Newer(version));
        }
        let fields = sealed.get(HEADER_BYTES..).unwrap_or_default();
        if read(fields, self) && length <= MAX_BYTES && version == self.version() {
            Ok(())
        } else {
            Err(ModelError::Invalid)
        }
    }

    /// The format that holds it: 1 at the full width, and 2 at a narrower one.
    #[inline]
    pub fn version(&self) -> u16 {
        if self.width() == super::WIDTH { 1 } else { 2 }
    }

    /// Writes a whole file into `buffer`, or returns `None` if it exceeds [`MAX_BYTES`].
    pub fn encode<'b>(&self, buffer: &'b mut [u8; MAX_BYTES]) -> Option<&'b [u8]> {
        let (front, back) = buffer.split_at_mut_checked(HEADER_BYTES)?;
        let length = HEADER_BYTES + postcard::to_slice(self, back).ok()?.len() + 4;
        let header = (MAGIC, self.version().to_le_bytes(), (length as u32).to_le_bytes());
        postcard::to_slice(&header, front).ok()?;
        let file = buffer.get_mut(..length)?;
        let (sealed, crc) = file.split_last_chunk_mut()?;
        *crc = CRC.checksum(sealed).to_le_bytes();
        Some(file)
    }
}

/// Fills `contents`. False unless `bytes` are exactly its fields.
fn read<'a>(bytes: &'a [u8], contents: &mut Contents<'a>) -> bool {
    let mut fields = Fields(Some(bytes));
    contents.text_mode = fields.byte();
    contents.logarithmic = fields.flag();
    contents.rectified = fields.flag();
    fields.table(&mut contents.word_text);
    fields.table(&mut contents.word_starts);
    fields.table(&mut contents.character_text);
    read_term_branch(&mut fields, &mut contents.words);
    read_term_branch(&mut fields, &mut contents.characters);
    fields.table(&mut contents.structure.counts);
    fields.table(&mut contents.structure.gains);
    fields.table(&mut contents.structure.rows);
    fields.table(&mut contents.structure.bias);
    fields.table(&mut contents.head.weights);
    contents.head.shift = fields.byte();
    fields.table(&mut contents.head.scalars);
    fields.table(&mut contents.provenance);
    fields.is_spent()
}

#[inline(never)]
fn read_term_branch<'a>(fields: &mut Fields<'a>, branch: &mut TermBranch<'a>) {
    fields.table(&mut branch.filter);
    fields.table(&mut branch.buckets);
    fields.table(&mut branch.idf);
    fields.table(&mut branch.gains);
    branch.scale = fields.number();
    fields.table(&mut branch.rows);
    fields.table(&mut branch.bias);
}
