//! The real numbers that a model's integers stand for.

use super::network::{Network, rows};
use vulngate_core::model::{i32s, u16s};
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
        let term_steps = |branch: &vulngate_core::model::format::TermBranch<'_>| -> Vec<f32> {
            branch.gains.iter().map(|&gain| f32::from(gain) * branch.scale as f32).collect()
        };
        let (words, characters, counts) =
            (&contents.words, &contents.characters, &contents.structure);
        let branches = [
            (term_steps(words), words.rows, words.bias),
            (term_steps(characters), characters.rows, characters.bias),
            (i32s(counts.gains).map(|gain| gain as u32 as f32).collect(), counts.rows, counts.bias),
        ];
        for (branch, (steps, entries, bias)) in branches.into_iter().enumerate() {
            let projection = weights[rows::PROJECTION[branch]..].iter_mut();
            for ((row, step), entries) in projection.zip(steps).zip(entries.as_chunks::<WIDTH>().0)
            {
                *row = entries.map(|entry| f32::from(entry as i8) * step / 2f32.powi(32));
            }
            weights[rows::BIAS + branch]
                .iter_mut()
                .zip(i32s(bias))
                .for_each(|(to, bias)| *to = to_real(bias) as f32);
        }
        for (at, weight) in u16s(contents.head.weights).enumerate() {
            let (branch, column, role) = (at / 4 / WIDTH, at / 4 % WIDTH, at % 4);
            let weight = f32::from(weight as i16) / (1 << contents.head.shift) as f32;
            match role {
                3 => weights[rows::OUTPUT + branch][column] = weight / 3.0,
                gate => weights[rows::GATE + 3 * gate + branch][column] = weight,
            }
        }
        weights[rows::SCALARS][..4]
            .copy_from_slice(&contents.head.scalars().bias.map(|bias| to_real(bias) as f32));
        Network {
            weights,
            rectified: contents.rectified,
            gated: true,
            own_outputs: true,
            branches: [true; 3],
        }
    }
}
