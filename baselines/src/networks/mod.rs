//! The networks. Each embeds the tokens, encodes them, and ends in one logit.

mod bilstm;
mod cnn;
mod softmax;
#[cfg(test)]
mod tests;
mod transformer;

use crate::batch::Batch;
use crate::weights::Dropout;
use candle_core::{DType, Result, Tensor};
use candle_nn::{Embedding, Module, VarBuilder};

/// The width of an embedding, of an LSTM's state and of the Transformer.
const WIDTH: usize = 128;
const HEAD_DROPOUT: f32 = 0.3;

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub enum Architecture {
    /// 100 filters each over 3, 4 and 5 tokens
    Cnn,
    /// One layer of 128 units each way
    Bilstm,
    /// Two layers of four heads
    Transformer,
}

trait Encoder: Send + Sync {
    /// The features that it gives each function.
    fn width(&self) -> usize;
    /// Rows × features. A row's do not depend on the rest of the batch.
    fn encode(
        &self,
        tokens: &Embedding,
        batch: &Batch<'_>,
        dropout: &mut Dropout,
    ) -> Result<Tensor>;
}

pub struct Network {
    tokens: Embedding,
    encoder: Box<dyn Encoder>,
    head: Dense,
}

impl Network {
    pub fn new(
        architecture: Architecture,
        vocabulary: usize,
        weights: &VarBuilder<'_>,
    ) -> Result<Self> {
        let encoder: Box<dyn Encoder> = match architecture {
            Architecture::Cnn => Box::new(cnn::Cnn::new(weights)?),
            Architecture::Bilstm => Box::new(bilstm::BiLstm::new(weights)?),
            Architecture::Transformer => Box::new(transformer::Transformer::new(weights)?),
        };
        Ok(Self {
            tokens: candle_nn::embedding(vocabulary, WIDTH, weights.pp("tokens"))?,
            head: Dense::new(encoder.width(), 1, weights.pp("head"))?,
            encoder,
        })
    }

    pub fn logits(&self, batch: &Batch<'_>, dropout: &mut Dropout) -> Result<Tensor> {
        let features = self.encoder.encode(&self.tokens, batch, dropout)?;
        self.head.forward(&dropout.apply(features, HEAD_DROPOUT)?)?.squeeze(1)
    }
}

/// A vector, once for each row. candle sums the gradient of a broadcast an element at a time, and
/// that of this product many times faster.
fn repeated(vector: &Tensor, rows: usize) -> Result<Tensor> {
    Tensor::ones((rows, 1), DType::F32, vector.device())?.matmul(&vector.unsqueeze(0)?)
}

/// A linear layer on rows × inputs.
struct Dense(candle_nn::Linear, Tensor);

impl Dense {
    fn new(inputs: usize, outputs: usize, weights: VarBuilder<'_>) -> Result<Self> {
        let bias = weights.get(outputs, "bias")?;
        Ok(Self(candle_nn::linear_no_bias(inputs, outputs, weights)?, bias))
    }

    fn forward(&self, rows: &Tensor) -> Result<Tensor> {
        self.0.forward(rows)? + repeated(&self.1, rows.dim(0)?)?
    }
}
