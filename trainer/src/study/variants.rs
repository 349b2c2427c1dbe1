//! The networks that a study trains: the full model, its ablations and other losses.

use crate::Recipe;
use crate::recipe::{Fusion, Loss};

/// The name of the full model in tables and claims.
pub(crate) const FULL: &str = "gated fusion";
/// The same before calibration, with the paper's threshold of 0.5.
pub(crate) const UNCALIBRATED: &str = "gated fusion, uncalibrated";
/// The name of the length-only baseline.
pub(crate) const LENGTH: &str = "length alone";

/// Every variant but the full model.
pub(super) fn ablations(full: &Recipe) -> Vec<(&'static str, Recipe)> {
    let with = |branches| Recipe { branches, ..full.clone() };
    let fused = |fusion| Recipe { fusion, ..full.clone() };
    let trained = |loss| Recipe { loss, ..full.clone() };
    vec![
        ("words alone", with([true, false, false])),
        ("characters alone", with([false, true, false])),
        ("structure alone", with([false, false, true])),
        ("without words", with([false, true, true])),
        ("without characters", with([true, false, true])),
        ("without structure", with([true, true, false])),
        ("concatenation", fused(Fusion::Concatenate)),
        ("fixed average", fused(Fusion::Average)),
        ("focal loss", trained(Loss { focal_gamma: 2.0, ..full.loss })),
        ("label smoothing", trained(Loss { label_smoothing: 0.1, ..full.loss })),
    ]
}
