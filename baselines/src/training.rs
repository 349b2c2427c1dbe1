//! AdamW with early stopping. It sees training and validation rows, and never a test row.

use crate::batch::Batch;
use crate::inputs::{Input, Inputs};
use crate::loss::Loss;
use crate::networks::{Architecture, Network};
use crate::pretrained::Vectors;
use crate::weights::{self, Dropout, Rng};
use anyhow::{Context, Result, ensure};
use candle_core::backprop::GradStore;
use candle_core::{DType, Device, Tensor, Var};
use candle_nn::{AdamW, Optimizer, VarBuilder, VarMap};
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;
use std::time::Instant;
use vulngate_trainer::Example;
use vulngate_trainer::fit::Partition;

const BATCH: usize = 32;
/// A batch is cut by length into parts of this size, which pads less and keeps the cores busy.
const PART: usize = 8;
const LEARNING_RATE: f64 = 1e-3;
const WARM_UP_STEPS: usize = 20;
/// The larger class is sampled down to this many times the smaller, afresh in each epoch.
const IMBALANCE: usize = 3;
/// A check must lower the validation loss by this much to earn more patience.
const MIN_GAIN: f64 = 0.002;

#[derive(clap::Args)]
pub struct Schedule {
    /// Stop training a fold after this long
    #[arg(long, default_value_t = 15.0)]
    minutes: f64,
    /// Check the validation loss after each so many batches
    #[arg(long, value_name = "N", default_value_t = 150, value_parser = clap::value_parser!(u32).range(1..))]
    check_every: u32,
    /// Stop after so many checks without a gain
    #[arg(long, value_name = "N", default_value_t = 6)]
    patience: usize,
}

/// How training went.
#[derive(Default)]
pub struct History {
    steps: usize,
    best_step: usize,
    seconds: u64,
    out_of_time: bool,
}

impl std::fmt::Display for History {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { steps, best_step, seconds, out_of_time } = self;
        let end = if *out_of_time { "out of time" } else { "stopped early" };
        write!(f, "{end} after {seconds} s, best at batch {best_step} of {steps}")
    }
}

/// A trained network, with what prepares its inputs.
pub struct Classifier<'a> {
    inputs: Inputs<'a>,
    network: Box<dyn Network>,
    parameters: usize,
}

impl<'a> Classifier<'a> {
    /// Keeps the weights of the check with the lowest validation loss.
    pub fn fit(
        architecture: Architecture,
        partition: &Partition<'_>,
        vectors: Option<&'a Vectors<'a>>,
        schedule: &Schedule,
        seed: u64,
    ) -> Result<(Self, History)> {
        let (start, mut rng) = (Instant::now(), Rng::seed_from_u64(seed));
        let inputs = Inputs::fit(partition.training(), vectors);
        let objective = architecture.loss();
        let map = VarMap::new();
        let build = |weights| architecture.build(inputs.sizes(), &weights);
        let learner = build(VarBuilder::from_varmap(&map, DType::F32, &Device::Cpu))?;
        weights::initialise(&map, &mut rng)?;
        let variables: Vec<_> = weights::variables(&map).into_values().collect();
        let mut optimiser = AdamW::new_lr(variables.clone(), LEARNING_RATE)?;

        let watched = balanced(partition.validation(), &mut rng);
        let (mut epoch, mut history) = (Vec::new(), History::default());
        let (mut best, mut least_loss, mut idle) = (None, f64::INFINITY, 0);
        while idle < schedule.patience && !history.out_of_time || best.is_none() {
            for _ in 0..schedule.check_every {
                if epoch.len() < BATCH {
                    epoch = balanced(partition.training(), &mut rng);
                }
                let rows = epoch.split_off(epoch.len().saturating_sub(BATCH));
                history.steps += 1;
                let warmth = (history.steps as f64 / WARM_UP_STEPS as f64).min(1.0);
                optimiser.set_learning_rate(LEARNING_RATE * warmth);
                let seed = rng.random();
                optimiser
                    .step(&gradients(&*learner, &variables, &inputs, objective, &rows, seed)?)?;
                history.out_of_time = start.elapsed().as_secs_f64() > 60.0 * schedule.minutes;
                if history.out_of_time {
                    break;
                }
            }
            let network = build(weights::frozen(&map)?)?;
            let loss = mean_loss(objective, &logits(&*network, &inputs, &watched)?, &watched)?;
            ensure!(loss.is_finite(), "training diverged");
            history.seconds = start.elapsed().as_secs();
            eprintln!("batch {}, {} s: validation loss {loss:.4}", history.steps, history.seconds);
            idle = if loss < least_loss - MIN_GAIN { 0 } else { idle + 1 };
            if loss < least_loss {
                (best, least_loss, history.best_step) = (Some(network), loss, history.steps);
            }
        }
        let parameters = variables.iter().map(|variable| variable.elem_count()).sum();
        Ok((Self { inputs, network: best.context("no check was made")?, parameters }, history))
    }

    pub fn logits(&self, examples: &[Example<'_>]) -> Result<Vec<f64>> {
        logits(&*self.network, &self.inputs, examples)
    }

    /// The weights as 32-bit floats, and the vocabulary.
    pub fn bytes(&self) -> usize {
        self.parameters * size_of::<f32>() + self.inputs.vocabulary().bytes()
    }
}

/// All of the smaller class and a sample of the larger, in random order.
fn balanced<'a>(examples: &[Example<'a>], rng: &mut Rng) -> Vec<Example<'a>> {
    let (vulnerable, safe): (Vec<_>, Vec<_>) =
        examples.iter().copied().partition(|one| one.vulnerable);
    let (limit, mut rows) = (IMBALANCE * vulnerable.len().min(safe.len()), Vec::new());
    for mut class in [vulnerable, safe] {
        class.shuffle(rng);
        rows.extend(class.into_iter().take(limit));
    }
    rows.shuffle(rng);
    rows
}

/// Each example's place and input, longest first.
fn by_length(inputs: &Inputs<'_>, examples: &[Example<'_>]) -> Vec<(usize, Input)> {
    let mut rows: Vec<_> = examples.iter().map(|one| inputs.read(one.code)).enumerate().collect();
    rows.sort_by_key(|(_, input)| std::cmp::Reverse(input.tokens.len()));
    rows
}

fn batch(part: &[(usize, Input)]) -> Batch<'_> {
    Batch::new(part.iter().map(|(_, input)| input))
}

fn logits(
    network: &dyn Network,
    inputs: &Inputs<'_>,
    examples: &[Example<'_>],
) -> Result<Vec<f64>> {
    let rows = by_length(inputs, examples);
    let parts = rows
        .par_chunks(PART)
        .with_max_len(1)
        .map(|part| network.logits(&batch(part), &mut Dropout(None))?.to_vec1::<f32>());
    let mut logits = vec![0.0; rows.len()];
    for ((at, _), logit) in rows.iter().zip(parts.collect::<Result<Vec<_>, _>>()?.concat()) {
        logits[*at] = logit.into();
    }
    Ok(logits)
}

fn mean_loss(objective: Loss, logits: &[f64], examples: &[Example<'_>]) -> Result<f64> {
    let logits = Tensor::new(logits, &Device::Cpu)?.to_dtype(DType::F32)?;
    let total = objective.total(&logits, examples.iter().map(|one| one.vulnerable))?;
    Ok(f64::from(total.to_scalar::<f32>()?) / examples.len() as f64)
}

/// The gradient of one batch's mean loss. Parts are added in a fixed order.
fn gradients(
    network: &dyn Network,
    variables: &[Var],
    inputs: &Inputs<'_>,
    objective: Loss,
    examples: &[Example<'_>],
    seed: u64,
) -> Result<GradStore> {
    let rows = by_length(inputs, examples);
    let parts = rows.par_chunks(PART).enumerate().map(|(at, part)| {
        let mut dropout = Dropout(Some(Rng::seed_from_u64(seed ^ at as u64)));
        let logits = network.logits(&batch(part), &mut dropout)?;
        let loss = objective.total(&logits, part.iter().map(|(at, _)| examples[*at].vulnerable))?;
        Ok((loss / examples.len() as f64)?.backward()?)
    });
    let mut parts = parts.collect::<Result<Vec<_>>>()?;
    let mut total = parts.pop().context("an empty batch")?;
    for variable in variables {
        let gradient = |part: &GradStore| {
            part.get(variable).map(Tensor::detach).context("a weight has no gradient")
        };
        let sum = parts
            .iter()
            .try_fold(gradient(&total)?, |sum, part| anyhow::Ok((sum + gradient(part)?)?))?;
        total.insert(variable, sum);
    }
    Ok(total)
}
