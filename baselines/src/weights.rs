//! Seeded weights and dropout. candle's own generator cannot be seeded on a CPU.

use candle_core::{DType, Device, Result, Tensor};
use candle_nn::{VarBuilder, VarMap};
use rand::RngExt;
use std::collections::{BTreeMap, HashMap};

pub type Rng = rand::rngs::Xoshiro256PlusPlus;

/// The variables by name, in a fixed order.
pub fn variables(map: &VarMap) -> BTreeMap<String, candle_core::Var> {
    map.data().lock().map(|named| named.clone().into_iter().collect()).unwrap_or_default()
}

/// Gives each matrix the variance that keeps its output's like its input's, and zeroes the biases.
pub fn initialise(map: &VarMap, rng: &mut Rng) -> Result<()> {
    for (name, variable) in variables(map) {
        if let &[outputs, inputs] = variable.dims() {
            let bound = (3.0 / inputs as f32).sqrt();
            let values = (0..outputs * inputs).map(|_| rng.random_range(-bound..bound)).collect();
            variable.set(&Tensor::from_vec(values, (outputs, inputs), &Device::Cpu)?)?;
        } else if name.contains("bias") {
            variable.set(&variable.zeros_like()?)?;
        }
    }
    Ok(())
}

/// A copy of the weights as they stand. A network built on it records no gradients.
pub fn frozen(map: &VarMap) -> Result<VarBuilder<'static>> {
    let copies = variables(map).into_iter().map(|(name, one)| Ok((name, one.detach().copy()?)));
    let copies = copies.collect::<Result<HashMap<_, _>>>()?;
    Ok(VarBuilder::from_tensors(copies, DType::F32, &Device::Cpu))
}

/// Drops a share of the values in training, when it has a generator.
pub struct Dropout(pub Option<Rng>);

impl Dropout {
    pub fn apply(&mut self, values: Tensor, share: f32) -> Result<Tensor> {
        let Some(rng) = &mut self.0 else { return Ok(values) };
        let mut factor = || f32::from(rng.random::<f32>() >= share) / (1.0 - share);
        let mask = (0..values.elem_count()).map(|_| factor()).collect();
        &values * Tensor::from_vec(mask, values.shape(), &Device::Cpu)?
    }
}
