//! The figures that the paper reports (N. U. Khan, 2026, CC BY 4.0), to set beside ours.

/// What we measure in place of one of the paper's entries.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Subject {
    /// The model of this name, as the mean over its runs.
    Model(&'static str),
    /// The full model in a single fold, on so many percent of each function. The paper's folds
    /// were not ours, so any of ours may stand for it.
    OneFold { kept: usize },
}

const FULL: Subject = Subject::Model("gated fusion");

/// How the paper came by a figure.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Origin {
    Computed,
    /// The paper says that nobody measured it.
    HardCoded,
}

/// One of the paper's entries.
pub(super) struct Reported {
    /// Where the paper gives it.
    pub place: &'static str,
    /// Its row there.
    pub entry: &'static str,
    pub subject: Subject,
    pub origin: Origin,
    /// Each figure's name and value.
    pub figures: &'static [(&'static str, &'static str)],
}

type Figures = &'static [(&'static str, &'static str)];

const fn computed(
    place: &'static str,
    entry: &'static str,
    subject: Subject,
    figures: Figures,
) -> Reported {
    Reported { place, entry, subject, origin: Origin::Computed, figures }
}

const fn typed_in(
    place: &'static str,
    entry: &'static str,
    subject: Subject,
    figures: Figures,
) -> Reported {
    Reported { place, entry, subject, origin: Origin::HardCoded, figures }
}

pub(super) const HEADLINE: f64 = 0.8519;

pub(super) const REPORTED: &[Reported] = &[
    computed("Abstract", "gated fusion", FULL, &[("macro F1", "0.8519")]),
    computed("Table 3", "seed 42", FULL, &[("macro F1", "0.852011")]),
    computed("Table 3", "seed 123", FULL, &[("macro F1", "0.852121")]),
    computed("Table 3", "seed 456", FULL, &[("macro F1", "0.851502")]),
    computed(
        "Table 4",
        "final fold",
        Subject::OneFold { kept: 100 },
        &[
            ("accuracy", "0.8973"),
            ("precision", "0.8875"),
            ("recall", "0.6653"),
            ("F1", "0.7605"),
            ("specificity", "0.9726"),
            ("macro F1", "0.8476"),
        ],
    ),
    computed(
        "Figure 12",
        "truncation to 70%",
        Subject::OneFold { kept: 70 },
        &[("macro F1", "0.68")],
    ),
    computed(
        "Figure 12",
        "truncation to 50%",
        Subject::OneFold { kept: 50 },
        &[("macro F1", "0.58")],
    ),
    computed(
        "Figure 12",
        "truncation to 30%",
        Subject::OneFold { kept: 30 },
        &[("macro F1", "0.58")],
    ),
    typed_in(
        "Table 5",
        "CNN",
        Subject::Model("CNN"),
        &[("macro F1", "0.32"), ("PR-AUC", "0.31"), ("ECE", "0.48")],
    ),
    typed_in(
        "Table 5",
        "BiLSTM",
        Subject::Model("BiLSTM"),
        &[("macro F1", "0.34"), ("PR-AUC", "0.33"), ("ECE", "0.46")],
    ),
    typed_in(
        "Table 5",
        "Transformer",
        Subject::Model("Transformer"),
        &[("macro F1", "0.35"), ("PR-AUC", "0.34"), ("ECE", "0.47")],
    ),
    typed_in(
        "Table 6",
        "no structural",
        Subject::Model("without structure"),
        &[("macro F1", "0.36"), ("PR-AUC", "0.34"), ("ECE", "0.47")],
    ),
    typed_in(
        "Table 6",
        "no fusion gate",
        Subject::Model("fixed average"),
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

/// The sizes of two classes.
pub(super) struct Classes {
    pub safe: usize,
    pub vulnerable: usize,
}

/// Table 1: all records.
pub(super) const RECORDS: Classes = Classes { safe: 142_463, vulnerable: 46_173 };
/// Table 1: the subsample.
pub(super) const SUBSAMPLE: Classes = Classes { safe: 9_063, vulnerable: 2_937 };
/// Table 3: each seed's standard deviation over its folds.
pub(super) const DEVIATIONS: [(u64, f64); 3] = [(42, 0.004469), (123, 0.004463), (456, 0.004436)];
/// Figure 10: the final fold's outcomes, in the order of a confusion matrix.
pub(super) const CONFUSION: [(&str, usize); 4] = [
    ("true negatives", 2203),
    ("false positives", 62),
    ("false negatives", 246),
    ("true positives", 489),
];
/// Section 4.5 gives only a bound for its shortest truncation.
pub(super) const SHORTEST: (usize, &str) = (15, "below 0.50");
