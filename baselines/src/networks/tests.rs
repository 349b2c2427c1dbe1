use super::{Architecture, Network};
use crate::batch::Batch;
use crate::inputs::{Input, Sizes};
use crate::weights::{self, Dropout, Rng};
use candle_core::{DType, Device, Result};
use candle_nn::{VarBuilder, VarMap};
use clap::ValueEnum;
use rand::SeedableRng;

const SEQUENCES: [&[u32]; 3] = [&[2, 3, 4, 5, 6, 7, 2], &[7, 3, 1], &[5]];

const SIZES: Sizes = Sizes { vocabulary: 8, semantic: 4, counts: 2 };

fn inputs() -> [Input; 3] {
    SEQUENCES.map(|tokens| {
        let feature = |at: usize| ((at + 5 * tokens.len()) as f32).sin();
        Input {
            tokens: tokens.into(),
            semantic: (0..SIZES.semantic).map(feature).collect(),
            counts: (0..SIZES.counts).map(feature).collect(),
        }
    })
}

fn untrained(architecture: Architecture) -> Result<(Box<dyn Network>, VarMap)> {
    let map = VarMap::new();
    let network =
        architecture.build(SIZES, &VarBuilder::from_varmap(&map, DType::F32, &Device::Cpu))?;
    weights::initialise(&map, &mut Rng::seed_from_u64(1))?;
    Ok((network, map))
}

#[test]
fn padding_changes_no_logit() -> Result<()> {
    for &architecture in Architecture::value_variants() {
        let (network, _) = untrained(architecture)?;
        let logits = |inputs: &[Input]| {
            network.logits(&Batch::new(inputs.iter()), &mut Dropout(None))?.to_vec1::<f32>()
        };
        for (input, padded) in inputs().into_iter().zip(logits(&inputs())?) {
            assert!((logits(&[input])?[0] - padded).abs() < 1e-4, "{architecture:?}");
        }
    }
    Ok(())
}

/// A step along each weight's gradient must change the output by what the gradient promises.
#[test]
fn gradients_match_finite_differences() -> Result<()> {
    for &architecture in Architecture::value_variants() {
        let (network, map) = untrained(architecture)?;
        let output = || network.logits(&Batch::new(inputs().iter()), &mut Dropout(None))?.sum_all();
        let gradients = output()?.backward()?;
        for (name, variable) in weights::variables(&map) {
            let (gradient, before) =
                (gradients.get(&variable).expect(&name), variable.detach().copy()?);
            let slope = f64::from(gradient.sqr()?.sum_all()?.sqrt()?.to_scalar::<f32>()?);
            let moved = |step: f64| {
                variable.set(&(&before + (gradient * (step / slope))?)?)?;
                output()?.to_scalar::<f32>().map(f64::from)
            };
            let measured = (moved(1e-3)? - moved(-1e-3)?) / 2e-3;
            variable.set(&before)?;
            assert!((measured / slope - 1.0).abs() < 0.1, "{name}: {measured} against {slope}");
        }
    }
    Ok(())
}
