//! Sets claimed figures against measured ones.

use super::{Estimate, ModelName, Ranged, Study};
use crate::data::table::{self, Heading};
use crate::data::{DataError, parse_number, same_name};
use crate::evaluation::Metrics;
use serde::Serialize;
use std::path::Path;

const MODEL: Heading = Heading(&["model", "variant"]);
const METRIC: Heading = Heading(&["metric"]);
const VALUE: Heading = Heading(&["value"]);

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
    #[serde(serialize_with = "as_list")]
    pub measured: Option<Ranged>,
    /// The verdict.
    pub verdict: Verdict,
}

fn as_list<S: serde::Serializer>(measured: &Option<Ranged>, to: S) -> Result<S::Ok, S::Error> {
    measured.map(|Ranged { value, low, high }| [value, low, high]).serialize(to)
}

impl Claim {
    /// `value` is a share, or a percentage if it has the sign or exceeds 1. NLL is never one.
    pub fn new(model: &str, metric: &str, value: &str) -> Option<Self> {
        let digits = value.trim_end_matches('%').trim();
        let number = parse_number(digits)?;
        let is_percentage =
            value.ends_with('%') || (number.abs() > 1.0 && !same_name(field(metric), "nll"));
        let unit = if is_percentage { 0.01 } else { 1.0 };
        // A spreadsheet writes 0.80 as 0.8, so a share is taken to have two decimals at least.
        let decimals = digits.split(['.', ',']).nth(1).map_or(0, str::len) as i32;
        let rounding = (unit * 0.5 / 10f64.powi(decimals)).min(0.005);
        Some(Self { model: model.into(), metric: metric.into(), value: number * unit, rounding })
    }

    /// Reads a table with the columns `model`, `metric` and `value`.
    pub fn read(path: &Path) -> Result<Vec<Self>, DataError> {
        table::read(path, &[VALUE, MODEL, METRIC], &[], |line| {
            let text = |heading| line.text(heading).unwrap_or_default();
            Self::new(&text(MODEL), &text(METRIC), &text(VALUE))
                .ok_or_else(|| format!("the value {:?} is not a number", text(VALUE)))
        })
    }

    /// Looks it up in the main protocol. A claim about an outside model does not say which
    /// threshold it rests on, so it holds if it does at ours or at 0.5.
    pub fn check(self, study: &Study) -> Checked {
        let is_meant = |name: &ModelName| match name {
            ModelName::Full if same_name(&self.model, "vulngate") => true,
            ModelName::OutsideAtHalf(name) if same_name(&self.model, name) => true,
            _ => same_name(&self.model, name.to_string()),
        };
        let meant = study.main().models.iter().filter(|model| is_meant(&model.name));
        let mut checked: Vec<_> = meant.map(|model| self.against(Some(&model.estimate))).collect();
        checked.sort_by_key(|checked| checked.verdict != Verdict::Reproduced);
        checked.into_iter().next().unwrap_or_else(|| self.against(None))
    }

    /// Sets it against these figures, whatever model it names.
    pub(crate) fn against(&self, estimate: Option<&Estimate>) -> Checked {
        let metric = field(&self.metric);
        let is_meant =
            |(field, name): &(&str, &str)| same_name(field, metric) || same_name(name, metric);
        let at = Metrics::NAMES.iter().position(is_meant);
        let measured = estimate.zip(at).map(|(estimate, at)| estimate.of(|all| all.values()[at]));
        let measured =
            measured.filter(|measured| !measured.value.is_nan() && !measured.low.is_nan());
        let holds = |Ranged { low, high, .. }| {
            (low - self.rounding..=high + self.rounding).contains(&self.value)
        };
        let verdict = match measured.map(holds) {
            None => Verdict::Unsupported,
            Some(true) => Verdict::Reproduced,
            Some(false) => Verdict::Contradicted,
        };
        Checked { claim: self.clone(), measured, verdict }
    }
}

fn field(metric: &str) -> &str {
    ALIASES.iter().find(|(alias, _)| same_name(alias, metric)).map_or(metric, |(_, field)| field)
}
