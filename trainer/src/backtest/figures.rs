//! How near the top of a ranking the functions that were fixed later stand.

use crate::random;
use rand::RngExt;
use rayon::prelude::*;
use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64;

/// How many functions count as the top.
pub const TOP: usize = 20;
const RESAMPLES: usize = 1000;
/// With fewer files than this, resampling them says little, and functions are resampled.
const MIN_FILES: usize = 30;

/// One function, and what became of it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Outcome {
    pub file: u32,
    pub lines: u32,
    pub fixed: bool,
}

/// The figures of one ranking. Those that need a fixed function are NaN without one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Figures<T = f64> {
    /// The mean precision at each fixed function.
    pub pr_auc: T,
    /// How many of the first [`TOP`] were fixed.
    pub hits_in_top_20: T,
    /// The share of the fixed functions that are among the first twentieth of all.
    pub recall_top_5_percent: T,
    /// Among the first fifth.
    pub recall_top_20_percent: T,
    /// Among those that are read before a fifth of all lines are.
    pub recall_at_20_percent_of_lines: T,
}

/// A figure with its 95% interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Estimate {
    /// On the tree itself.
    pub value: f64,
    /// The 2.5th percentile of the resamples.
    pub low: f64,
    /// The 97.5th.
    pub high: f64,
}

impl Estimate {
    pub(super) fn new(value: f64, resamples: impl Iterator<Item = f64>) -> Self {
        let mut values: Vec<_> = resamples.filter(|value| !value.is_nan()).collect();
        values.sort_unstable_by(f64::total_cmp);
        let percentile = |share: f64| {
            let at = (share * (values.len() as f64 - 1.0)).round() as usize;
            values.get(at).copied().unwrap_or(f64::NAN)
        };
        Self { value, low: percentile(0.025), high: percentile(0.975) }
    }
}

/// Functions from the first to be read to the last, each with its number.
pub(super) struct Order(pub Vec<(u32, Outcome)>);

impl Order {
    /// Ties fall at random, and alike in every ranking: the order of paths would flatter some.
    pub(super) fn new(outcomes: &[Outcome], scores: &[f32]) -> Self {
        let mut order: Vec<_> = (0u32..).zip(outcomes.iter().copied()).collect();
        order.sort_by_cached_key(|(at, _)| xxh3_64(&at.to_le_bytes()));
        order.sort_by(|(a, _), (b, _)| scores[*b as usize].total_cmp(&scores[*a as usize]));
        Self(order)
    }

    /// The figures when each function stands in the ranking `copies` times.
    pub(super) fn figures(&self, copies: impl Fn(u32, &Outcome) -> u32) -> Figures {
        let mut all = Reading::default();
        let mut found = Vec::new();
        for (at, outcome) in &self.0 {
            let copies = copies(*at, outcome);
            if outcome.fixed {
                found.extend((1..=copies).map(|copies| all.after(copies, outcome)));
            }
            all = all.after(copies, outcome);
        }
        let count = |is_within: &dyn Fn(&Reading) -> bool| found.partition_point(is_within) as f64;
        let fixed = found.len() as f64;
        let precisions = (1..).zip(&found).map(|(hits, at)| f64::from(hits) / at.functions as f64);
        Figures {
            pr_auc: precisions.sum::<f64>() / fixed,
            hits_in_top_20: count(&|at| at.functions <= TOP as u64),
            recall_top_5_percent: count(&|at| at.functions * 20 <= all.functions) / fixed,
            recall_top_20_percent: count(&|at| at.functions * 5 <= all.functions) / fixed,
            recall_at_20_percent_of_lines: count(&|at| at.lines * 5 <= all.lines) / fixed,
        }
    }

    /// The percentage of the fixed functions that is found at every second percent of the cost.
    pub(super) fn curve(&self, cost: impl Fn(&Outcome) -> u32) -> Vec<(f64, f64)> {
        let mut spent = 0;
        let mut found = Vec::new();
        for (_, outcome) in &self.0 {
            spent += u64::from(cost(outcome));
            found.extend(outcome.fixed.then_some(spent));
        }
        let point = |percent: u64| {
            let within = found.partition_point(|&at| at * 100 <= spent * percent);
            (percent as f64, 100.0 * within as f64 / found.len().max(1) as f64)
        };
        (0..=100).step_by(2).map(point).collect()
    }
}

/// How much has been read.
#[derive(Clone, Copy, Default)]
struct Reading {
    functions: u64,
    lines: u64,
}

impl Reading {
    fn after(self, copies: u32, outcome: &Outcome) -> Self {
        Self {
            functions: self.functions + u64::from(copies),
            lines: self.lines + u64::from(copies) * u64::from(outcome.lines),
        }
    }
}

/// Each order's figures on the same resamples. Whole files are drawn, because fixes cluster in them.
pub(super) fn resample(outcomes: &[Outcome], orders: &[Order]) -> Vec<Vec<Figures>> {
    let files = outcomes.chunk_by(|a, b| a.file == b.file);
    let mut units: Vec<u32> =
        (0..).zip(files).flat_map(|(unit, file)| vec![unit; file.len()]).collect();
    if units.last().is_none_or(|&last| (last as usize) < MIN_FILES) {
        units = (0..outcomes.len() as u32).collect();
    }
    let count = units.last().map_or(0, |last| last + 1);
    let resamples = (0..RESAMPLES).into_par_iter().map(|number| {
        let mut rng = random::seeded(0, &format!("backtest {number}"));
        let mut drawn = vec![0; count as usize];
        (0..count).for_each(|_| drawn[rng.random_range(0..count) as usize] += 1);
        orders
            .iter()
            .map(|order| order.figures(|at, _| drawn[units[at as usize] as usize]))
            .collect()
    });
    resamples.collect()
}

impl Figures {
    pub(super) fn with_intervals(&self, resamples: &[Self]) -> Figures<Estimate> {
        let estimate =
            |pick: fn(&Self) -> f64| Estimate::new(pick(self), resamples.iter().map(pick));
        Figures {
            pr_auc: estimate(|it| it.pr_auc),
            hits_in_top_20: estimate(|it| it.hits_in_top_20),
            recall_top_5_percent: estimate(|it| it.recall_top_5_percent),
            recall_top_20_percent: estimate(|it| it.recall_top_20_percent),
            recall_at_20_percent_of_lines: estimate(|it| it.recall_at_20_percent_of_lines),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_agree_with_a_count_on_paper() {
        let outcome = |at| Outcome {
            file: at,
            lines: if at == 0 { 50 } else { 1 },
            fixed: [1, 3, 29].contains(&at),
        };
        let outcomes: Vec<_> = (0..40).map(outcome).collect();
        let order = Order::new(&outcomes, &(0..40).map(|at| -at as f32).collect::<Vec<_>>());
        let expected = Figures {
            pr_auc: (1.0 / 2.0 + 2.0 / 4.0 + 3.0 / 30.0) / 3.0,
            hits_in_top_20: 2.0,
            recall_top_5_percent: 1.0 / 3.0,
            recall_top_20_percent: 2.0 / 3.0,
            recall_at_20_percent_of_lines: 0.0,
        };
        assert_eq!(order.figures(|_, _| 1), expected);
        assert_eq!(order.curve(|_| 1)[5], (10.0, 200.0 / 3.0));

        let doubled = order.0.iter().flat_map(|&entry| [entry; 2]).collect();
        assert_eq!(order.figures(|_, _| 2), Order(doubled).figures(|_, _| 1));
    }
}
