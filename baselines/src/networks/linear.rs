//! The pretrained encoder alone, under a linear head.

use super::{HEAD_DROPOUT, Network};
use crate::batch::Batch;
use crate::weights::Dropout;
use candle_core::{Result, Tensor};
use candle_nn::{Init, VarBuilder};

pub struct LinearHead {
    slopes: Tensor,
    bias: Tensor,
}

impl LinearHead {
    /// It starts at zero: early stopping would leave much of a random start in place.
    pub fn new(width: usize, weights: &VarBuilder<'_>) -> Result<Self> {
        Ok(Self {
            slopes: weights.get_with_hints(width, "slopes", Init::Const(0.0))?,
            bias: weights.get(1, "bias")?,
        })
    }
}

impl Network for LinearHead {
    fn logits(&self, batch: &Batch<'_>, dropout: &mut Dropout) -> Result<Tensor> {
        let features = dropout.apply(batch.semantic()?, HEAD_DROPOUT)?;
        features.matmul(&self.slopes.unsqueeze(1)?)?.squeeze(1)?.broadcast_add(&self.bias)
    }
}
