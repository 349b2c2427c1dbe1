//! The paper's outline: a pretrained encoder, a BiLSTM and structural counts under a softmax gate.

use super::bilstm::BiLstm;
use super::{Dense, Encoder, HEAD_DROPOUT, Network, WIDTH};
use crate::batch::Batch;
use crate::inputs::Sizes;
use crate::weights::Dropout;
use candle_core::{Result, Tensor};
use candle_nn::{Embedding, VarBuilder};

const BRANCHES: usize = 3;
/// The width of the space that the branches share, as in the paper.
const SHARED: usize = 32;

pub struct Hybrid {
    tokens: Embedding,
    bilstm: BiLstm,
    semantic: Dense,
    context: Dense,
    structure: Dense,
    gate: Dense,
    head: Dense,
}

impl Hybrid {
    pub fn new(sizes: Sizes, weights: &VarBuilder<'_>) -> Result<Self> {
        let bilstm = BiLstm::new(weights)?;
        Ok(Self {
            tokens: candle_nn::embedding(sizes.vocabulary, WIDTH, weights.pp("tokens"))?,
            semantic: Dense::new(sizes.semantic, SHARED, weights.pp("semantic"))?,
            context: Dense::new(bilstm.width(), SHARED, weights.pp("context"))?,
            structure: Dense::new(sizes.counts, SHARED, weights.pp("structure"))?,
            gate: Dense::new(BRANCHES * SHARED, BRANCHES, weights.pp("gate"))?,
            head: Dense::new(SHARED, 1, weights.pp("head"))?,
            bilstm,
        })
    }
}

impl Network for Hybrid {
    fn logits(&self, batch: &Batch<'_>, dropout: &mut Dropout) -> Result<Tensor> {
        let context = self.bilstm.encode(&self.tokens, batch, dropout)?;
        let branches: [_; BRANCHES] = [
            self.semantic.forward(&dropout.apply(batch.semantic()?, HEAD_DROPOUT)?)?.relu()?,
            self.context.forward(&dropout.apply(context, HEAD_DROPOUT)?)?.relu()?,
            self.structure.forward(&batch.counts()?)?.relu()?,
        ];
        let gates = candle_nn::ops::softmax(&self.gate.forward(&Tensor::cat(&branches, 1)?)?, 1)?;
        let fused = Tensor::stack(&branches, 1)?.broadcast_mul(&gates.unsqueeze(2)?)?.sum(1)?;
        self.head.forward(&fused)?.squeeze(1)
    }
}
