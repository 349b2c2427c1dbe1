use super::*;
use crate::logistic::sigmoid;
use crate::recipe::Loss;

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
        let weights =
            Array2::from_shape_simple_fn((rows::ALL, WIDTH), || 0.2 * random::gaussian(&mut rng));
        let mut network = Network { weights, rectified, gated, own_outputs, branches };
        let (hidden, mut gradient) =
            (network.project_all(&input), Array2::zeros((rows::ALL, WIDTH)));
        let pass = network.forward(hidden);
        network.backward(
            &input,
            &pass,
            loss.slope(pass.mix.logit, label),
            vectors_mut(&mut gradient),
        );
        let mut compared = 0;
        for ((row, column), &slope) in gradient.indexed_iter() {
            let is_gate =
                (rows::GATE..rows::OUTPUT).contains(&row) || (row == rows::SCALARS && column < 3);
            let at_kink = rectified
                && hidden
                    .iter()
                    .any(|values| values[column] != 0.0 && values[column].abs() < 2.0 * STEP);
            if at_kink || (is_gate && !gated) {
                continue;
            }
            let weight = network.weights[[row, column]];
            let [up, down, _] = [STEP, -STEP, 0.0].map(|step| {
                network.weights[[row, column]] = weight + step;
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

#[test]
fn a_full_batch_has_the_summed_gradient_of_its_rows() {
    let cases = [
        (true, false, [true; 3], Loss::default()),
        (true, false, [true, true, false], Loss { focal_gamma: 2.0, label_smoothing: 0.0 }),
        (true, false, [false, true, true], Loss { focal_gamma: 0.0, label_smoothing: 0.1 }),
        (false, true, [true; 3], Loss::default()),
    ];
    let (mut rng, class_weights) = (random::seeded(1, "test"), [0.1, 0.3]);
    let mut draw = || 0.3 * random::gaussian(&mut rng);
    let mut input = || Input(std::array::from_fn(|_| (0..6).map(|at| (at, draw())).collect()));
    let inputs: Vec<_> = (0..30).map(|_| input()).collect();
    let labels: Vec<_> = (0..30).map(|row| row % 3 == 0).collect();
    for (gated, own_outputs, branches, loss) in cases {
        let weights = Array2::from_shape_simple_fn((rows::ALL, WIDTH), &mut draw);
        let network = Network { weights, rectified: false, gated, own_outputs, branches };
        let mut expected = Array2::zeros((rows::ALL, WIDTH));
        for (input, &label) in inputs.iter().zip(&labels) {
            let pass = network.forward(network.project_all(input));
            let slope =
                class_weights[usize::from(label)] * loss.slope(pass.mix.logit, label.into());
            network.backward(input, &pass, slope, vectors_mut(&mut expected));
        }
        // The paper's text branches have no bias to train.
        expected.slice_mut(s![rows::BIAS..rows::BIAS + 2, ..]).fill(0.0);
        let shards = inputs.chunks(17).zip(labels.chunks(17));
        let shards: Vec<_> =
            shards.map(|rows| full_batch::Shard::new(&network, rows, class_weights)).collect();
        for (at, slope) in full_batch::gradient(&network, &shards, loss).indexed_iter() {
            assert!(
                (slope - expected[at]).abs() < 1e-5,
                "{at:?}: {slope} against {}",
                expected[at]
            );
        }
    }
}

#[test]
fn the_vector_exponential_is_libms_to_a_millionth() {
    for x in (-87_000..=87_000).map(|step| step as f32 / 1000.0) {
        assert!((gate::vector_exp(x) / libm::expf(x) - 1.0).abs() < 1e-6, "{x}");
    }
    assert_eq!([f32::NEG_INFINITY, 0.0].map(gate::vector_exp), [0.0, 1.0]);
    assert!(gate::vector_exp(f32::INFINITY).is_finite());
}
