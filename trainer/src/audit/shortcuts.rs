//! Measures how well labels can be told from what should not give them away.
//!
//! Each probe is a logistic regression that sees one aspect of a row. It is fitted on half of the
//! rows and tested on the other half, both ways round.

use super::Material;
use super::finding::{Finding, Kind, Severity, place};
use super::integrity::Parsed;
use crate::data::folds;
use crate::data::{Field, Row};
use crate::evaluation::threshold::best_threshold;
use crate::evaluation::{Metrics, Prediction, within_bands};
use crate::fit::logistic::Logistic;
use crate::random;
use bstr::ByteSlice;
use rayon::prelude::*;
use serde::Serialize;
use vulngate_host::float::Sparse;
use vulngate_host::source::source_lines;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// The ROC-AUC from which a probe is reported, and from which it is serious.
const NOTABLE: f64 = 0.6;
const SERIOUS: f64 = 0.8;
/// It must also be so many standard errors above chance, so that small sets stay quiet.
const STANDARD_ERRORS: f64 = 4.5;
/// Of each class. More rows change no verdict.
const SAMPLE: usize = 200_000;

#[derive(Clone, Copy, PartialEq)]
enum Aspect {
    Length,
    Layout,
    Comments,
    Name,
    Order,
    Metadata,
}

const PROBES: [(Aspect, &str, Kind); 6] = [
    (
        Aspect::Length,
        "length",
        Kind(
            "length-shortcut",
            "Report every result beside ranking by length, and within bands of length.",
        ),
    ),
    (
        Aspect::Layout,
        "layout",
        Kind(
            "formatting-shortcut",
            "Reformat all rows alike, or use a model that ignores layout, as the default recipe does.",
        ),
    ),
    (
        Aspect::Comments,
        "comments",
        Kind("comment-shortcut", "Strip comments from all rows, or use a model that ignores them."),
    ),
    (
        Aspect::Name,
        "function name",
        Kind("name-shortcut", "Check whether results survive renaming the functions."),
    ),
    (
        Aspect::Order,
        "row order",
        Kind(
            "row-order-shortcut",
            "Never take a prefix of the file, and keep row numbers away from models.",
        ),
    ),
    (
        Aspect::Metadata,
        "metadata",
        Kind(
            "metadata-shortcut",
            "Keep these columns away from models, and split by project or commit.",
        ),
    ),
];

/// How well one aspect alone tells the labels.
#[derive(Clone, Debug, Serialize)]
pub struct Shortcut {
    /// What the probe saw.
    pub sees: &'static str,
    /// Its ROC-AUC.
    pub roc_auc: f64,
    /// The same within bands of length. Long functions have more of everything, so this is the
    /// figure that decides, except for length itself.
    pub roc_auc_within_length_bands: f64,
    /// Its F1, at a threshold chosen on the other half.
    pub f1: f64,
}

pub(super) fn measure(material: &Material<'_>, parsed: &[Parsed]) -> (Vec<Shortcut>, Vec<Finding>) {
    let (data, mut rng) = (material.data, random::seeded(0, "shortcuts"));
    // Copies would let a probe learn rows by heart.
    let distinct = |class| {
        (0..data.rows.len()).filter(move |&row| {
            material.similar.original[row] == row && data.rows[row].vulnerable == class
        })
    };
    let classes = [true, false].map(|class| distinct(class).collect::<Vec<_>>());
    let share = (SAMPLE as f64 / classes[0].len().max(classes[1].len()) as f64).min(1.0);
    let [vulnerable, safe] = classes.map(|rows| {
        let limit = (rows.len() as f64 * share).ceil() as usize;
        random::sample(rows, limit, &mut rng)
    });
    if vulnerable.len().min(safe.len()) < crate::fit::MIN_CLASS_ROWS {
        return Default::default();
    }
    let error = (1.0 / (12.0 * vulnerable.len() as f64) + 1.0 / (12.0 * safe.len() as f64)).sqrt();
    let chosen = [vulnerable, safe].concat();
    let rows: Vec<_> = chosen.iter().map(|&row| &data.rows[row]).collect();
    let labels: Vec<_> = rows.iter().map(|row| row.vulnerable).collect();
    let halves = folds::stratified(&labels, &(0..labels.len()).collect::<Vec<_>>(), 2, 0);
    let measured = PROBES.par_iter().filter_map(|&(aspect, sees, kind)| {
        let seen: Vec<_> = chosen.par_iter().map(|&row| aspect.features(&data.rows[row], &parsed[row], row as f64 / parsed.len() as f64)).collect();
        seen.iter().any(|features| *features != seen[0]).then_some(())?;
        let predictions = cross_fit(&seen, &labels, &halves);
        let (metrics, banded) = (Metrics::of(&predictions), within_bands(&rows, &predictions));
        let deciding = if aspect == Aspect::Length { metrics.roc_auc } else { banded.min(metrics.roc_auc) };
        let severity = match deciding {
            // Longer functions really are more often vulnerable, and no model reads row numbers.
            SERIOUS.. if !matches!(aspect, Aspect::Length | Aspect::Order | Aspect::Metadata) => Severity::Serious,
            0.95.. if aspect == Aspect::Length => Severity::Serious,
            _ => Severity::Warning,
        };
        let mut caught: Vec<_> = predictions.iter().zip(&chosen).filter(|(p, _)| p.flagged && p.vulnerable).collect();
        caught.sort_by(|a, b| b.0.score.total_cmp(&a.0.score));
        let summary = format!("{sees} alone tells the labels with ROC-AUC {:.2} ({banded:.2} within bands of length) and F1 {:.2}", metrics.roc_auc, metrics.f1);
        let finding = kind.at(severity, summary, caught.iter().map(|(_, row)| place(data, **row)));
        let shortcut = Shortcut { sees, roc_auc: metrics.roc_auc, roc_auc_within_length_bands: banded, f1: metrics.f1 };
        Some((shortcut, finding.filter(|_| deciding >= NOTABLE.max(0.5 + STANDARD_ERRORS * error))))
    });
    let (shortcuts, findings): (Vec<_>, Vec<_>) = measured.unzip();
    (shortcuts, findings.into_iter().flatten().collect())
}

/// Each row's prediction by the probe that was fitted on the other half.
fn cross_fit(seen: &[Sparse], labels: &[bool], halves: &[usize]) -> Vec<Prediction> {
    let probes = [1, 0].map(|half| {
        let rows = (0..seen.len()).filter(|&row| halves[row] == half);
        let (seen, labels): (Vec<_>, Vec<_>) =
            rows.map(|row| (seen[row].clone(), labels[row])).unzip();
        let probe = Logistic::fit(&seen, &labels, 0);
        let logits: Vec<f64> = seen.iter().map(|row| probe.logit(row).into()).collect();
        (best_threshold(&logits, &labels), probe)
    });
    let predict = |row: usize| {
        let (threshold, probe) = &probes[halves[row]];
        let logit = probe.logit(&seen[row]).into();
        Prediction::from_logit(logit, logit >= *threshold, labels[row])
    };
    (0..seen.len()).map(predict).collect()
}

impl Aspect {
    /// The hashes of what a probe may see of a row. `position` is its place in the data, from 0 to 1.
    fn features(self, row: &Row, parsed: &Parsed, position: f64) -> Sparse {
        let mut seen = Vec::new();
        let mut see = |group: u64, value: &[u8]| seen.push(xxh3_64_with_seed(value, group) as u16);
        let mut see_words = |text: &[u8]| {
            let words = text.fields_with(|c| !c.is_alphanumeric());
            words.for_each(|word| see(0, &word.to_ascii_lowercase()));
        };
        match self {
            Self::Name => see_words(&parsed.name),
            Self::Comments => vulngate_core::text::comments(&row.code, |comment| {
                see_words(&[b"comment ", &row.code[comment]].concat())
            }),
            // Coarse and fine bins together serve small and large sets alike.
            Self::Length => [1, 2, 4, 8].into_iter().for_each(|bins| {
                see(bins, &[(libm::log2(row.code.len() as f64) * bins as f64) as u8])
            }),
            Self::Order => [2, 10, 50, 250]
                .into_iter()
                .for_each(|bins| see(bins, &[(position * bins as f64) as u8])),
            Self::Metadata => {
                for field in [Field::Project, Field::Commit, Field::Cve, Field::Cwe, Field::Date] {
                    see(field as u64, row.get(field).unwrap_or_default().as_bytes());
                    see(field as u64, &[row.get(field).is_some().into()]);
                }
            }
            Self::Layout => {
                for line in source_lines(&row.code) {
                    let (indented, content) = (line.trim_ascii_start(), line.trim_ascii());
                    see(0, &line[..line.len() - indented.len()]);
                    see(1, &indented[content.len()..]);
                }
            }
        }
        seen.sort_unstable();
        seen.dedup();
        seen.into_iter().map(|at| (at, 1.0)).collect()
    }
}
