//! A frozen BERT or RoBERTa: tokens in, and a state for each out.

use super::files::Files;
use super::old_torch;
use anyhow::{Context, Result, bail, ensure};
use candle_core::{DType, Device, Tensor};
use candle_nn::VarBuilder;
use candle_transformers::models::bert::{BertModel, Config};
use std::collections::HashMap;
use std::path::Path;
use xxhash_rust::xxh3::{xxh3_64, xxh3_128_with_seed};

const SAFETENSORS: &str = "model.safetensors";
const POSITIONS: &str = "embeddings.position_embeddings.weight";

pub struct Model {
    network: BertModel,
    /// The size of a token's state.
    pub width: usize,
    /// The most tokens that it reads at once, the two marks included.
    pub limit: usize,
    /// The weights that it uses, as 32-bit floats.
    pub bytes: usize,
    /// A hash of its settings and weights.
    pub digest: u128,
}

impl Model {
    pub fn load(files: &Files) -> Result<Self> {
        let settings = std::fs::read(files.any(&["config.json"])?)?;
        let (mut config, unused_positions) = configure(&settings).context("config.json")?;

        let path = files.any(&[SAFETENSORS, "pytorch_model.bin"])?;
        let reading = || format!("cannot read {}", path.display());
        let stored = std::fs::read(&path).with_context(reading)?;
        let digest = xxh3_128_with_seed(&stored, xxh3_64(&settings));
        let mut tensors: HashMap<_, _> = tensors(&path, stored)
            .with_context(reading)?
            .into_iter()
            .filter_map(|(name, tensor)| Some((usual_name(&name)?, tensor)))
            .collect();

        // Where the positions start is all that sets RoBERTa apart, on a text without padding.
        config.max_position_embeddings -= unused_positions;
        if let Some(table) = tensors.get_mut(POSITIONS) {
            *table = table.narrow(0, unused_positions, config.max_position_embeddings)?;
        }
        let bytes = tensors.values().map(Tensor::elem_count).sum::<usize>() * size_of::<f32>();
        let weights = VarBuilder::from_tensors(tensors, DType::F32, &Device::Cpu);
        Ok(Self {
            network: BertModel::load(weights, &config)
                .context("its weights do not fit config.json")?,
            width: config.hidden_size,
            limit: config.max_position_embeddings,
            bytes,
            digest,
        })
    }

    /// The last layer: tokens × width.
    pub fn states(&self, tokens: &[u32]) -> Result<Tensor> {
        let tokens = Tensor::new(tokens, &Device::Cpu)?.unsqueeze(0)?;
        Ok(self.network.forward(&tokens, &tokens.zeros_like()?, None)?.squeeze(0)?)
    }
}

/// The settings, and how many rows of the table of positions come before the first token's.
fn configure(settings: &[u8]) -> Result<(Config, usize)> {
    let settings: serde_json::Value = serde_json::from_slice(settings)?;
    let counts_from_padding = match settings["model_type"].as_str() {
        Some("bert") => false,
        Some("roberta" | "xlm-roberta" | "camembert") => true,
        _ => bail!("the model_type is {}, not BERT or RoBERTa", settings["model_type"]),
    };
    let config: Config = serde_json::from_value(settings)?;
    let unused = if counts_from_padding { config.pad_token_id.saturating_add(1) } else { 0 };
    ensure!(config.num_attention_heads > 0, "there are no attention heads");
    ensure!(config.max_position_embeddings > unused, "there are no positions");
    Ok((config, unused))
}

fn tensors(path: &Path, stored: Vec<u8>) -> Result<HashMap<String, Tensor>> {
    if path.ends_with(SAFETENSORS) {
        Ok(candle_core::safetensors::load_buffer(&stored, &Device::Cpu)?)
    } else if let Some(rest) = stored.strip_prefix(old_torch::MAGIC) {
        old_torch::read(rest)
    } else {
        Ok(candle_core::pickle::read_all(path)?.into_iter().collect())
    }
}

/// A weight's name in a bare encoder of today, or none if it belongs to a task's head.
fn usual_name(name: &str) -> Option<String> {
    let name = name.trim_start_matches("roberta.").trim_start_matches("bert.");
    let is_used = name.starts_with("embeddings.") || name.starts_with("encoder.");
    is_used.then(|| name.replace(".gamma", ".weight").replace(".beta", ".bias"))
}
