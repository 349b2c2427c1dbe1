//! Sequences of unlike lengths, side by side in one tensor.

use crate::tokens::PADDING;
use candle_core::{Device, Result, Tensor};

pub struct Batch<'a> {
    sequences: Vec<&'a [u32]>,
    /// The length of the longest.
    pub steps: usize,
}

impl<'a> Batch<'a> {
    /// No sequence may be empty.
    pub fn new(sequences: impl Iterator<Item = &'a [u32]>) -> Self {
        let sequences: Vec<_> = sequences.collect();
        Self { steps: sequences.iter().map(|one| one.len()).max().unwrap_or(0), sequences }
    }

    pub fn lengths(&self) -> Vec<usize> {
        self.sequences.iter().map(|one| one.len()).collect()
    }

    /// Rows × steps. Each row has the token that `place` picks for a step and the row's length, or
    /// padding if there is none.
    pub fn tokens(&self, place: impl Fn(usize, usize) -> Option<usize>) -> Result<Tensor> {
        let row = |one: &&'a [u32]| {
            let (one, place) = (*one, &place);
            let token = move |step| place(step, one.len()).and_then(|at| one.get(at).copied());
            (0..self.steps).map(move |step| token(step).unwrap_or(PADDING))
        };
        let shape = (self.sequences.len(), self.steps);
        Tensor::from_vec(self.sequences.iter().flat_map(row).collect(), shape, &Device::Cpu)
    }

    /// Each feature's mean over a row's own steps: rows × steps × width to rows × width.
    pub fn mean_pool(&self, features: &Tensor) -> Result<Tensor> {
        let row = |len| (0..self.steps).map(move |step| f32::from(step < len) / len as f32);
        let shares = self.lengths().into_iter().flat_map(row).collect();
        let shape = (self.sequences.len(), 1, self.steps);
        Tensor::from_vec(shares, shape, &Device::Cpu)?.matmul(features)?.squeeze(1)
    }

    /// Each feature's greatest value over a row's own steps: rows × steps × width to rows × width.
    pub fn max_pool(&self, features: &Tensor) -> Result<Tensor> {
        let plain = features.detach();
        let peaks = self
            .sequences
            .iter()
            .enumerate()
            .map(|(row, one)| plain.get(row)?.narrow(0, 0, one.len())?.argmax_keepdim(0));
        // Unlike `max`, this sends the gradient to one step where several tie.
        features.gather(&Tensor::stack(&peaks.collect::<Result<Vec<_>>>()?, 0)?, 1)?.squeeze(1)
    }
}
