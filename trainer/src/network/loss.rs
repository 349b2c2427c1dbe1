//! The loss's slope in the logit.

use crate::recipe::Loss;

impl Loss {
    /// `target` is the probability that the row is vulnerable: its label, or a teacher's belief.
    #[inline(always)]
    pub(crate) fn slope(self, logit: f32, target: f32) -> f32 {
        self.slope_with(logit, target, libm::expf)
    }

    /// The same, with another way to the exponential.
    #[inline(always)]
    pub(super) fn slope_with(self, logit: f32, target: f32, exp: impl Fn(f32) -> f32) -> f32 {
        let sigmoid = |logit: f32| 1.0 / (1.0 + exp(-logit));
        let target = target + self.label_smoothing * (0.5 - target);
        if self.focal_gamma == 0.0 {
            return sigmoid(logit) - target;
        }
        // The slope of -(1 - p)^gamma * ln(p), where p is the probability of the true class.
        let focal = |logit: f32| {
            let (p, q) = (sigmoid(logit).max(f32::MIN_POSITIVE), sigmoid(-logit));
            libm::powf(q, self.focal_gamma) * (self.focal_gamma * p * libm::logf(p) - q)
        };
        target * focal(logit) - (1.0 - target) * focal(-logit)
    }
}
