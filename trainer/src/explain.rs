//! Integrated Gradients over a model's inputs, mapped back to terms, counts and source lines.
//!
//! The path runs from the empty function, whose inputs are all zero. An input's attribution is
//! shared among the lines in proportion to how much of its count each line added.

use crate::calibrate::to_real;
use crate::features::{Input, Sparse, frequency, structure};
use crate::network::{Network, Vector, add_scaled, dot, rows, vectors, vectors_mut};
use ndarray::Array2;
use vulngate_core::model::{i32s, u16s};
use vulngate_core::text::Reader;
use vulngate_core::{Count, Counter, IndexedModel, Model, Tally, TermCounts, WIDTH};
use vulngate_host::source::source_lines;

/// Pieces of the path. They crowd towards its start, where the gates and ReLUs turn fastest.
const STEPS: usize = 64;

/// One of a model's inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Feature<'m> {
    /// A word or a pair of words.
    Word(&'m [u8]),
    /// A character n-gram.
    Characters(&'m [u8]),
    /// A structural count.
    Count(Count),
}

/// Why a function scored as it did. All values are parts of the calibrated logit.
#[derive(Clone, Debug)]
pub struct Explanation<'m> {
    /// The logit of the empty function.
    pub baseline: f64,
    /// What each line adds to that.
    pub lines: Vec<f64>,
    /// What each input adds to that, largest magnitude first.
    pub features: Vec<(Feature<'m>, f64)>,
}

impl Explanation<'_> {
    /// The lines, counted from 0, that raise the score most first.
    pub fn ranked_lines(&self) -> Vec<usize> {
        let mut order: Vec<_> = (0..self.lines.len()).collect();
        order.sort_by(|&a, &b| self.lines[b].total_cmp(&self.lines[a]));
        order
    }
}

/// Explains one model's scores.
pub struct Explainer<'m> {
    model: &'m IndexedModel<'m>,
    network: Network,
    counts: Vec<Count>,
}

impl<'m> Explainer<'m> {
    /// Turns the model's integers back into the real weights that they stand for.
    pub fn new(model: &'m IndexedModel<'m>) -> Self {
        Self { model, network: dequantise(model.model()), counts: model.model().counts().collect() }
    }

    /// Explains one function.
    pub fn explain(&self, code: &[u8]) -> Explanation<'m> {
        let contents = self.model.model().contents();
        let mut reader =
            Box::new(Reader::new(self.model.model().text_mode(), self.model.counter()));
        reader.push(code);
        let (terms, tally) = reader.finish(|counter, tally| (*counter.counts(), tally.clone()));
        let input = self.input(&terms, &tally);
        let (slopes, slope) = (self.path_slopes(&input), to_real(contents.head.scalars().slope));
        // Each input that is present: its branch and place, its count and its attribution.
        let mut present = Vec::new();
        for (branch, entries) in input.0.iter().enumerate() {
            let projection = &vectors(&self.network.weights)[rows::PROJECTION[branch]..];
            for &(at, value) in entries.iter().filter(|(_, value)| *value != 0.0) {
                let (at, row) = (usize::from(at), projection[usize::from(at)]);
                present.push((
                    branch,
                    at,
                    slope * f64::from(value * dot(&[row], &[slopes[branch]])),
                ));
            }
        }
        let share = |seen: &TermCounts, seen_tally: &Tally| -> f64 {
            let part = |&(branch, at, attribution): &(usize, usize, f64)| match branch {
                2 => {
                    attribution * f64::from(seen_tally.get(self.counts[at]))
                        / f64::from(tally.get(self.counts[at]))
                }
                _ => attribution * f64::from(seen[branch][at]) / f64::from(terms[branch][at]),
            };
            present.iter().map(part).sum()
        };
        let (mut lines, mut so_far) = (Vec::new(), 0.0);
        for line in source_lines(code) {
            reader.push(line);
            let total = reader.peek(|counter, tally| share(counter.counts(), tally));
            lines.push(total - std::mem::replace(&mut so_far, total));
        }
        if let Some(last) = lines.last_mut() {
            *last += share(&terms, &tally) - so_far;
        }
        let feature = |(branch, at, attribution)| match branch {
            0 => (Feature::Word(contents.word_term(at)), attribution),
            1 => (Feature::Characters(contents.character_term(at)), attribution),
            _ => (Feature::Count(self.counts[at]), attribution),
        };
        let mut features: Vec<(_, f64)> = present.into_iter().map(feature).collect();
        features.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
        let empty = f64::from(self.network.logit(&Input::default()));
        Explanation {
            baseline: slope * empty + to_real(contents.head.scalars().offset),
            lines,
            features,
        }
    }

    fn input(&self, terms: &TermCounts, tally: &Tally) -> Input {
        let contents = self.model.model().contents();
        let weigh = |counts: &[u16], idf| {
            let present = (0..).zip(counts).zip(u16s(idf)).filter(|((_, count), _)| **count != 0);
            let value =
                |((at, &count), idf)| (at, frequency(count, contents.logarithmic) * f32::from(idf));
            let mut entries: Sparse = present.map(value).collect();
            crate::features::normalise(&mut entries);
            entries
        };
        let counts = structure(tally, &self.counts, contents.logarithmic);
        Input([
            weigh(&terms[0], contents.words.idf),
            weigh(&terms[1], contents.characters.idf),
            counts,
        ])
    }

    /// The logit's mean slope in each branch's projection, along the path.
    fn path_slopes(&self, input: &Input) -> [Vector; 3] {
        let (start, end) =
            (self.network.project_all(&Input::default()), self.network.project_all(input));
        let (starts, ends) = (start.as_flattened(), end.as_flattened());
        // Cutting the path wherever a ReLU turns leaves only smooth pieces.
        let turns = starts.iter().zip(ends).map(|(start, end)| start / (start - end));
        let grid = (0..=STEPS).map(|step| (step as f32 / STEPS as f32).powi(3));
        let mut cuts: Vec<_> = turns.filter(|at| (0.0..1.0).contains(at)).chain(grid).collect();
        cuts.sort_by(f32::total_cmp);
        let mut mean = [[0.0; WIDTH]; 3];
        for piece in cuts.windows(2) {
            let (width, at) = (piece[1] - piece[0], piece[0].midpoint(piece[1]));
            let between = |branch: usize| {
                std::array::from_fn(|k| start[branch][k] + at * (end[branch][k] - start[branch][k]))
            };
            let pass = self.network.forward(std::array::from_fn(between));
            let heads = pass.mix.slopes(1.0);
            for (branch, mean) in mean.iter_mut().enumerate() {
                add_scaled(mean, width, &self.network.branch_slope(&pass.hidden, &heads, branch));
            }
        }
        mean
    }
}

/// The network that a model's integers stand for. Its structural inputs are not standardised.
fn dequantise(model: &Model<'_>) -> Network {
    let contents = model.contents();
    let mut matrix = Array2::zeros((rows::ALL, WIDTH));
    let weights = vectors_mut(&mut matrix);
    let term_steps = |branch: &vulngate_core::model::format::TermBranch<'_>| -> Vec<f32> {
        branch.gains.iter().map(|&gain| f32::from(gain) * branch.scale as f32).collect()
    };
    let (words, characters, counts) = (&contents.words, &contents.characters, &contents.structure);
    let branches = [
        (term_steps(words), words.rows, words.bias),
        (term_steps(characters), characters.rows, characters.bias),
        (i32s(counts.gains).map(|gain| gain as u32 as f32).collect(), counts.rows, counts.bias),
    ];
    for (branch, (steps, entries, bias)) in branches.into_iter().enumerate() {
        let projection = weights[rows::PROJECTION[branch]..].iter_mut();
        for ((row, step), entries) in projection.zip(steps).zip(entries.as_chunks::<WIDTH>().0) {
            *row = entries.map(|entry| f32::from(entry as i8) * step / 2f32.powi(32));
        }
        weights[rows::BIAS + branch]
            .iter_mut()
            .zip(i32s(bias))
            .for_each(|(to, bias)| *to = to_real(bias) as f32);
    }
    for (at, weight) in u16s(contents.head.weights).enumerate() {
        let (branch, column, role) = (at / 4 / WIDTH, at / 4 % WIDTH, at % 4);
        let weight = f32::from(weight as i16) / (1 << contents.head.shift) as f32;
        match role {
            3 => weights[rows::OUTPUT + branch][column] = weight / 3.0,
            gate => weights[rows::GATE + 3 * gate + branch][column] = weight,
        }
    }
    weights[rows::SCALARS][..4]
        .copy_from_slice(&contents.head.scalars().bias.map(|bias| to_real(bias) as f32));
    Network {
        weights: matrix,
        rectified: contents.rectified,
        gated: true,
        own_outputs: true,
        branches: [true; 3],
    }
}
