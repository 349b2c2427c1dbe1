//! Percentile intervals from resampling groups of rows.

use super::metrics::{Metrics, Prediction, Ranking};
use crate::random;
use rand::RngExt;
use rayon::prelude::*;
use serde::Serialize;

/// With fewer groups than this, resampling them says little, and rows are resampled.
const MIN_GROUPS: usize = 30;

/// A 95% interval for each figure.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Interval {
    /// The 2.5th percentiles.
    pub low: Metrics,
    /// The 97.5th percentiles.
    pub high: Metrics,
}

impl Interval {
    /// From one model's figures on each resample.
    pub fn of(resamples: &[Metrics]) -> Self {
        let percentile = |share: f64| {
            Metrics::combine(resamples, |mut values| {
                values.retain(|value| !value.is_nan());
                values.sort_unstable_by(f64::total_cmp);
                let at = (share * (values.len() as f64 - 1.0)).round() as usize;
                values.get(at).copied().unwrap_or(f64::NAN)
            })
        };
        Self { low: percentile(0.025), high: percentile(0.975) }
    }

    /// Widened to hold the estimate, which skewed resamples of a few rows can miss.
    pub(crate) fn including(self, estimate: &Metrics) -> Self {
        Self {
            low: Metrics::combine(&[self.low, *estimate], |ends| ends[0].min(ends[1])),
            high: Metrics::combine(&[self.high, *estimate], |ends| ends[0].max(ends[1])),
        }
    }

    /// For the difference of two models on the same resamples.
    pub(crate) fn of_difference(first: &[Metrics], second: &[Metrics]) -> Self {
        let differences = first.iter().zip(second).map(|(first, second)| first.minus(second));
        Self::of(&differences.collect::<Vec<_>>())
    }
}

/// The same resamples for every model, so that differences are paired.
pub(crate) struct Bootstrap {
    unit_of_row: Vec<usize>,
    units: usize,
    resamples: usize,
    seed: u64,
}

impl Bootstrap {
    /// Resamples `groups`, numbered as by [`group_by`](crate::data::folds::group_by), if there are enough.
    pub fn new(groups: &[usize], resamples: usize, seed: u64) -> Self {
        let mut distinct = groups.to_vec();
        distinct.sort_unstable();
        distinct.dedup();
        let unit_of_row: Vec<_> = match distinct.len() {
            MIN_GROUPS.. => {
                groups.iter().map(|group| distinct.partition_point(|g| g < group)).collect()
            }
            _ => (0..groups.len()).collect(),
        };
        let units = unit_of_row.iter().max().map_or(0, |last| last + 1);
        Self { unit_of_row, units, resamples, seed }
    }

    /// How many groups or rows are resampled.
    pub fn units(&self) -> usize {
        self.units
    }

    /// On each resample, the mean figures of several runs. A run is predictions and their rows; a
    /// row weighs the same in all runs, so that its seeds stay together.
    pub(crate) fn resample(&self, runs: &[(&[usize], &[Prediction])]) -> Vec<Metrics> {
        let rankings: Vec<_> =
            runs.iter().map(|(_, predictions)| Ranking::new(predictions)).collect();
        let resamples = (0..self.resamples).into_par_iter().map(|number| {
            let mut rng = random::seeded(self.seed, &format!("resample {number}"));
            let mut drawn = vec![0u16; self.units];
            (0..self.units)
                .for_each(|_| drawn[rng.random_range(0..self.units as u32) as usize] += 1);
            let each = rankings.iter().zip(runs).map(|(ranking, (rows, _))| {
                ranking.metrics(|at| drawn[self.unit_of_row[rows[at]]].into())
            });
            Metrics::mean(&each.collect::<Vec<_>>())
        });
        let mut resamples: Vec<_> = resamples.collect();
        // ECE sums the sizes of gaps, so the noise of resampling can only raise it. Take that out.
        let estimates: Vec<_> = rankings.iter().map(|ranking| ranking.metrics(|_| 1.0)).collect();
        let bias = Metrics::mean(&resamples).ece - Metrics::mean(&estimates).ece;
        for resample in &mut resamples {
            resample.ece = (resample.ece - bias).clamp(0.0, 1.0);
        }
        resamples
    }
}
