//! The one gradient, which both optimisers follow.

use vulngate_host::float::{Input, Network, Pass, Vector, add_scaled, rows};

/// Adds the gradient of the weights, given the loss's slope in the logit. Of the projections, only
/// those of the `trained` branches get theirs.
#[inline(always)]
pub(super) fn backward(
    network: &Network,
    Input(entries): &Input,
    pass: &Pass,
    slope: f32,
    trained: [bool; 3],
    gradient: &mut [Vector],
) {
    let heads = pass.mix.slopes(slope);
    gradient[rows::SCALARS][rows::OUTPUT_BIAS] += slope;
    for branch in (0..3).filter(|&branch| network.branches[branch]) {
        let (row, factor) = network.output(branch);
        add_scaled(&mut gradient[row], heads.outputs[branch] * factor, &pass.hidden[branch]);
        if network.gated {
            gradient[rows::SCALARS][branch] += heads.gates[branch];
            for (sums, hidden) in gradient[rows::GATE + 3 * branch..].iter_mut().zip(&pass.hidden) {
                add_scaled(sums, heads.gates[branch], hidden);
            }
        }
        if trained[branch] {
            let slopes = network.branch_slope(pass, &heads, branch);
            add_scaled(&mut gradient[rows::BIAS + branch], 1.0, &slopes);
            let projection = &mut gradient[rows::PROJECTION[branch]..];
            for &(at, value) in &entries[branch] {
                add_scaled(&mut projection[usize::from(at)], value, &slopes);
            }
        }
    }
}
