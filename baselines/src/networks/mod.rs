//! The networks. Each takes a batch of functions to one logit a row.

mod bilstm;
mod cnn;
mod hybrid;
mod linear;
mod softmax;
#[cfg(test)]
mod tests;
mod transformer;

use crate::batch::Batch;
use crate::inputs::Sizes;
use crate::loss::Loss;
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
    /// A frozen, pretrained encoder under a linear head
    Encoder,
    /// That encoder, a BiLSTM and structural counts under a gate
    Hybrid,
}

impl Architecture {
    pub fn is_pretrained(self) -> bool {
        matches!(self, Self::Encoder | Self::Hybrid)
    }

    /// The encoder alone has the hybrid's, so that only the other branches set them apart.
    pub fn loss(self) -> Loss {
        if self.is_pretrained() { Loss::SmoothedFocal } else { Loss::CrossEntropy }
    }

    pub fn build(self, sizes: Sizes, weights: &VarBuilder<'_>) -> Result<Box<dyn Network>> {
        match self {
            Self::Cnn => OnTokens::boxed(cnn::Cnn::new(weights)?, sizes, weights),
            Self::Bilstm => OnTokens::boxed(bilstm::BiLstm::new(weights)?, sizes, weights),
            Self::Transformer => {
                OnTokens::boxed(transformer::Transformer::new(weights)?, sizes, weights)
            }
            Self::Encoder => Ok(Box::new(linear::LinearHead::new(sizes.semantic, weights)?)),
            Self::Hybrid => Ok(Box::new(hybrid::Hybrid::new(sizes, weights)?)),
        }
    }
}

pub trait Network: Send + Sync {
    /// One for each row, which does not depend on the rest of the batch.
    fn logits(&self, batch: &Batch<'_>, dropout: &mut Dropout) -> Result<Tensor>;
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

/// Embeds the tokens, encodes them, and ends in a linear head.
struct OnTokens<E> {
    tokens: Embedding,
    encoder: E,
    head: Dense,
}

impl<E: Encoder + 'static> OnTokens<E> {
    fn boxed(encoder: E, sizes: Sizes, weights: &VarBuilder<'_>) -> Result<Box<dyn Network>> {
        Ok(Box::new(Self {
            tokens: candle_nn::embedding(sizes.vocabulary, WIDTH, weights.pp("tokens"))?,
            head: Dense::new(encoder.width(), 1, weights.pp("head"))?,
            encoder,
        }))
    }
}

impl<E: Encoder> Network for OnTokens<E> {
    fn logits(&self, batch: &Batch<'_>, dropout: &mut Dropout) -> Result<Tensor> {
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
