//! The baseline beside every figure: a function's length, and nothing else.

use super::calibrate::Calibration;
use super::metrics::{Metrics, Prediction};
use super::threshold::ThresholdRule;
use crate::data::{Example, labels};
use vulngate_core::model::format::LengthBaseline;
use vulngate_host::float::{to_fixed, to_real};

/// A function's length in characters.
pub fn length(code: &[u8]) -> u32 {
    code.iter().filter(|&&byte| byte & 0xc0 != 0x80).count().try_into().unwrap_or(u32::MAX)
}

/// Calibrates length on some rows, in whichever direction they favour.
pub fn fit(examples: &[Example<'_>], rule: ThresholdRule) -> LengthBaseline {
    let labels = labels(examples);
    let lengths: Vec<f64> = examples.iter().map(|example| length(example.code).into()).collect();
    let longest_first = lengths.iter().zip(&labels);
    let longest_first: Vec<_> = longest_first
        .map(|(&length, &label)| Prediction::from_logit(length, false, label))
        .collect();
    let sign = if Metrics::of(&longest_first).roc_auc >= 0.5 { 1.0 } else { -1.0 };
    let logs: Vec<_> = lengths.iter().map(|&length| sign * libm::log1p(length)).collect();
    let calibration @ Calibration { slope, offset } = Calibration::fit(&logs, &labels);
    let logits: Vec<_> = logs.iter().map(|&log| calibration.apply(log)).collect();
    let from_length = libm::expm1(sign * (rule.choose(&logits, &labels) - offset) / slope);
    // The way back from a logit must not round a whole length to its neighbour.
    let threshold = (sign * (sign * from_length - 1e-6).ceil()) as u32;
    LengthBaseline { slope: to_fixed(sign * slope), offset: to_fixed(offset), threshold }
}

/// The predictions of length alone.
pub fn predict(baseline: LengthBaseline, examples: &[Example<'_>]) -> Vec<Prediction> {
    let LengthBaseline { slope, offset, threshold } = baseline;
    let predict = |example: &Example<'_>| {
        let length = length(example.code);
        let logit = to_real(slope) * libm::log1p(length.into()) + to_real(offset);
        let flagged = if slope < 0 { length <= threshold } else { length >= threshold };
        Prediction::from_logit(logit, flagged, example.vulnerable)
    };
    examples.iter().map(predict).collect()
}
