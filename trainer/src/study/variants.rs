//! The networks that a study trains: the full model, its ablations and other losses.

use crate::fit::Recipe;
use crate::fit::recipe::{Fusion, Loss};

/// Every variant but the full model.
pub(super) fn ablations(full: &Recipe) -> Vec<(&'static str, Recipe)> {
    let with = |branches| Recipe { branches, ..full.clone() };
    let fused = |fusion| Recipe { fusion, ..full.clone() };
    let trained = |loss| Recipe { loss, ..full.clone() };
    let mut variants = vec![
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
    ];
    if full.rectified {
        variants.push(("without ReLUs", Recipe { rectified: false, ..full.clone() }));
    }
    if full.teachers > 0 {
        variants.push(("without teachers", Recipe { teachers: 0, ..full.clone() }));
    }
    if full.generated_pairs > 0 {
        variants.push(("without generated pairs", Recipe { generated_pairs: 0, ..full.clone() }));
    }
    variants
}
