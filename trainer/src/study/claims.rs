//! Sets claimed figures against measured ones.

use super::outside::parse_number;
use super::{Measured, Study};
use crate::data::{DataError, Field, Table, letters, read_table};
use crate::evaluation::Metrics;
use serde::Serialize;
use std::path::Path;

/// Other names for figures, beside those in [`Metrics::NAMES`].
const ALIASES: &[(&str, &str)] = &[
    ("auc", "roc_auc"),
    ("auroc", "roc_auc"),
    ("auprc", "pr_auc"),
    ("average precision", "pr_auc"),
    ("f1 score", "f1"),
    ("sensitivity", "recall"),
    ("brier score", "brier"),
    ("log loss", "nll"),
];

/// A figure that someone reports.
#[derive(Clone, Debug, Serialize)]
pub struct Claim {
    /// The model's name in the study.
    pub model: String,
    /// The figure's name.
    pub metric: String,
    /// Its value, as a share.
    pub value: f64,
    /// Half the unit of its last digit.
    #[serde(skip)]
    rounding: f64,
}

/// What the measurements say of a claim.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// It lies in the measured 95% interval, its own rounding allowed for.
    Reproduced,
    /// It lies outside.
    Contradicted,
    /// Nothing of that name was measured.
    Unsupported,
}

/// A claim and what became of it.
#[derive(Clone, Debug, Serialize)]
pub struct Checked {
    /// The claim.
    #[serde(flatten)]
    pub claim: Claim,
    /// The measured value, and the ends of its interval.
    pub measured: Option<[f64; 3]>,
    /// The verdict.
    pub verdict: Verdict,
}

fn same(a: &str, b: &str) -> bool {
    letters(a.as_bytes()).eq(letters(b.as_bytes()))
}

impl Claim {
    /// `value` is a share, or a percentage if it has the sign or exceeds 1. NLL is never one.
    pub fn new(model: &str, metric: &str, value: &str) -> Option<Self> {
        let digits = value.trim_end_matches('%').trim();
        let number = parse_number(digits)?;
        let is_percentage =
            value.ends_with('%') || (number.abs() > 1.0 && !same(field(metric), "nll"));
        let unit = if is_percentage { 0.01 } else { 1.0 };
        // A spreadsheet writes 0.80 as 0.8, so a share is taken to have two decimals at least.
        let decimals = digits.split(['.', ',']).nth(1).map_or(0, str::len) as i32;
        let rounding = (unit * 0.5 / 10f64.powi(decimals)).min(0.005);
        Some(Self { model: model.into(), metric: metric.into(), value: number * unit, rounding })
    }

    /// Reads a table with the columns `model`, `metric` and `value`.
    pub fn read(path: &Path) -> Result<Vec<Self>, DataError> {
        read_table(path, Table::Claims, |record| {
            let [model, metric, value] = [Field::Model, Field::Metric, Field::Value]
                .map(|field| record.get(field).unwrap_or_default());
            Self::new(model, metric, value)
                .ok_or_else(|| format!("the value {value:?} is not a number"))
        })
    }

    /// Looks it up in the main protocol's models, and its seeds and final fold.
    pub fn check(self, study: &Study) -> Checked {
        let name = if same(&self.model, "vulngate") { super::FULL } else { &self.model };
        let model =
            study.main().models.iter().chain(&study.parts).find(|model| same(&model.name, name));
        let metric = field(&self.metric);
        let at = Metrics::NAMES
            .iter()
            .position(|(field, name)| same(field, metric) || same(name, metric));
        let figure = |(Measured { metrics, interval, .. }, at): (&Measured, usize)| {
            [metrics, &interval.low, &interval.high].map(|all| all.values()[at])
        };
        let measured = model.zip(at).map(figure).filter(|[value, ..]| !value.is_nan());
        let verdict = match measured {
            None => Verdict::Unsupported,
            Some([value, low, high]) => match (low.min(value) - self.rounding
                ..=high.max(value) + self.rounding)
                .contains(&self.value)
            {
                true => Verdict::Reproduced,
                false => Verdict::Contradicted,
            },
        };
        Checked { claim: self, measured, verdict }
    }
}

fn field(metric: &str) -> &str {
    ALIASES.iter().find(|(alias, _)| same(alias, metric)).map_or(metric, |(_, field)| field)
}
