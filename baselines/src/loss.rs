//! What training lowers.

use candle_core::{Device, Result, Tensor};

const LABEL_SMOOTHING: f32 = 0.1;

#[derive(Clone, Copy)]
pub enum Loss {
    CrossEntropy,
    /// The focal loss with an exponent of 2, on smoothed labels, as in the gated fusion's ablations.
    SmoothedFocal,
}

impl Loss {
    /// The sum over the rows.
    pub fn total(self, logits: &Tensor, labels: impl Iterator<Item = bool>) -> Result<Tensor> {
        let both = Tensor::stack(&[&logits.zeros_like()?, logits], 1)?;
        let surprise = candle_nn::ops::log_softmax(&both, 1)?.neg()?;
        let (costs, smoothing) = match self {
            Self::CrossEntropy => (surprise, 0.0),
            Self::SmoothedFocal => {
                let doubt = (1.0 - surprise.neg()?.exp()?)?;
                ((doubt.sqr()? * surprise)?, LABEL_SMOOTHING)
            }
        };
        let targets = labels.flat_map(|vulnerable| {
            let target = f32::from(vulnerable) * (1.0 - smoothing) + smoothing / 2.0;
            [1.0 - target, target]
        });
        let targets = Tensor::from_vec(targets.collect(), both.shape(), &Device::Cpu)?;
        (costs * targets)?.sum_all()
    }
}

#[test]
fn losses_have_their_textbook_values() -> Result<()> {
    // A probability of 3/4 for the true class, once in each class.
    let logits = Tensor::new(&[3f32.ln(), -3f32.ln()], &Device::Cpu)?;
    let right = -0.75f32.ln();
    let wrong = -0.25f32.ln();
    let focal = 0.95 * 0.25 * 0.25 * right + 0.05 * 0.75 * 0.75 * wrong;
    for (loss, each) in [(Loss::CrossEntropy, right), (Loss::SmoothedFocal, focal)] {
        let total = loss.total(&logits, [true, false].into_iter())?.to_scalar::<f32>()?;
        assert!((total - 2.0 * each).abs() < 1e-6, "{total} against twice {each}");
    }
    Ok(())
}
