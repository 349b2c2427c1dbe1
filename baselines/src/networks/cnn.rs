//! Filters over windows of tokens, each pooled to its strongest response.

use super::{Dense, Encoder, WIDTH};
use crate::batch::Batch;
use crate::weights::Dropout;
use candle_core::{Result, Tensor};
use candle_nn::{Embedding, Module, VarBuilder};

const WINDOWS: [usize; 3] = [3, 4, 5];
const FILTERS: usize = 100;

pub struct Cnn(Vec<Dense>);

impl Cnn {
    pub fn new(weights: &VarBuilder<'_>) -> Result<Self> {
        let filters =
            |window| Dense::new(window * WIDTH, FILTERS, weights.pp(format!("window{window}")));
        Ok(Self(WINDOWS.into_iter().map(filters).collect::<Result<_>>()?))
    }
}

impl Encoder for Cnn {
    fn width(&self) -> usize {
        WINDOWS.len() * FILTERS
    }

    /// A convolution is a product with the windows laid side by side, which candle trains faster.
    fn encode(&self, tokens: &Embedding, batch: &Batch<'_>, _: &mut Dropout) -> Result<Tensor> {
        let pooled = WINDOWS.into_iter().zip(&self.0).map(|(window, filters)| {
            let shifted = (0..window).map(|shift| batch.tokens(|step, _| Some(step + shift)));
            let windows = Tensor::stack(&shifted.collect::<Result<Vec<_>>>()?, 2)?;
            let responses =
                filters.forward(&tokens.forward(&windows)?.reshape(((), window * WIDTH))?)?;
            batch.max_pool(&responses.reshape(((), batch.steps, FILTERS))?)
        });
        Tensor::cat(&pooled.collect::<Result<Vec<_>>>()?, 1)?.relu()
    }
}
