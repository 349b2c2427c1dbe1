//! Attention's softmax, which skips padding. candle's fused one has no gradient, and its other one
//! takes a dozen passes over the largest tensor of the network.

use candle_core::{CpuStorage, CustomOp1, CustomOp2, Layout, Result, Shape, Tensor, bail};

/// Takes rows × heads × steps × steps, and holds each row's length.
pub struct Softmax(pub Vec<usize>);

fn values<'a>(storage: &'a CpuStorage, layout: &Layout) -> Result<&'a [f32]> {
    let Some((start, end)) = layout.contiguous_offsets() else { bail!("not contiguous") };
    Ok(&storage.as_slice()?[start..end])
}

impl CustomOp1 for Softmax {
    fn name(&self) -> &'static str {
        "softmax"
    }

    fn cpu_fwd(&self, storage: &CpuStorage, layout: &Layout) -> Result<(CpuStorage, Shape)> {
        let (scores, (_, heads, steps, _)) = (values(storage, layout)?, layout.shape().dims4()?);
        let mut shares = vec![0.0; scores.len()];
        for (at, (shares, scores)) in shares.chunks_mut(steps).zip(scores.chunks(steps)).enumerate()
        {
            let scores = &scores[..self.0[at / (heads * steps)]];
            let most = scores.iter().copied().fold(f32::MIN, f32::max);
            shares.iter_mut().zip(scores).for_each(|(share, score)| *share = (score - most).exp());
            let scale = 1.0 / shares.iter().sum::<f32>();
            shares.iter_mut().for_each(|share| *share *= scale);
        }
        Ok((CpuStorage::F32(shares), layout.shape().clone()))
    }

    fn bwd(&self, _: &Tensor, shares: &Tensor, gradient: &Tensor) -> Result<Option<Tensor>> {
        shares.apply_op2_no_bwd(&gradient.contiguous()?, &Gradient).map(Some)
    }
}

struct Gradient;

impl CustomOp2 for Gradient {
    fn name(&self) -> &'static str {
        "softmax gradient"
    }

    fn cpu_fwd(
        &self,
        shares: &CpuStorage,
        layout: &Layout,
        gradient: &CpuStorage,
        gradient_layout: &Layout,
    ) -> Result<(CpuStorage, Shape)> {
        let (shares, steps) = (values(shares, layout)?, layout.shape().dims4()?.3);
        let mut result = values(gradient, gradient_layout)?.to_vec();
        for (row, shares) in result.chunks_mut(steps).zip(shares.chunks(steps)) {
            let mean: f32 = row.iter().zip(shares).map(|(one, share)| one * share).sum();
            row.iter_mut().zip(shares).for_each(|(one, share)| *one = share * (*one - mean));
        }
        Ok((CpuStorage::F32(result), layout.shape().clone()))
    }
}
