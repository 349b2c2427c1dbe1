//! The real numbers that a model's integers stand for.

use super::network::{Network, rows};
use vulngate_core::model::{Branch, Row};
use vulngate_core::{Model, ONE, WIDTH};

/// A real number in units of 2^-16.
pub fn to_fixed(value: f64) -> i32 {
    (value * f64::from(ONE)).round() as i32
}

/// The real number behind a logit, a fraction or another value in units of 2^-16.
pub fn to_real(value: impl Into<f64>) -> f64 {
    value.into() / f64::from(ONE)
}

impl Network {
    /// The network that a model's integers stand for. Its structural inputs are not standardised.
    pub fn stored(model: &Model<'_>) -> Network {
        let contents = model.contents();
        let mut weights = vec![[0.0; WIDTH]; rows::ALL];
        let scalars = contents.head.scalars();
        let real = |weight: i16| f32::from(weight) / (1 << contents.head.shift) as f32;
        for (number, branch) in Branch::ALL.into_iter().enumerate() {
            let stored = (0..).map_while(|at| contents.row(branch, at));
            for (row, Row { step, entries }) in
                weights[rows::PROJECTION[number]..].iter_mut().zip(stored)
            {
                for (weight, &entry) in row.iter_mut().zip(entries) {
                    *weight = f32::from(entry as i8) * step as f32 / 2f32.powi(32);
                }
            }
            let outputs = contents.biases(branch).zip(contents.head_weights(branch));
            for (column, (bias, head)) in outputs.enumerate() {
                weights[rows::BIAS + number][column] = to_real(bias) as f32;
                weights[rows::OUTPUT + number][column] = real(head.output) / 3.0;
                for (gate, weight) in head.gates.into_iter().enumerate() {
                    weights[rows::GATE + 3 * gate + number][column] = real(weight);
                }
            }
            weights[rows::SCALARS][number] = to_real(scalars.gate_biases[number]) as f32;
        }
        weights[rows::SCALARS][rows::OUTPUT_BIAS] = to_real(scalars.output_bias) as f32;
        Network {
            weights,
            width: contents.width(),
            rectified: contents.rectified,
            gated: true,
            own_outputs: true,
            branches: [true; 3],
        }
    }
}
