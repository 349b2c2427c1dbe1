//! Precision against recall.

use crate::evaluation::Prediction;
use serde::Serialize;

/// Steps of recall.
const STEPS: usize = 50;

/// A point of a precision-recall curve.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Point {
    /// The share of the vulnerable rows that is flagged.
    pub recall: f64,
    /// The precision at the highest threshold that reaches it.
    pub precision: f64,
}

/// The mean curve of the runs that have a vulnerable row.
pub(crate) fn precision_recall(runs: &[impl AsRef<[Prediction]>]) -> Vec<Point> {
    let curves = runs.iter().map(|run| precisions(run.as_ref()));
    let curves: Vec<_> = curves.filter(|curve| !curve.is_empty()).collect();
    let point = |step: usize| Point {
        recall: (step + 1) as f64 / STEPS as f64,
        precision: curves.iter().map(|curve| curve[step]).sum::<f64>() / curves.len() as f64,
    };
    if curves.is_empty() { Vec::new() } else { (0..STEPS).map(point).collect() }
}

fn precisions(predictions: &[Prediction]) -> Vec<f64> {
    let mut ranked = predictions.to_vec();
    ranked.sort_unstable_by(|a, b| b.score.total_cmp(&a.score));
    let vulnerable = |rows: &[Prediction]| rows.iter().filter(|row| row.vulnerable).count();
    let all = vulnerable(&ranked).max(1);
    let mut hits = 0;
    let mut flagged = 0;
    let mut precisions = Vec::new();
    for tied in ranked.chunk_by(|a, b| a.score == b.score) {
        hits += vulnerable(tied);
        flagged += tied.len();
        precisions.resize(hits * STEPS / all, hits as f64 / flagged as f64);
    }
    precisions
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn precision_is_read_where_each_recall_is_first_reached() {
        // Half of the recall comes with the first row, and the rest with a tie that ends at the fourth.
        let rows = [(3.0, true), (2.0, false), (1.0, true), (1.0, false), (0.0, false)];
        let run = rows.map(|(score, label)| Prediction::from_logit(score, false, label));
        let curve = precision_recall(&[&run[..], &run[4..]]);
        assert_eq!(curve[24], Point { recall: 0.5, precision: 1.0 });
        assert_eq!(curve[25], Point { recall: 0.52, precision: 0.5 });
        assert_eq!(curve.last(), Some(&Point { recall: 1.0, precision: 0.5 }));
    }
}
