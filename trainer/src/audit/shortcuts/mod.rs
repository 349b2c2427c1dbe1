//! Measures how well labels can be told from what should not give them away.
//!
//! Each probe is a logistic regression that sees one aspect of a row. It is fitted on half of the
//! rows and tested on the other half, both ways round.

mod seen;

pub use seen::Seen;

use super::Material;
use super::finding::{Finding, Involved, Severity};
use super::integrity::Parsed;
use crate::data::{Row, folds};
use crate::evaluation::threshold::best_threshold;
use crate::evaluation::{Metrics, Prediction, within_bands};
use crate::fit::MIN_CLASS_ROWS;
use crate::fit::logistic::Logistic;
use crate::random;
use crate::study::plan::groups;
use rayon::prelude::*;
use serde::Serialize;
use vulngate_host::float::Sparse;

/// The ROC-AUC from which a probe is reported, and from which it is serious.
const NOTABLE: f64 = 0.6;
const SERIOUS: f64 = 0.8;
/// Damage to a twentieth of one class is worth knowing, and that is all that it adds to ROC-AUC.
const NOTABLE_DAMAGE: f64 = 0.525;
/// From here on a probe as good as knows the label.
const GIVEAWAY: f64 = 0.95;
/// It must also be so many standard errors above chance, so that small sets stay quiet.
const STANDARD_ERRORS: f64 = 4.5;
/// Of each class. More rows change no verdict.
const SAMPLE: usize = 200_000;

/// How well one aspect alone tells the labels.
#[derive(Clone, Debug, Serialize)]
pub struct Shortcut {
    /// What the probe saw.
    pub sees: Seen,
    /// Its ROC-AUC.
    pub roc_auc: f64,
    /// The same within bands of length. Long functions have more of everything, so this is the
    /// figure that decides, except for length itself.
    pub roc_auc_within_length_bands: f64,
    /// Its F1, at a threshold chosen on the other half.
    pub f1: f64,
    /// Whether a column tells the labels only where both halves have rows of one commit or CVE.
    pub only_within_groups: bool,
}

impl Shortcut {
    /// `None` if it is not worth reporting. `chance` is the most that luck would give.
    fn severity(&self, chance: f64) -> Option<Severity> {
        let beyond_length = self.roc_auc.min(self.roc_auc_within_length_bands);
        let (deciding, notable, serious) = match self.sees {
            // Longer functions really are more often vulnerable.
            Seen::Length => (self.roc_auc, NOTABLE, GIVEAWAY),
            Seen::Layout | Seen::Comments | Seen::Name => (beyond_length, NOTABLE, SERIOUS),
            Seen::Damage => (beyond_length, NOTABLE_DAMAGE, SERIOUS),
            // A model of the code reads none of these.
            Seen::Order | Seen::Metadata | Seen::Column(_) => {
                (beyond_length, NOTABLE, f64::INFINITY)
            }
        };
        let severity = match deciding >= serious {
            true => Severity::Serious,
            false if self.only_within_groups => Severity::Note,
            false => Severity::Warning,
        };
        (deciding >= notable.max(chance)).then_some(severity)
    }

    fn summary(&self) -> String {
        let Self { sees, roc_auc, roc_auc_within_length_bands: banded, f1, .. } = self;
        let does = if *roc_auc >= GIVEAWAY { "gives the label away" } else { "tells the labels" };
        let figures = format!("ROC-AUC {roc_auc:.2} ({banded:.2} within bands of length)");
        let limit = if self.only_within_groups { ", unless commits are kept whole" } else { "" };
        format!("{sees} alone {does} with {figures} and F1 {f1:.2}{limit}")
    }
}

/// The rows that the probes see.
struct Sample<'a> {
    /// Their indices in the data set.
    chosen: Vec<usize>,
    rows: Vec<&'a Row>,
    labels: Vec<bool>,
    halves: Vec<usize>,
    /// Halves that keep each commit whole. Any column that describes the commit can otherwise tell
    /// the labels just by naming it.
    halves_by_group: Vec<usize>,
    /// The highest ROC-AUC that luck would give.
    chance: f64,
}

impl<'a> Sample<'a> {
    /// `None` if a class has too few distinct rows. Copies would let a probe learn rows by heart.
    fn draw(material: &Material<'a>) -> Option<Self> {
        let all = &material.data.rows;
        let distinct = (0..all.len()).filter(|&row| material.similar.original[row] == row);
        let (vulnerable, safe): (Vec<_>, Vec<_>) = distinct.partition(|&row| all[row].vulnerable);
        let share = (SAMPLE as f64 / vulnerable.len().max(safe.len()) as f64).min(1.0);
        let mut rng = random::seeded(0, "shortcuts");
        let classes = [vulnerable, safe].map(|rows| {
            let limit = (rows.len() as f64 * share).ceil() as usize;
            random::sample(rows, limit, &mut rng)
        });
        if classes.iter().any(|rows| rows.len() < MIN_CLASS_ROWS) {
            return None;
        }
        let variance: f64 = classes.iter().map(|rows| 1.0 / (12.0 * rows.len() as f64)).sum();
        let chosen = classes.concat();
        let rows: Vec<_> = chosen.iter().map(|&row| &all[row]).collect();
        let labels: Vec<_> = rows.iter().map(|row| row.vulnerable).collect();
        let halve = |field| folds::stratified(&labels, &groups(rows.iter().copied(), field), 2, 0);
        let halves = halve(None);
        let has_both_classes = |halves: &Vec<usize>| {
            halves.iter().zip(&labels).collect::<rustc_hash::FxHashSet<_>>().len() == 4
        };
        let halves_by_group = Some(halve(material.grouping())).filter(has_both_classes);
        Some(Self {
            halves_by_group: halves_by_group.unwrap_or_else(|| halves.clone()),
            halves,
            chosen,
            rows,
            labels,
            chance: 0.5 + STANDARD_ERRORS * variance.sqrt(),
        })
    }

    /// Each row's prediction by the probe that was fitted on the other half.
    fn cross_fit(&self, features: &[Sparse], halves: &[usize]) -> Vec<Prediction> {
        let probe_for = |tested: usize| {
            let rows = (0..features.len()).filter(|&row| halves[row] != tested);
            let (features, labels): (Vec<_>, Vec<_>) =
                rows.map(|row| (features[row].clone(), self.labels[row])).unzip();
            let probe = Logistic::fit(&features, &labels, 0);
            let logits: Vec<f64> = features.iter().map(|row| probe.logit(row).into()).collect();
            (best_threshold(&logits, &labels), probe)
        };
        let probes = [probe_for(0), probe_for(1)];
        let predict = |row: usize| {
            let (threshold, probe) = &probes[halves[row]];
            let logit = probe.logit(&features[row]).into();
            Prediction::from_logit(logit, logit >= *threshold, self.labels[row])
        };
        (0..features.len()).map(predict).collect()
    }

    /// The vulnerable rows that a probe flags, the surest first.
    fn caught(&self, predictions: &[Prediction]) -> Vec<usize> {
        let caught =
            predictions.iter().zip(&self.chosen).filter(|(p, _)| p.flagged && p.vulnerable);
        let mut caught: Vec<_> = caught.collect();
        caught.sort_by(|a, b| b.0.score.total_cmp(&a.0.score));
        caught.into_iter().map(|(_, &row)| row).collect()
    }
}

pub(super) fn measure(material: &Material<'_>, parsed: &[Parsed]) -> (Vec<Shortcut>, Vec<Finding>) {
    let Some(sample) = Sample::draw(material) else { return Default::default() };
    let probed = Seen::all(material.data).into_par_iter();
    let probed = probed.filter_map(|sees| probe(material, parsed, &sample, sees));
    let (shortcuts, findings): (Vec<_>, Vec<_>) = probed.unzip();
    (shortcuts, findings.into_iter().flatten().collect())
}

/// `None` if all rows look the same to it.
fn probe(
    material: &Material<'_>,
    parsed: &[Parsed],
    sample: &Sample<'_>,
    sees: Seen,
) -> Option<(Shortcut, Option<Finding>)> {
    let data = material.data;
    let features = sees.features(data, parsed, &sample.chosen);
    if features.iter().all(|row| *row == features[0]) {
        return None;
    }
    let measure = |halves: &[usize], only_within_groups| {
        let predictions = sample.cross_fit(&features, halves);
        let Metrics { roc_auc, f1, .. } = Metrics::of(&predictions);
        let shortcut = Shortcut {
            sees: sees.clone(),
            roc_auc,
            roc_auc_within_length_bands: within_bands(&sample.rows, &predictions),
            f1,
            only_within_groups,
        };
        (shortcut, predictions)
    };
    let is_notable = |(shortcut, _): &(Shortcut, _)| shortcut.severity(sample.chance).is_some();
    let (shortcut, predictions) = match sees {
        Seen::Column(_) if sample.halves_by_group != sample.halves => {
            match measure(&sample.halves_by_group, false) {
                across if is_notable(&across) => across,
                across => Some(measure(&sample.halves, true)).filter(is_notable).unwrap_or(across),
            }
        }
        _ => measure(&sample.halves, false),
    };
    let finding = shortcut.severity(sample.chance).and_then(|severity| {
        let is_damaged = |&row: &usize| !seen::damage(&data.rows[row], &parsed[row]).is_empty();
        let rows = match shortcut.sees {
            Seen::Damage => (0..parsed.len()).filter(is_damaged).collect(),
            _ => sample.caught(&predictions),
        };
        let rows = rows.into_iter().map(Involved::alone).collect();
        Finding::of_rows(shortcut.sees.kind(), severity, shortcut.summary(), data, rows)
    });
    Some((shortcut, finding))
}
