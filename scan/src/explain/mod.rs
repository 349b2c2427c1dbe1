//! Integrated Gradients over a model's inputs, mapped back to terms, counts and source lines.
//!
//! The path runs from the empty function, whose inputs are all zero. An input's attribution is
//! shared among the lines in proportion to how much of its count each line added.

mod features;

use bstr::BStr;
use std::fmt;
use vulngate_core::text::Reader;
use vulngate_core::{Count, Counter, IndexedModel, Tally, TermCounts, WIDTH};
use vulngate_host::float::{Input, Network, Vector, add_scaled, dot, rows, to_real};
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

impl fmt::Display for Feature<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Word(text) => write!(out, "word `{}`", BStr::new(text)),
            Self::Characters(text) => write!(out, "characters `{}`", BStr::new(text)),
            Self::Count(count) => write!(out, "count of {}", count.describe()),
        }
    }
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
        Self {
            model,
            network: Network::stored(model.model()),
            counts: model.model().counts().collect(),
        }
    }

    /// Explains one function.
    pub fn explain(&self, code: &[u8]) -> Explanation<'m> {
        let contents = self.model.model().contents();
        let mut reader =
            Box::new(Reader::new(self.model.model().text_mode(), self.model.counter()));
        let (terms, tally) = self.count(code);
        let input = Input::of(self.model.model(), &terms, &tally);
        let (slopes, slope) = (self.path_slopes(&input), to_real(contents.head.scalars().slope));
        // Each input that is present: its branch and place, its count and its attribution.
        let mut present = Vec::new();
        for (branch, entries) in input.0.iter().enumerate() {
            let projection = &self.network.weights[rows::PROJECTION[branch]..];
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
                add_scaled(mean, width, &self.network.branch_slope(&pass, &heads, branch));
            }
        }
        mean
    }
}
