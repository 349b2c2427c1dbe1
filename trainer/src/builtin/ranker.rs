//! The teacher that ranks the functions inside one tree.
//!
//! It is a ridge logistic regression on words and counts, in which each tree has an intercept of
//! its own: telling projects apart earns it nothing. On these labels networks do worse, because
//! they learn the projects by heart.

use crate::fit::features::streams::StreamReader;
use crate::fit::features::{fit_scales, standardise};
use crate::fit::logistic::sigmoid;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::cmp::Reverse;
use vulngate_core::Count;
use vulngate_core::text::TextMode;
use vulngate_host::float::{Sparse, frequency, normalise, structure};

const TERMS: usize = 8000;
/// A term must occur in one project in so many.
const RAREST: usize = 10;
/// The ridge penalties, for each unit of weight of the fixed functions.
const TERM_PENALTY: f64 = 1e-3;
const COUNT_PENALTY: f64 = 5e-2;
const PASSES: usize = 25;

/// One labelled function. Those of a project, and of a tree, come together.
pub(super) struct Case<'a> {
    pub code: &'a [u8],
    pub fixed: bool,
    pub weight: f32,
    pub project: usize,
    pub tree: usize,
}

/// The cases that have one input, with its value in each, and its coefficient.
#[derive(Clone, Default)]
struct Column {
    entries: Vec<(u32, f32)>,
    penalty: f64,
    coefficient: f32,
}

/// Each case's fitted logit, less its tree's intercept.
pub(super) fn logits(cases: &[Case<'_>], counts: &[Count]) -> Vec<f32> {
    let fixed: f64 =
        cases.iter().filter(|case| case.fixed).map(|case| f64::from(case.weight)).sum();
    let mut intercepts = vec![Column::default(); cases.last().map_or(0, |case| case.tree + 1)];
    for (row, case) in (0..).zip(cases) {
        intercepts[case.tree].entries.push((row, 1.0));
    }
    let (terms, structure) = inputs(cases, counts);
    let mut inputs = transpose(&structure, counts.len(), COUNT_PENALTY * fixed);
    inputs.extend(transpose(&terms, TERMS, TERM_PENALTY * fixed));
    let mut logits = vec![0.0; cases.len()];
    // The intercepts go first and alone, or the inputs would stand in for them.
    for pass in 0..2 * PASSES {
        intercepts.iter_mut().for_each(|column| column.improve(cases, &mut logits));
        if pass >= PASSES {
            inputs.iter_mut().for_each(|column| column.improve(cases, &mut logits));
        }
    }
    cases
        .iter()
        .zip(logits)
        .map(|(case, logit)| logit - intercepts[case.tree].coefficient)
        .collect()
}

impl Column {
    /// One step of coordinate descent: Newton's, but short enough not to overshoot.
    fn improve(&mut self, cases: &[Case<'_>], logits: &mut [f32]) {
        let mut slope = self.penalty * f64::from(self.coefficient);
        let mut curvature = self.penalty + 1e-9;
        for &(row, value) in &self.entries {
            let Case { fixed, weight, .. } = cases[row as usize];
            let belief = sigmoid(logits[row as usize]);
            slope += f64::from(weight * (belief - f32::from(fixed)) * value);
            curvature += f64::from(weight * belief * (1.0 - belief) * value * value);
        }
        let step = ((slope / curvature) as f32).clamp(-0.5, 0.5);
        self.coefficient -= step;
        self.entries.iter().for_each(|&(row, value)| logits[row as usize] -= step * value);
    }
}

fn transpose(rows: &[Sparse], width: usize, penalty: f64) -> Vec<Column> {
    let mut columns = vec![Column { penalty, ..Column::default() }; width];
    for (row, entries) in (0..).zip(rows) {
        for &(at, value) in entries {
            columns[usize::from(at)].entries.push((row, value));
        }
    }
    columns
}

/// Each case's TF-IDF vector, and its standardised counts.
fn inputs(cases: &[Case<'_>], counts: &[Count]) -> (Vec<Sparse>, Vec<Sparse>) {
    let vocabulary = widespread_terms(cases);
    let reader = || StreamReader::new(TextMode::Tokens);
    let rows = cases.par_iter().map_init(reader, |reader, case| {
        reader.read(case.code, |streams, tally| {
            let mut found: Vec<(u16, f32)> = Vec::new();
            streams.for_each_word_term(|term| found.extend(vocabulary.get(term)));
            found.sort_unstable_by_key(|&(term, _)| term);
            let weigh = |run: &[(u16, f32)]| {
                let (term, idf) = run[0];
                (term, idf * frequency(run.len().try_into().unwrap_or(u16::MAX), true))
            };
            let mut terms: Sparse = found.chunk_by(|a, b| a.0 == b.0).map(weigh).collect();
            normalise(&mut terms);
            (terms, structure(tally, counts, true))
        })
    });
    let (terms, mut structure): (Vec<_>, Vec<_>) = rows.unzip();
    let scales = fit_scales(structure.iter(), counts.len());
    structure.iter_mut().for_each(|row| standardise(row, &scales));
    (terms, structure)
}

/// How many cases or projects have a term, counted as they go by in order.
#[derive(Default)]
struct Holders {
    count: usize,
    last: Option<usize>,
}

impl Holders {
    fn add(&mut self, holder: usize) {
        self.count += usize::from(self.last.replace(holder) != Some(holder));
    }
}

/// The number and IDF of the commonest word terms that many projects use.
fn widespread_terms(cases: &[Case<'_>]) -> FxHashMap<Box<[u8]>, (u16, f32)> {
    let mut seen = FxHashMap::<Box<[u8]>, [Holders; 2]>::default();
    let mut reader = StreamReader::new(TextMode::Tokens);
    for (row, case) in cases.iter().enumerate() {
        reader.read(case.code, |streams, _| {
            streams.for_each_word_term(|term| {
                let [rows, projects] = match seen.get_mut(term) {
                    Some(holders) => holders,
                    None => seen.entry(term.into()).or_default(),
                };
                rows.add(row);
                projects.add(case.project);
            });
        });
    }
    let fewest = cases.last().map_or(0, |case| case.project + 1) / RAREST;
    let widespread = seen.into_iter().filter(|(_, [_, projects])| projects.count >= fewest);
    let mut ranked: Vec<_> =
        widespread.map(|(term, [rows, _])| (Reverse(rows.count), term)).collect();
    ranked.sort_unstable();
    let idf = |rows: usize| 1.0 + libm::logf(cases.len() as f32 / rows as f32);
    let numbered = (0..TERMS as u16).zip(ranked);
    numbered.map(|(number, (Reverse(rows), term))| (term, (number, idf(rows)))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_learns_what_ranks_inside_a_tree_and_not_what_tells_trees_apart() {
        // `parse` triples the odds in both trees. `busy` marks the tree whose odds are five times higher.
        let groups = [
            ("calm draw", 1, 30),
            ("calm parse", 3, 30),
            ("busy draw", 5, 30),
            ("busy parse", 15, 30),
        ];
        let cases = groups.iter().enumerate().flat_map(|(group, &(code, fixed, unfixed))| {
            [(true, fixed), (false, unfixed)].map(|(fixed, weight)| Case {
                code: code.as_bytes(),
                fixed,
                weight: weight as f32,
                project: group / 2,
                tree: group / 2,
            })
        });
        let logits = logits(&cases.collect::<Vec<_>>(), &[]);
        let [calm_draw, calm_parse, busy_draw, busy_parse] = [0, 2, 4, 6].map(|row| logits[row]);
        for gap in [calm_parse - calm_draw, busy_parse - busy_draw] {
            assert!((gap - 3f32.ln()).abs() < 0.1, "{logits:?}");
        }
        assert!((busy_draw - calm_draw).abs() < 0.5 * 5f32.ln(), "{logits:?}");
    }
}
