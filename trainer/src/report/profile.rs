//! What a data set looks like.

use super::page::{Block, Cell, cells, table};
use super::plot::Plot;
use crate::data::{Field, Row};
use crate::evaluation::length::length;
use std::collections::BTreeMap;
use vulngate_host::text::thousands;

const LENGTH_BINS: usize = 16;

/// A line of the class table: a name, and the safe and vulnerable rows.
pub(crate) fn classes<'a>(name: &str, rows: impl Iterator<Item = &'a Row>) -> Vec<Cell> {
    let (vulnerable, safe): (Vec<&Row>, Vec<_>) = rows.partition(|row| row.vulnerable);
    let total = vulnerable.len() + safe.len();
    let share = |count: usize| {
        Cell::with(thousands(count), format!("{:.2}%", 100.0 * count as f64 / total.max(1) as f64))
    };
    let ratio = match vulnerable.len() {
        0 => "–".into(),
        count => format!("{:.2} : 1", safe.len() as f64 / count as f64),
    };
    cells![name, total, share(safe.len()), share(vulnerable.len()), ratio]
}

pub(crate) fn class_table(lines: impl IntoIterator<Item = Vec<Cell>>) -> Block {
    table(&["", "rows", "safe", "vulnerable", "safe : vulnerable"], lines)
}

/// `others` are more numeric columns to correlate.
pub(crate) fn plots(rows: &[Row], others: Vec<(&str, Vec<f64>)>) -> Block {
    let lengths: Vec<_> = rows.iter().map(|row| f64::from(length(&row.code))).collect();
    let labels: Vec<_> = rows.iter().map(|row| f64::from(row.vulnerable)).collect();
    let largest = |title, field, vulnerable_only: bool| {
        let mut counts = BTreeMap::new();
        let values = rows
            .iter()
            .filter(|row| row.vulnerable || !vulnerable_only)
            .filter_map(|row| row.get(field));
        values.for_each(|value| *counts.entry(value).or_insert(0.0) += 1.0);
        let bars: Vec<_> = counts.into_iter().map(|(value, count)| (value.into(), count)).collect();
        (!bars.is_empty()).then(|| Plot::largest(title, bars, 0))
    };
    let mut plots = vec![length_plot(&lengths, rows)];
    let mut columns = vec![
        ("label", labels),
        ("length", lengths),
        ("row number", (0..rows.len()).map(|at| at as f64).collect()),
    ];
    columns.extend(others);
    let names: Vec<_> = columns.iter().map(|(name, _)| *name).collect();
    plots.push(Plot::heatmap("Correlations", &names, |a, b| {
        correlation(&columns[a].1, &columns[b].1)
    }));
    plots.extend(largest("Functions by project", Field::Project, false));
    plots.extend(largest("Vulnerable functions by CWE", Field::Cwe, true));
    Block::Plots(plots)
}

fn length_plot(lengths: &[f64], rows: &[Row]) -> Plot {
    let mut sorted = lengths.to_vec();
    sorted.sort_by(f64::total_cmp);
    // Real lengths have a tail that would flatten the rest.
    let low = sorted[0];
    let high = sorted[sorted.len() * 98 / 100];
    let width = ((high - low + 1.0) / LENGTH_BINS as f64).ceil();
    let line = |class| {
        let of_class: Vec<_> = lengths
            .iter()
            .zip(rows)
            .filter(|(_, row)| row.vulnerable == class)
            .map(|(length, _)| length)
            .collect();
        let mut shares = [0.0; LENGTH_BINS];
        for length in &of_class {
            if let Some(share) = shares.get_mut(((*length - low) / width) as usize) {
                *share += 100.0 / of_class.len() as f64;
            }
        }
        (0..LENGTH_BINS).map(|bin| (low + (bin as f64 + 0.5) * width, shares[bin])).collect()
    };
    let lines = vec![("safe".into(), line(false)), ("vulnerable".into(), line(true))];
    Plot::lines("Length by class", "characters", "% of the class", lines)
}

fn correlation(a: &[f64], b: &[f64]) -> f64 {
    let [mean_a, mean_b] = [a, b].map(crate::study::mean);
    let centred = || a.iter().zip(b).map(|(a, b)| (a - mean_a, b - mean_b));
    let sum = |term: fn((f64, f64)) -> f64| centred().map(term).sum::<f64>();
    sum(|(a, b)| a * b) / (sum(|(a, _)| a * a) * sum(|(_, b)| b * b)).sqrt()
}
