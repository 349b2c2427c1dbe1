//! The middle and the tail of some measurements.

use std::fmt;

#[derive(serde::Serialize)]
pub struct Spread {
    median: f64,
    p99: f64,
}

impl Spread {
    pub fn of(values: impl Iterator<Item = f64>) -> Self {
        let mut values: Vec<_> = values.collect();
        values.sort_by(f64::total_cmp);
        let at =
            |percent: usize| values.get(values.len() * percent / 100).copied().unwrap_or(f64::NAN);
        Self { median: at(50), p99: at(99) }
    }
}

impl fmt::Display for Spread {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = f.precision().unwrap_or(0);
        write!(f, "median {:.digits$}, 99th percentile {:.digits$}", self.median, self.p99)
    }
}
