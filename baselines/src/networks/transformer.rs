//! A Transformer encoder with learned positions, normalised before each block, and averaged.

use super::softmax::Softmax;
use super::{Dense, Encoder, WIDTH, repeated};
use crate::batch::Batch;
use crate::tokens::MAX_TOKENS;
use crate::weights::Dropout;
use candle_core::{Result, Tensor};
use candle_nn::{Embedding, Init, Module, VarBuilder};

const LAYERS: usize = 2;
const HEADS: usize = 4;
const HIDDEN: usize = 2 * WIDTH;
const DROPOUT: f32 = 0.1;

/// Root-mean-square normalisation. candle's own layers would cut the gradient without a word.
struct Norm(Tensor);

impl Norm {
    fn new(weights: VarBuilder<'_>) -> Result<Self> {
        weights.get_with_hints(WIDTH, "gain", Init::Const(1.0)).map(Self)
    }

    fn forward(&self, rows: &Tensor) -> Result<Tensor> {
        let scale = (rows.sqr()?.mean_keepdim(1)? + 1e-6)?.powf(-0.5)?;
        rows * scale.matmul(&self.0.unsqueeze(0)?)?
    }
}

struct Layer {
    norms: [Norm; 2],
    query: Dense,
    key: candle_nn::Linear,
    value: Dense,
    output: Dense,
    expand: Dense,
    contract: Dense,
}

impl Layer {
    fn new(weights: VarBuilder<'_>) -> Result<Self> {
        let dense = |name, inputs, outputs| Dense::new(inputs, outputs, weights.pp(name));
        Ok(Self {
            norms: [Norm::new(weights.pp("norm1"))?, Norm::new(weights.pp("norm2"))?],
            query: dense("query", WIDTH, WIDTH)?,
            // The softmax would cancel a bias.
            key: candle_nn::linear_no_bias(WIDTH, WIDTH, weights.pp("key"))?,
            value: dense("value", WIDTH, WIDTH)?,
            output: dense("output", WIDTH, WIDTH)?,
            expand: dense("expand", WIDTH, HIDDEN)?,
            contract: dense("contract", HIDDEN, WIDTH)?,
        })
    }

    fn attend(&self, states: &Tensor, batch: &Batch<'_>) -> Result<Tensor> {
        let by_head = |all: Tensor| {
            all.reshape(((), batch.steps, HEADS, WIDTH / HEADS))?.transpose(1, 2)?.contiguous()
        };
        let queries = by_head((self.query.forward(states)? / ((WIDTH / HEADS) as f64).sqrt())?)?;
        let scores = queries.matmul(&by_head(self.key.forward(states)?)?.t()?)?;
        let shares = scores.apply_op1(Softmax(batch.lengths()))?;
        let mixed = shares.matmul(&by_head(self.value.forward(states)?)?)?;
        self.output.forward(&mixed.transpose(1, 2)?.reshape(((), WIDTH))?)
    }

    /// The states are (rows · steps) × width.
    fn forward(&self, states: Tensor, batch: &Batch<'_>, dropout: &mut Dropout) -> Result<Tensor> {
        let attended = self.attend(&self.norms[0].forward(&states)?, batch)?;
        let states = (states + dropout.apply(attended, DROPOUT)?)?;
        let hidden = self.expand.forward(&self.norms[1].forward(&states)?)?.relu()?;
        states + dropout.apply(self.contract.forward(&hidden)?, DROPOUT)?
    }
}

pub struct Transformer {
    positions: Embedding,
    layers: Vec<Layer>,
    norm: Norm,
}

impl Transformer {
    pub fn new(weights: &VarBuilder<'_>) -> Result<Self> {
        let layers = (0..LAYERS).map(|layer| Layer::new(weights.pp(format!("layer{layer}"))));
        Ok(Self {
            positions: candle_nn::embedding(MAX_TOKENS, WIDTH, weights.pp("positions"))?,
            layers: layers.collect::<Result<_>>()?,
            norm: Norm::new(weights.pp("norm"))?,
        })
    }
}

impl Encoder for Transformer {
    fn width(&self) -> usize {
        WIDTH
    }

    fn encode(
        &self,
        tokens: &Embedding,
        batch: &Batch<'_>,
        dropout: &mut Dropout,
    ) -> Result<Tensor> {
        let numbers = batch.tokens(|step, _| Some(step))?;
        let positions = self.positions.embeddings().narrow(0, 0, batch.steps)?.flatten_all()?;
        let positions = repeated(&positions, numbers.dim(0)?)?.reshape(((), WIDTH))?;
        // The scale gives both unit variance, so that the first blocks do not drown them.
        let embedded = (tokens.forward(&numbers.flatten_all()?)? + positions)?;
        let mut states = (embedded * (WIDTH as f64).sqrt())?;
        for layer in &self.layers {
            states = layer.forward(states, batch, dropout)?;
        }
        batch.mean_pool(&self.norm.forward(&states)?.reshape(((), batch.steps, WIDTH))?)
    }
}
