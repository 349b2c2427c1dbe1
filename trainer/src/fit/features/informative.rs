//! Chooses terms for what they add to the structural counts, and to each other.
//!
//! A logistic regression on the counts leaves residuals. Candidates are then taken greedily by how
//! much of the residual they explain, and each one taken explains a part of it away, so that the
//! many near copies of one useful n-gram do not fill the vocabulary.

use super::streams::{Gram, StreamReader};
use super::{Terms, fit_scales, frequent, standardise};
use crate::data::Example;
use crate::fit::Recipe;
use crate::fit::logistic::{Logistic, sigmoid};
use crate::random;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use vulngate_core::TERMS;
use vulngate_host::Progress;
use vulngate_host::float::{Sparse, frequency, normalise, structure};

/// Of each class. More rows change the choice little, and cost memory.
const SAMPLE: usize = 55_000;

/// The most frequent terms of each kind, from which the vocabulary is chosen.
const CANDIDATES: usize = 8000;
/// How much of its Newton step a chosen term takes.
const SHRINKAGE: f32 = 0.7;

/// The rows that hold one candidate, and its weight in each.
type Column = Vec<(u32, f32)>;

/// Word and character terms, best first.
pub(super) fn most_informative(
    examples: &[Example<'_>],
    recipe: &Recipe,
    progress: &Progress,
) -> [Terms; 2] {
    let mut rng = random::seeded(recipe.seed, "terms");
    let sample = [true, false].into_iter().flat_map(|class| {
        let rows = (0..examples.len()).filter(|&row| examples[row].vulnerable == class);
        random::sample(rows.collect(), SAMPLE, &mut rng)
    });
    let sample: Vec<_> = sample.map(|row| examples[row]).collect();
    let targets: Vec<_> = sample.iter().map(|example| example.vulnerable.into()).collect();
    explaining(&sample, &targets, recipe, progress)
}

/// The same for a sample, with the probability that each row is vulnerable.
pub(super) fn explaining(
    sample: &[Example<'_>],
    targets: &[f32],
    recipe: &Recipe,
    progress: &Progress,
) -> [Terms; 2] {
    let candidates = frequent::most_frequent(sample, recipe.text_mode, CANDIDATES, progress);
    progress.stage("choosing terms", 2 * TERMS);
    let (columns, mut counts) = tabulate(sample, &candidates, recipe, progress);
    if progress.is_stopped() {
        return candidates;
    }
    let scales = fit_scales(counts.iter(), recipe.counts.len());
    counts.iter_mut().for_each(|row| standardise(row, &scales));
    let base = Logistic::fit(&counts, targets, recipe.seed);
    let logits: Vec<_> = counts.iter().map(|row| base.logit(row)).collect();
    let order = |branch: usize| {
        let order = pursue(&columns[branch], logits.clone(), targets, progress);
        order.into_iter().map(|at| candidates[branch][at].clone()).collect()
    };
    rayon::join(|| order(0), || order(1)).into()
}

/// Each candidate's column, and each row's structural counts.
fn tabulate(
    sample: &[Example<'_>],
    [words, characters]: &[Terms; 2],
    recipe: &Recipe,
    progress: &Progress,
) -> ([Vec<Column>; 2], Vec<Sparse>) {
    let word_ids: FxHashMap<_, u16> = words.iter().map(Vec::as_slice).zip(0..).collect();
    let gram_ids: FxHashMap<_, u16> = characters.iter().map(|t| Gram::new(t)).zip(0..).collect();
    let mut columns = [words, characters].map(|terms| vec![Column::new(); terms.len()]);
    let mut counts = Vec::new();
    for batch in sample.chunks(4096).take_while(|_| !progress.is_stopped()) {
        let reader = || StreamReader::new(recipe.text_mode);
        let rows = batch.par_iter().map_init(reader, |reader, example| {
            reader.read(example.code, |streams, tally| {
                let mut found = Vec::new();
                streams.for_each_word_term(|term| found.extend(word_ids.get(term)));
                let grams = streams.longest_grams().flat_map(Gram::suffixes);
                let grams = grams.filter_map(|gram| gram_ids.get(&gram).copied()).collect();
                let terms = [found, grams].map(|found| weigh(found, recipe.logarithmic));
                (terms, structure(tally, &recipe.counts, recipe.logarithmic))
            })
        });
        for (terms, structure) in rows.collect::<Vec<_>>() {
            for (columns, entries) in columns.iter_mut().zip(terms) {
                for (term, value) in entries {
                    columns[usize::from(term)].push((counts.len() as u32, value));
                }
            }
            counts.push(structure);
        }
    }
    (columns, counts)
}

fn weigh(mut found: Vec<u16>, logarithmic: bool) -> Sparse {
    found.sort_unstable();
    let count = |run: &[u16]| run.len().try_into().unwrap_or(u16::MAX);
    let mut entries: Sparse =
        found.chunk_by(u16::eq).map(|run| (run[0], frequency(count(run), logarithmic))).collect();
    normalise(&mut entries);
    entries
}

/// The candidates in the order that matching pursuit takes them.
fn pursue(
    columns: &[Column],
    mut logits: Vec<f32>,
    targets: &[f32],
    progress: &Progress,
) -> Vec<usize> {
    let mut left: Vec<_> = (0..columns.len()).collect();
    let mut taken = Vec::new();
    while taken.len() < TERMS && !left.is_empty() && !progress.is_stopped() {
        let mut fit = Residuals::new(&logits, targets);
        left.sort_by_cached_key(|&at| std::cmp::Reverse(fit.step(&columns[at]).gain.to_bits()));
        // Between full passes, only the leaders are looked at again.
        for _ in 0..left.len().min(20) {
            let leaders = left.iter().take(100).map(|&at| fit.step(&columns[at])).enumerate();
            let best = leaders.reduce(|a, b| if b.1.gain > a.1.gain { b } else { a });
            let Some((place, step)) = best else { break };
            let at = left.remove(place);
            logits.iter_mut().for_each(|logit| *logit -= SHRINKAGE * step.weight * step.mean);
            for &(row, value) in &columns[at] {
                logits[row as usize] += (SHRINKAGE * step.weight * value).clamp(-2.0, 2.0);
            }
            fit = Residuals::new(&logits, targets);
            taken.push(at);
            progress.advance(1);
        }
    }
    taken.extend(left);
    taken
}

/// The first and second derivatives of the log likelihood, per row and in total.
struct Residuals {
    rows: Vec<(f32, f32)>,
    total: (f32, f32),
}

/// One Newton step on a centred column.
struct Step {
    gain: f32,
    weight: f32,
    mean: f32,
}

impl Residuals {
    fn new(logits: &[f32], targets: &[f32]) -> Self {
        let derivatives = |(&logit, &target): (&f32, &f32)| {
            let p = sigmoid(logit);
            (target - p, p * (1.0 - p))
        };
        let rows: Vec<_> = logits.iter().zip(targets).map(derivatives).collect();
        let total = rows.iter().fold((0.0, 1e-6), |sum, row| (sum.0 + row.0, sum.1 + row.1));
        Self { rows, total }
    }

    fn step(&self, column: &Column) -> Step {
        let (mut slope, mut mass, mut curvature) = (0.0, 0.0, 0.0);
        for &(row, value) in column {
            let (residual, weight) = self.rows[row as usize];
            slope += residual * value;
            mass += weight * value;
            curvature += weight * value * value;
        }
        let mean = mass / self.total.1;
        let slope = slope - mean * self.total.0;
        let curvature = (curvature - mean * mass).max(0.0) + 1e-6;
        Step { gain: slope * slope / curvature, weight: slope / curvature, mean }
    }
}
