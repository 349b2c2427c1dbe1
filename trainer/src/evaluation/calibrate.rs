//! Turns scores into probabilities.

/// A score that ranks no better than chance must not be turned upside down, nor flattened.
const MIN_SLOPE: f64 = 0.02;

/// Platt scaling: the calibrated logit is `slope * score + offset`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Calibration {
    /// Always positive, so that the ranking stays.
    pub slope: f64,
    /// Added afterwards.
    pub offset: f64,
}

impl Calibration {
    /// Changes nothing.
    pub(crate) const NONE: Self = Self { slope: 1.0, offset: 0.0 };

    /// The calibrated logit.
    pub fn apply(self, score: f64) -> f64 {
        self.slope * score + self.offset
    }

    /// Maximises the likelihood by Newton's method.
    pub(crate) fn fit(scores: &[f64], labels: &[bool]) -> Self {
        let vulnerable = labels.iter().filter(|&&label| label).count() as f64;
        let safe = labels.len() as f64 - vulnerable;
        // Platt's softened targets keep the slope finite when the classes are separable.
        let targets = [1.0 / (safe + 2.0), (vulnerable + 1.0) / (vulnerable + 2.0)];
        let rows =
            || scores.iter().zip(labels).map(|(&x, &label)| (x, targets[usize::from(label)]));
        let loss = |fit: Self| {
            rows().map(|(x, target)| softplus(fit.apply(x)) - target * fit.apply(x)).sum::<f64>()
        };
        let mut fit =
            Self { slope: MIN_SLOPE, offset: libm::log((vulnerable + 1.0) / (safe + 1.0)) };
        for _ in 0..100 {
            let (mut g, mut h) = ([0.0; 2], [1e-9, 0.0, 1e-9]);
            for (x, target) in rows() {
                let p = probability(fit.apply(x));
                let (error, weight) = (p - target, p * (1.0 - p));
                g = [g[0] + error * x, g[1] + error];
                h = [h[0] + weight * x * x, h[1] + weight * x, h[2] + weight];
            }
            let slope_step = (h[2] * g[0] - h[1] * g[1]) / (h[0] * h[2] - h[1] * h[1]).max(1e-12);
            let slope_step = slope_step.min(fit.slope - MIN_SLOPE);
            let offset_step = (g[1] - h[1] * slope_step) / h[2];
            let tries = (0..20).map(|halvings| 0.5f64.powi(halvings)).map(|size| Self {
                slope: fit.slope - size * slope_step,
                offset: fit.offset - size * offset_step,
            });
            let before = loss(fit);
            match tries.into_iter().find(|&next| loss(next) < before - 1e-9) {
                Some(better) => fit = better,
                None => break,
            }
        }
        fit
    }
}

pub(crate) fn probability(logit: f64) -> f64 {
    1.0 / (1.0 + libm::exp(-logit))
}

fn softplus(x: f64) -> f64 {
    x.max(0.0) + libm::log1p(libm::exp(-x.abs()))
}
