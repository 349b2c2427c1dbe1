//! The encoders in `tests/encoders` are tiny and random. `reference.py`, beside them, made them and
//! recorded what the `transformers` library computes with each.

use super::{Pretrained, Settings};
use anyhow::Result;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

const LONG: &str =
    "int copy(char *to, char *from) { if (!to) return 0; strcpy(to, from); free(from); }";

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/encoders").join(name)
}

fn settings(encoder: PathBuf) -> Settings {
    Settings { encoder, chunk_tokens: None, chunks: None, cache: Some("unused".into()) }
}

#[derive(serde::Deserialize)]
struct Reference {
    code: String,
    /// All of its tokens, without the marks.
    tokens: Vec<u32>,
    /// The last layer, for as many as the encoder reads at once.
    states: Vec<Vec<f32>>,
}

/// Checks the tokens, and gives the greatest difference in any state.
fn distance_from_transformers(encoder: PathBuf, references: &Path) -> Result<f32> {
    let pretrained = Pretrained::load(&settings(encoder))?;
    let references: Vec<Reference> = serde_json::from_slice(&std::fs::read(references)?)?;
    let mut differences = Vec::new();
    for Reference { code, tokens, states } in references {
        assert_eq!(pretrained.tokenizer.tokens(code.as_bytes())?, tokens, "{code}");
        let first = pretrained.tokenizer.marked(&tokens[..tokens.len().min(pretrained.chunk_size)]);
        let ours = pretrained.model.states(&first)?.to_vec2::<f32>()?.concat();
        let theirs = states.concat();
        assert_eq!(ours.len(), theirs.len());
        differences.extend(ours.iter().zip(theirs).map(|(ours, theirs)| (ours - theirs).abs()));
    }
    Ok(differences.into_iter().max_by(f32::total_cmp).expect("a reference"))
}

#[test]
fn every_layout_matches_transformers() -> Result<()> {
    for name in ["bert-safetensors", "bert-torch", "roberta-old-torch"] {
        let distance =
            distance_from_transformers(fixture(name), &fixture(name).join("reference.json"))?;
        assert!(distance < 1e-4, "{name}: {distance}");
    }
    Ok(())
}

#[test]
#[ignore = "needs a real encoder; docs/baselines.md has the commands"]
fn a_real_encoder_matches_transformers() -> Result<()> {
    let references = std::env::var("REFERENCE")?;
    let distance =
        distance_from_transformers(std::env::var("ENCODER")?.into(), references.as_ref())?;
    println!("the greatest difference is {distance:e}");
    assert!(distance < 1e-3);
    Ok(())
}

#[test]
fn only_chunks_see_the_end_of_a_long_function() -> Result<()> {
    let sees_the_end = |chunks| -> Result<bool> {
        let pretrained =
            Pretrained::load(&Settings { chunks, ..settings(fixture("roberta-old-torch")) })?;
        let changed = LONG.replace("free", "read");
        Ok(pretrained.vector(LONG.as_bytes())? != pretrained.vector(changed.as_bytes())?)
    };
    assert!(sees_the_end(None)?);
    assert!(!sees_the_end(NonZeroUsize::new(1))?);
    Ok(())
}

#[test]
fn the_cache_is_used_unless_damaged_or_of_another_model() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let load = |name| {
        Pretrained::load(&Settings { cache: Some(folder.path().into()), ..settings(fixture(name)) })
    };
    let code = &b"free"[..];
    let cached =
        |pretrained: &Pretrained| anyhow::Ok(pretrained.vectors(vec![code])?[code].clone());
    let bert = load("bert-safetensors")?;
    let tokens = bert.tokenizer.marked(&bert.tokenizer.tokens(code)?);
    bert.cache.put(&tokens, &vec![7.0; bert.model.width])?;
    assert_eq!(cached(&bert)?, vec![7.0; 2 * bert.model.width]);
    assert_eq!(load("bert-torch")?.cache.get(&tokens), None);

    let mut file = folder.path().to_path_buf();
    while file.is_dir() {
        file = file.read_dir()?.next().expect("an entry")?.path();
    }
    let mut stored = std::fs::read(&file)?;
    stored[0] ^= 1;
    std::fs::write(&file, stored)?;
    assert_eq!(cached(&bert)?, bert.vector(code)?);
    assert_eq!(bert.cache.get(&tokens), Some(bert.mean_state(&tokens)?));
    Ok(())
}

#[test]
fn old_weights_that_are_cut_short_are_refused() -> Result<()> {
    let stored = std::fs::read(fixture("roberta-old-torch/pytorch_model.bin"))?;
    let whole = &stored[super::old_torch::MAGIC.len()..];
    assert!(super::old_torch::read(whole).is_ok());
    for end in (0..whole.len()).rev().step_by(397) {
        assert!(super::old_torch::read(&whole[..end]).is_err(), "{end}");
    }
    Ok(())
}

#[test]
fn an_unusable_encoder_is_refused_with_the_cause() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let refusal = |settings| format!("{:#}", Pretrained::load(&settings).err().expect("an error"));
    let refusal_of_folder = || refusal(settings(folder.path().into()));
    let config = folder.path().join("config.json");
    assert!(refusal(settings(config.clone())).ends_with("there is no such folder"));
    assert!(refusal_of_folder().ends_with("it has no config.json"));
    std::fs::write(&config, r#"{"model_type": "t5"}"#)?;
    assert!(refusal_of_folder().ends_with(r#"the model_type is "t5", not BERT or RoBERTa"#));
    std::fs::copy(fixture("bert-torch/config.json"), &config)?;
    assert!(refusal_of_folder().ends_with("it has no model.safetensors or pytorch_model.bin"));
    let too_long = Settings { chunk_tokens: Some(25), ..settings(fixture("roberta-old-torch")) };
    assert!(refusal(too_long).ends_with("from 3 to 24 tokens, not 25"));
    Ok(())
}
