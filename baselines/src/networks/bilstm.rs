//! An LSTM in each direction, with each unit pooled to its greatest value.

use super::{Dense, Encoder, WIDTH};
use crate::batch::Batch;
use crate::weights::Dropout;
use candle_core::{DType, Result, Tensor};
use candle_nn::ops::sigmoid;
use candle_nn::{Embedding, Module, VarBuilder};

/// candle's own LSTM projects its input a step at a time and transposes its weights at each, which
/// makes training several times slower.
struct Lstm {
    input: Dense,
    recurrent: Tensor,
}

impl Lstm {
    fn new(weights: VarBuilder<'_>) -> Result<Self> {
        Ok(Self {
            input: Dense::new(WIDTH, 4 * WIDTH, weights.pp("input"))?,
            recurrent: weights.get((4 * WIDTH, WIDTH), "recurrent")?,
        })
    }

    /// From rows × steps to rows × steps × width. States are width × rows, so gates are contiguous.
    fn read(&self, tokens: &Embedding, numbers: &Tensor) -> Result<Tensor> {
        let (rows, steps) = numbers.dims2()?;
        let inputs = self.input.forward(&tokens.forward(&numbers.t()?.flatten_all()?)?)?;
        let inputs = inputs.reshape((steps, rows, 4 * WIDTH))?.t()?.contiguous()?;
        let mut cell = Tensor::zeros((WIDTH, rows), DType::F32, numbers.device())?;
        let (mut output, mut outputs) = (cell.clone(), Vec::new());
        for_each_step(&inputs, &mut |input| {
            let gates = (input + self.recurrent.matmul(&output)?)?.chunk(4, 0)?;
            // The forget gate starts open.
            let kept = (sigmoid(&(&gates[0] + 1.0)?)? * &cell)?;
            cell = (kept + (sigmoid(&gates[1])? * tanh(&gates[2])?)?)?;
            output = (sigmoid(&gates[3])? * tanh(&cell)?)?;
            outputs.push(output.clone());
            Ok(())
        })?;
        Tensor::stack(&outputs, 0)?.permute((2, 0, 1))?.contiguous()
    }
}

/// Several times faster than the C library's.
fn tanh(values: &Tensor) -> Result<Tensor> {
    sigmoid(&(values * 2.0)?)?.affine(2.0, -1.0)
}

pub struct BiLstm {
    forward: Lstm,
    backward: Lstm,
}

impl BiLstm {
    pub fn new(weights: &VarBuilder<'_>) -> Result<Self> {
        Ok(Self {
            forward: Lstm::new(weights.pp("forward"))?,
            backward: Lstm::new(weights.pp("backward"))?,
        })
    }
}

impl Encoder for BiLstm {
    fn width(&self) -> usize {
        2 * WIDTH
    }

    /// Each direction gets the tokens in its own order, so padding always comes last.
    fn encode(&self, tokens: &Embedding, batch: &Batch<'_>, _: &mut Dropout) -> Result<Tensor> {
        let forward = self.forward.read(tokens, &batch.tokens(|step, _| Some(step))?)?;
        let backward =
            self.backward.read(tokens, &batch.tokens(|step, len| len.checked_sub(step + 1))?)?;
        Tensor::cat(&[batch.max_pool(&forward)?, batch.max_pool(&backward)?], 1)
    }
}

/// The gradient of a slice is as large as what it was cut from. Cutting every step from the whole
/// is thus quadratic; cutting by halves is not.
fn for_each_step(steps: &Tensor, visit: &mut impl FnMut(&Tensor) -> Result<()>) -> Result<()> {
    if steps.dim(0)? == 1 {
        return visit(&steps.squeeze(0)?);
    }
    steps.chunk(2, 0)?.iter().try_for_each(|half| for_each_step(half, visit))
}
