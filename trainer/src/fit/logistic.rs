//! Logistic regression on sparse rows: the baseline, and the probe behind every shortcut test.

use crate::random;
use rand::seq::SliceRandom;
use vulngate_host::float::Sparse;

/// Small sets get more passes, to take about this many steps.
const STEPS: usize = 300_000;
const RATE: f32 = 0.1;

#[inline]
pub(crate) fn sigmoid(logit: f32) -> f32 {
    1.0 / (1.0 + libm::expf(-logit))
}

pub(crate) struct Logistic {
    weights: Vec<f32>,
    bias: f32,
}

impl Logistic {
    /// Fits with AdaGrad, which needs no tuning for columns of different scale or rarity. A label
    /// may be a probability.
    pub(crate) fn fit(rows: &[Sparse], labels: &[impl Copy + Into<f32>], seed: u64) -> Self {
        let width = rows.iter().flatten().map(|&(at, _)| usize::from(at) + 1).max().unwrap_or(0);
        let vulnerable = labels.iter().map(|&label| label.into()).sum::<f32>();
        let odds = (vulnerable + 1.0) / (labels.len() as f32 - vulnerable + 1.0);
        let mut model = Self { weights: vec![0.0; width], bias: libm::logf(odds) };
        let (mut squares, mut bias_squares) = (vec![1e-6f32; width], 1e-6f32);
        let mut order: Vec<_> = (0..rows.len()).collect();
        let mut rng = random::seeded(seed, "logistic");
        for _ in 0..(STEPS / rows.len().max(1)).clamp(3, 30) {
            order.shuffle(&mut rng);
            for &row in &order {
                let error = sigmoid(model.logit(&rows[row])) - labels[row].into();
                for &(at, value) in &rows[row] {
                    let (at, gradient) = (usize::from(at), error * value);
                    squares[at] += gradient * gradient;
                    model.weights[at] -= RATE * gradient / squares[at].sqrt();
                }
                bias_squares += error * error;
                model.bias -= RATE * error / bias_squares.sqrt();
            }
        }
        model
    }

    pub(crate) fn logit(&self, row: &Sparse) -> f32 {
        let weight = |at: u16| self.weights.get(usize::from(at)).unwrap_or(&0.0);
        row.iter().fold(self.bias, |sum, &(at, value)| sum + weight(at) * value)
    }
}
