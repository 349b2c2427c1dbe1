//! How often an explanation points at the lines that a fix removed.

use crate::data::{Field, Row};
use rayon::prelude::*;
use vulngate_core::IndexedModel;
use vulngate_host::source::source_lines;
use vulngate_scan::explain::Explainer;

const TOP: usize = 10;

/// The share of functions with a flaw line among their top ten.
#[derive(Clone, Copy, Debug, serde::Serialize)]
pub struct LineAccuracy {
    /// Those with flaw lines and more than ten lines. Any shorter one would be a certain hit.
    pub functions: usize,
    /// When lines are ranked by their attribution.
    pub explained: f64,
    /// When they are ranked by their length, without indentation.
    pub longest: f64,
}

impl LineAccuracy {
    /// `None` if no row has flaw lines.
    pub fn of(model: &IndexedModel<'_>, rows: &[&Row]) -> Option<Self> {
        let explainer = Explainer::new(model);
        let hits = rows.par_iter().filter_map(|row| {
            let numbers = row.get(Field::FlawLines)?.split(|c: char| !c.is_ascii_digit());
            let flawed: Vec<usize> = numbers.filter_map(|number| number.parse().ok()).collect();
            let lines: Vec<_> = source_lines(&row.code).collect();
            let mut longest: Vec<_> = (0..lines.len()).collect();
            longest.sort_by_key(|&line| std::cmp::Reverse(lines[line].trim_ascii().len()));
            let hit =
                |order: Vec<usize>| order[..TOP].iter().any(|line| flawed.contains(&(line + 1)));
            (lines.len() > TOP)
                .then(|| [explainer.explain(&row.code).ranked_lines(), longest].map(hit))
        });
        let hits: Vec<_> = hits.collect();
        let share =
            |by: usize| hits.iter().filter(|hit| hit[by]).count() as f64 / hits.len() as f64;
        (!hits.is_empty()).then(|| Self {
            functions: hits.len(),
            explained: share(0),
            longest: share(1),
        })
    }
}
