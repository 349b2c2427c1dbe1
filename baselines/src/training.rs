//! AdamW with early stopping. It sees training and validation rows, and never a test row.

use crate::batch::Batch;
use crate::networks::{Architecture, Network};
use crate::tokens::Vocabulary;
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

/// A trained network, with the vocabulary that it reads.
pub struct Classifier {
    vocabulary: Vocabulary,
    network: Network,
    parameters: usize,
}

impl Classifier {
    /// Keeps the weights of the check with the lowest validation loss.
    pub fn fit(
        architecture: Architecture,
        partition: &Partition<'_>,
        schedule: &Schedule,
        seed: u64,
    ) -> Result<(Self, History)> {
        let (start, mut rng) = (Instant::now(), Rng::seed_from_u64(seed));
        let (vocabulary, map) = (Vocabulary::fit(partition.training()), VarMap::new());
        let build = |weights| Network::new(architecture, vocabulary.size(), &weights);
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
                optimiser.step(&gradients(
                    &learner,
                    &variables,
                    &vocabulary,
                    &rows,
                    rng.random(),
                )?)?;
                history.out_of_time = start.elapsed().as_secs_f64() > 60.0 * schedule.minutes;
                if history.out_of_time {
                    break;
                }
            }
            let network = build(weights::frozen(&map)?)?;
            let loss = mean_loss(&logits(&network, &vocabulary, &watched)?, &watched)?;
            ensure!(loss.is_finite(), "training diverged");
            history.seconds = start.elapsed().as_secs();
            eprintln!("batch {}, {} s: validation loss {loss:.4}", history.steps, history.seconds);
            idle = if loss < least_loss - MIN_GAIN { 0 } else { idle + 1 };
            if loss < least_loss {
                (best, least_loss, history.best_step) = (Some(network), loss, history.steps);
            }
        }
        let parameters = variables.iter().map(|variable| variable.elem_count()).sum();
        Ok((Self { vocabulary, network: best.context("no check was made")?, parameters }, history))
    }

    pub fn logits(&self, examples: &[Example<'_>]) -> Result<Vec<f64>> {
        logits(&self.network, &self.vocabulary, examples)
    }

    /// The weights as 32-bit floats, and the vocabulary.
    pub fn bytes(&self) -> usize {
        self.parameters * size_of::<f32>() + self.vocabulary.bytes()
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

/// Each example's place and tokens, longest first.
fn by_length(vocabulary: &Vocabulary, examples: &[Example<'_>]) -> Vec<(usize, Vec<u32>)> {
    let mut rows: Vec<_> =
        examples.iter().map(|one| vocabulary.encode(one.code)).enumerate().collect();
    rows.sort_by_key(|(_, tokens)| std::cmp::Reverse(tokens.len()));
    rows
}

fn batch(part: &[(usize, Vec<u32>)]) -> Batch<'_> {
    Batch::new(part.iter().map(|(_, tokens)| &tokens[..]))
}

fn logits(
    network: &Network,
    vocabulary: &Vocabulary,
    examples: &[Example<'_>],
) -> Result<Vec<f64>> {
    let rows = by_length(vocabulary, examples);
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

/// The summed cross-entropy.
fn loss(logits: &Tensor, labels: impl Iterator<Item = bool>) -> Result<Tensor> {
    let both = Tensor::stack(&[&logits.zeros_like()?, logits], 1)?;
    let labels = Tensor::from_iter(labels.map(u32::from), &Device::Cpu)?;
    Ok((candle_nn::loss::cross_entropy(&both, &labels)? * labels.elem_count() as f64)?)
}

fn mean_loss(logits: &[f64], examples: &[Example<'_>]) -> Result<f64> {
    let total =
        loss(&Tensor::new(logits, &Device::Cpu)?, examples.iter().map(|one| one.vulnerable))?;
    Ok(total.to_scalar::<f64>()? / examples.len() as f64)
}

/// The gradient of one batch's mean loss. Parts are added in a fixed order.
fn gradients(
    network: &Network,
    variables: &[Var],
    vocabulary: &Vocabulary,
    examples: &[Example<'_>],
    seed: u64,
) -> Result<GradStore> {
    let rows = by_length(vocabulary, examples);
    let parts = rows.par_chunks(PART).enumerate().map(|(at, part)| {
        let mut dropout = Dropout(Some(Rng::seed_from_u64(seed ^ at as u64)));
        let logits = network.logits(&batch(part), &mut dropout)?;
        let loss = loss(&logits, part.iter().map(|(at, _)| examples[*at].vulnerable))?;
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
