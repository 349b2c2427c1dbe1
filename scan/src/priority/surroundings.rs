//! The signals that the tree itself gives.

use super::calls::Calls;
use super::census::{Census, FILE, FOLDER};
use super::signal::{Column, Signal};
use libm::log1pf;
use vulngate_core::ONE;

/// A small tree's spread of scores is drawn towards one logit, as if by this many more functions.
const PRIOR_FUNCTIONS: f32 = 5.0;

pub(super) fn signals(census: &Census<'_>) -> Vec<Column> {
    let size = census.centred(census.each(|member| member.sketch.size));
    let score = standard_scores(census);
    let (calls, kin) = rayon::join(|| Calls::new(census), || kin_score(census, &score, &size));
    let reads_input = census.each(|member| member.sketch.reads_input.into());
    let links = calls.file_links(census);
    let headcount = |group| {
        let counts = census.sums(group, |_| 1.0);
        census.spread(group, |at| log1pf(counts[at]))
    };
    vec![
        (Signal::Arrows, census.each(|member| member.sketch.arrows)),
        (Signal::Sums, census.each(|member| member.sketch.sums)),
        (Signal::Branches, census.each(|member| member.sketch.branches)),
        (Signal::Callees, calls.callees().into_iter().map(log1pf).collect()),
        (Signal::CallersReadInput, calls.of_callers(|at| reads_input[at])),
        (Signal::CallersScore, calls.of_callers(|at| score[at])),
        (Signal::KinScore, kin),
        (Signal::FileUses, census.spread(FILE, |file| log1pf(links[file].uses))),
        (Signal::FileUsedBy, census.spread(FILE, |file| log1pf(links[file].used_by))),
        (Signal::FileSize, headcount(FILE)),
        (Signal::FolderSize, headcount(FOLDER)),
        (Signal::ReadsInput, reads_input),
        (Signal::Size, size),
        (Signal::Score, score),
    ]
}

/// Logits in standard deviations of this tree's, so that any model's scale will do.
fn standard_scores(census: &Census<'_>) -> Vec<f32> {
    let logits = census.each(|member| member.function.score.logit.0 as f32 / ONE as f32);
    let logits = census.centred(logits);
    let squares = census.sum(|at| logits[at] * logits[at]) + PRIOR_FUNCTIONS;
    let deviation = (squares / (census.sum(|_| 1.0) + PRIOR_FUNCTIONS)).sqrt();
    logits.into_iter().map(|logit| logit / deviation).collect()
}

/// How much higher than their size explains the functions with the same names score.
fn kin_score(census: &Census<'_>, score: &[f32], size: &[f32]) -> Vec<f32> {
    let slope =
        census.sum(|at| score[at] * size[at]) / (census.sum(|at| size[at] * size[at]) + 1.0);
    census.kin(|at| [score[at] - slope * size[at], 1.0], |[sum, count]| sum / (count + 3.0))
}
