//! Sequences of unlike lengths, side by side in one tensor.

use crate::inputs::Input;
use crate::tokens::PADDING;
use candle_core::{Device, Result, Tensor};

pub struct Batch<'a> {
    inputs: Vec<&'a Input>,
    /// The length of the longest.
    pub steps: usize,
}

impl<'a> Batch<'a> {
    /// No sequence may be empty.
    pub fn new(inputs: impl Iterator<Item = &'a Input>) -> Self {
        let inputs: Vec<_> = inputs.collect();
        Self { steps: inputs.iter().map(|one| one.tokens.len()).max().unwrap_or(0), inputs }
    }

    /// Rows × the pretrained encoder's features.
    pub fn semantic(&self) -> Result<Tensor> {
        self.stacked(|input| &input.semantic)
    }

    /// Rows × structural counts.
    pub fn counts(&self) -> Result<Tensor> {
        self.stacked(|input| &input.counts)
    }

    fn stacked(&self, part: impl Fn(&Input) -> &[f32]) -> Result<Tensor> {
        let rows: Vec<_> = self.inputs.iter().map(|input| part(input)).collect();
        Tensor::from_vec(rows.concat(), (rows.len(), ()), &Device::Cpu)
    }

    pub fn lengths(&self) -> Vec<usize> {
        self.inputs.iter().map(|one| one.tokens.len()).collect()
    }

    /// Rows × steps. Each row has the token that `place` picks for a step and the row's length, or
    /// padding if there is none.
    pub fn tokens(&self, place: impl Fn(usize, usize) -> Option<usize>) -> Result<Tensor> {
        let row = |input: &&'a Input| {
            let one = &input.tokens;
            let place = &place;
            let token = move |step| place(step, one.len()).and_then(|at| one.get(at).copied());
            (0..self.steps).map(move |step| token(step).unwrap_or(PADDING))
        };
        let shape = (self.inputs.len(), self.steps);
        Tensor::from_vec(self.inputs.iter().flat_map(row).collect(), shape, &Device::Cpu)
    }

    /// Each feature's mean over a row's own steps: rows × steps × width to rows × width.
    pub fn mean_pool(&self, features: &Tensor) -> Result<Tensor> {
        let row = |len| (0..self.steps).map(move |step| f32::from(step < len) / len as f32);
        let shares = self.lengths().into_iter().flat_map(row).collect();
        let shape = (self.inputs.len(), 1, self.steps);
        Tensor::from_vec(shares, shape, &Device::Cpu)?.matmul(features)?.squeeze(1)
    }

    /// Each feature's greatest value over a row's own steps: rows × steps × width to rows × width.
    pub fn max_pool(&self, features: &Tensor) -> Result<Tensor> {
        let plain = features.detach();
        let peak = |(row, length)| plain.get(row)?.narrow(0, 0, length)?.argmax_keepdim(0);
        let peaks = self.lengths().into_iter().enumerate().map(peak);
        // Unlike `max`, this sends the gradient to one step where several tie.
        features.gather(&Tensor::stack(&peaks.collect::<Result<Vec<_>>>()?, 0)?, 1)?.squeeze(1)
    }
}
