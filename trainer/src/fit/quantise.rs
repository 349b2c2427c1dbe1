//! Rounds a fitted network to the model file's integers.

use crate::fit::FitError;
use crate::fit::features::{Features, IDF_ONE, Vocabulary};
use vulngate_core::model::format::{Contents, Head, MAX_BYTES, StructureBranch, TermBranch};
use vulngate_core::model::vocabulary::{BUCKETS, FILTER_BYTES, Probe};
use vulngate_core::model::{HeadWeights, Scalars};
use vulngate_core::text::PADDING;
use vulngate_core::{ONE, WIDTH};
use vulngate_host::float::{Network, Vector, rows, to_fixed};

/// A model file that is not calibrated yet.
pub(super) fn encode(features: &Features, network: &Network) -> Result<Vec<u8>, FitError> {
    if network.weights.as_flattened().iter().any(|weight| !weight.is_finite()) {
        return Err(FitError::Numeric);
    }
    let [words, characters] = &features.vocabularies;
    let word_tables = TermTables::new(words, Probe::of_word_term, network, 0);
    let character_tables = TermTables::new(characters, Probe::of_character_term, network, 1);
    let ends = words.terms.iter().scan(0, |end, term| {
        *end += term.len() as u16;
        Some(*end)
    });
    let word_starts: Vec<_> = [0].into_iter().chain(ends).flat_map(u16::to_le_bytes).collect();
    let padded = characters.terms.iter().map(|term| [&[PADDING; 5][term.len()..], term].concat());
    let counts: Vec<_> = features.extractor.counts.iter().map(|&count| count as u8).collect();
    let [gains, structure_rows, bias] = structure_tables(features, network);
    let (weights, shift) = head_weights(network);
    let biases = network.weights[rows::SCALARS].map(|bias| to_fixed(bias.into()));
    let scalars = Scalars {
        // A gate this far below the others is shut.
        gate_biases: std::array::from_fn(
            |at| if network.branches[at] { biases[at] } else { i32::MIN },
        ),
        output_bias: biases[rows::OUTPUT_BIAS],
        slope: ONE,
        ..Scalars::default()
    };
    let contents = Contents {
        text_mode: features.extractor.mode as u8,
        logarithmic: features.extractor.logarithmic,
        rectified: network.rectified,
        word_text: &words.terms.concat(),
        word_starts: &word_starts,
        character_text: &padded.flatten().collect::<Vec<_>>(),
        words: word_tables.borrow(),
        characters: character_tables.borrow(),
        structure: StructureBranch {
            counts: &counts,
            gains: &gains,
            rows: &structure_rows,
            bias: &bias,
        },
        head: Head { weights: &weights, shift, scalars: &scalars.bytes().collect::<Vec<_>>() },
        provenance: &[],
    };
    contents.encode(&mut [0; MAX_BYTES]).map(Vec::from).ok_or(FitError::TooLarge)
}

/// A branch's projection and bias. A branch that takes no part has zeros.
fn branch_weights(network: &Network, branch: usize, len: usize) -> (Vec<Vector>, Vector) {
    let weights = &network.weights;
    match network.branches[branch] {
        true => (weights[rows::PROJECTION[branch]..][..len].into(), weights[rows::BIAS + branch]),
        false => (vec![[0.0; WIDTH]; len], [0.0; WIDTH]),
    }
}

fn largest(values: &[f32]) -> f64 {
    values.iter().fold(0.0, |top, value| value.abs().max(top)).into()
}

/// The first `width` weights of a row, as multiples of `step`.
fn round_row(row: &Vector, step: f64, width: usize) -> Vec<u8> {
    row[..width].iter().map(|&weight| (f64::from(weight) / step).round() as i8 as u8).collect()
}

fn bias_table(bias: [f64; WIDTH], width: usize) -> Vec<u8> {
    bias[..width].iter().flat_map(|&bias| to_fixed(bias).to_le_bytes()).collect()
}

struct TermTables {
    filter: [u8; FILTER_BYTES],
    buckets: Vec<u8>,
    idf: Vec<u8>,
    gains: Vec<u8>,
    scale: u32,
    rows: Vec<u8>,
    bias: Vec<u8>,
}

impl TermTables {
    fn new(
        vocabulary: &Vocabulary,
        probe: fn(&[u8]) -> Probe,
        network: &Network,
        branch: usize,
    ) -> Self {
        let (projection, bias) = branch_weights(network, branch, vocabulary.terms.len());
        let units = f64::from(1 << 24);
        let scale =
            (largest(projection.as_flattened()) / 127.0 * 256.0 / 255.0 * units).ceil().max(1.0);
        let gain_step = scale / units / 256.0;
        let gain = |row: &Vector| (largest(row) / 127.0 / gain_step).ceil().max(1.0) as u8;
        let first_term =
            |at| vocabulary.terms.partition_point(|term| probe(term).bucket_number() < at) as u16;
        let idf = vocabulary.idf.iter().map(|idf| (idf * IDF_ONE).round() as u16);
        let rows = projection
            .iter()
            .map(|row| round_row(row, f64::from(gain(row)) * gain_step, network.width));
        let mut filter = [0; FILTER_BYTES];
        for (byte, bit) in vocabulary.terms.iter().map(|term| probe(term).filter_bit()) {
            filter[byte] |= 1 << bit;
        }
        Self {
            filter,
            buckets: (0..=BUCKETS).map(first_term).flat_map(u16::to_le_bytes).collect(),
            idf: idf.flat_map(u16::to_le_bytes).collect(),
            gains: projection.iter().map(gain).collect(),
            scale: scale as u32,
            rows: rows.flatten().collect(),
            bias: bias_table(bias.map(f64::from), network.width),
        }
    }

    fn borrow(&self) -> TermBranch<'_> {
        let Self { filter, buckets, idf, gains, scale, rows, bias } = self;
        TermBranch { filter, buckets, idf, gains, scale: *scale, rows, bias }
    }
}

/// Gains, rows and bias.
fn structure_tables(features: &Features, network: &Network) -> [Vec<u8>; 3] {
    let (projection, bias) = branch_weights(network, 2, features.scales.len());
    let mut gains = Vec::new();
    let mut rows = Vec::new();
    let mut bias = bias.map(f64::from);
    for (row, scale) in projection.iter().zip(&features.scales) {
        let units = 2f64.powi(32);
        let deviation = f64::from(scale.deviation);
        let gain = (largest(row) / 127.0 / deviation * units).ceil().max(1.0) as u32;
        let step = f64::from(gain) / units;
        let rounded = round_row(row, step * deviation, network.width);
        // The mean is folded in after rounding, so the rounding error is centred like the count.
        for (bias, &entry) in bias.iter_mut().zip(&rounded) {
            *bias -= f64::from(entry as i8) * step * f64::from(scale.mean);
        }
        gains.extend(gain.to_le_bytes());
        rows.extend(rounded);
    }
    [gains, rows, bias_table(bias, network.width)]
}

/// The weights, and the most fraction bits that they all fit in.
fn head_weights(network: &Network) -> (Vec<u8>, u8) {
    let mut all = Vec::new();
    for branch in 0..3 {
        let (row, factor) = network.output(branch);
        for column in 0..network.width {
            let gate = |gate: usize| network.weights[rows::GATE + 3 * gate + branch][column];
            all.push(([0, 1, 2].map(gate), factor * network.weights[row][column]));
        }
    }
    let top = all.iter().map(|(gates, output)| largest(gates).max(output.abs().into()));
    let top = top.fold(0.0, f64::max);
    let shift = (4..=16).rev().find(|shift| top * f64::from(1 << shift) <= f64::from(i16::MAX));
    let shift = shift.unwrap_or(4);
    let round = |weight: f32| (weight * (1 << shift) as f32).round() as i16;
    let stored = all
        .iter()
        .map(|&(gates, output)| HeadWeights { gates: gates.map(round), output: round(output) });
    (stored.flat_map(HeadWeights::bytes).collect(), shift)
}
