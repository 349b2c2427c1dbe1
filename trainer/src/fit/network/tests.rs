use super::gradient::backward;
use crate::fit::logistic::sigmoid;
use crate::fit::recipe::Loss;
use crate::random;
use vulngate_core::WIDTH;
use vulngate_host::float::{Input, Network, rows};

/// The loss itself, which training never needs.
fn loss_value(loss: Loss, logit: f32, label: f32) -> f64 {
    let (p, target) =
        (f64::from(sigmoid(logit)), f64::from(label + loss.label_smoothing * (0.5 - label)));
    let side = |p: f64| -(1.0 - p).powf(loss.focal_gamma.into()) * p.ln();
    target * side(p) + (1.0 - target) * side(1.0 - p)
}

#[test]
fn gradients_match_finite_differences() {
    const STEP: f32 = 2e-3;
    let cases = [
        (false, true, false, [true; 3], Loss::default()),
        (true, true, false, [true; 3], Loss { focal_gamma: 2.0, label_smoothing: 0.0 }),
        (true, true, false, [true, false, true], Loss { focal_gamma: 0.5, label_smoothing: 0.1 }),
        (false, false, true, [true; 3], Loss { focal_gamma: 0.0, label_smoothing: 0.2 }),
    ];
    let input = Input([vec![(0, 0.6), (399, 0.8)], vec![(7, 1.0)], vec![(0, -1.2), (1, 0.4)]]);
    for (seed, (rectified, gated, own_outputs, branches, loss)) in (0..).zip(cases) {
        let (mut rng, label) = (random::seeded(seed, "test"), (seed % 2) as f32);
        let mut weights = vec![[0.0; WIDTH]; rows::ALL];
        weights.as_flattened_mut().fill_with(|| 0.2 * random::gaussian(&mut rng));
        let mut network =
            Network { weights, width: WIDTH, rectified, gated, own_outputs, branches };
        let hidden = network.project_all(&input);
        let mut gradient = vec![[0.0; WIDTH]; rows::ALL];
        let pass = network.forward(hidden);
        backward(
            &network,
            &input,
            &pass,
            loss.slope(pass.mix.logit, label),
            [true; 3],
            &mut gradient,
        );
        let mut compared = 0;
        for (at, &slope) in gradient.as_flattened().iter().enumerate() {
            let (row, column) = (at / WIDTH, at % WIDTH);
            let is_gate =
                (rows::GATE..rows::OUTPUT).contains(&row) || (row == rows::SCALARS && column < 3);
            let at_kink = rectified
                && hidden
                    .iter()
                    .any(|values| values[column] != 0.0 && values[column].abs() < 2.0 * STEP);
            if at_kink || (is_gate && !gated) {
                continue;
            }
            let weight = network.weights[row][column];
            let [up, down, _] = [STEP, -STEP, 0.0].map(|step| {
                network.weights[row][column] = weight + step;
                loss_value(loss, network.logit(&input), label)
            });
            let measured = (up - down) / f64::from(2.0 * STEP);
            assert!(
                (measured - f64::from(slope)).abs() < 2e-4,
                "case {seed}, weight {row}, {column}: {slope} against {measured}"
            );
            compared += usize::from(measured.abs() > 2e-3);
        }
        assert!(compared > 100, "case {seed} moved only {compared} weights");
    }
}
