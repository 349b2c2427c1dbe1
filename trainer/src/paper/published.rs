//! The figures that the paper reports (N. U. Khan, 2026, CC BY 4.0), to set beside ours.

use crate::study::FULL;

/// One of the paper's figures.
pub(super) struct Reported {
    /// Where the paper gives it.
    pub place: &'static str,
    /// Its row there.
    pub entry: &'static str,
    /// What we measure in its place.
    pub model: &'static str,
    pub figures: &'static [(&'static str, &'static str)],
    /// The paper says that nobody measured it.
    pub hard_coded: bool,
}

const fn computed(
    place: &'static str,
    model: &'static str,
    figures: &'static [(&'static str, &'static str)],
) -> Reported {
    Reported { place, entry: model, model, figures, hard_coded: false }
}

const fn typed_in(
    place: &'static str,
    entry: &'static str,
    model: &'static str,
    figures: &'static [(&'static str, &'static str)],
) -> Reported {
    Reported { place, entry, model, figures, hard_coded: true }
}

pub(super) const HEADLINE: f64 = 0.8519;

pub(super) const REPORTED: &[Reported] = &[
    computed("Abstract", FULL, &[("macro F1", "0.8519")]),
    computed("Table 3", "seed 42", &[("macro F1", "0.852011")]),
    computed("Table 3", "seed 123", &[("macro F1", "0.852121")]),
    computed("Table 3", "seed 456", &[("macro F1", "0.851502")]),
    computed(
        "Table 4",
        "final fold",
        &[
            ("accuracy", "0.8973"),
            ("precision", "0.8875"),
            ("recall", "0.6653"),
            ("F1", "0.7605"),
            ("specificity", "0.9726"),
            ("macro F1", "0.8476"),
        ],
    ),
    typed_in("Table 5", "CNN", "CNN", &[("macro F1", "0.32"), ("PR-AUC", "0.31"), ("ECE", "0.48")]),
    typed_in(
        "Table 5",
        "BiLSTM",
        "BiLSTM",
        &[("macro F1", "0.34"), ("PR-AUC", "0.33"), ("ECE", "0.46")],
    ),
    typed_in(
        "Table 5",
        "Transformer",
        "Transformer",
        &[("macro F1", "0.35"), ("PR-AUC", "0.34"), ("ECE", "0.47")],
    ),
    typed_in(
        "Table 6",
        "no structural",
        "without structure",
        &[("macro F1", "0.36"), ("PR-AUC", "0.34"), ("ECE", "0.47")],
    ),
    typed_in(
        "Table 6",
        "no fusion gate",
        "fixed average",
        &[("macro F1", "0.35"), ("PR-AUC", "0.33"), ("ECE", "0.46")],
    ),
    // The executed model never had a focal loss, so it is its own ablation.
    typed_in(
        "Table 6",
        "no focal loss",
        FULL,
        &[("macro F1", "0.34"), ("PR-AUC", "0.32"), ("ECE", "0.48")],
    ),
];

/// Table 1: safe and vulnerable records, and the same of the subsample.
pub(super) const CLASSES: [[usize; 2]; 2] = [[142_463, 46_173], [9_063, 2_937]];
/// Table 3: each seed's standard deviation over its folds.
pub(super) const DEVIATIONS: [(u64, f64); 3] = [(42, 0.004469), (123, 0.004463), (456, 0.004436)];
/// Figure 10: the final fold's true negatives, false positives, false negatives and true positives.
pub(super) const CONFUSION: [usize; 4] = [2203, 62, 246, 489];
/// Section 4.5: macro F1 by the percentage of each function kept.
pub(super) const TRUNCATION: [(usize, &str); 4] =
    [(70, "about 0.68"), (50, "about 0.58"), (30, "about 0.58"), (15, "below 0.50")];
