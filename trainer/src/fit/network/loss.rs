//! The loss's slope in the logit.

use crate::fit::logistic::sigmoid;
use crate::fit::recipe::Loss;

impl Loss {
    /// `target` is the probability that the row is vulnerable: its label, or a teacher's belief.
    #[inline(always)]
    pub(crate) fn slope(self, logit: f32, target: f32) -> f32 {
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
