//! Reads a BERT, RoBERTa or XLM-R checkpoint in Hugging Face's layout.

mod arrays;
mod tokenizer;

use std::{collections::BTreeMap, fs::File, path::Path};

use anyhow::{Context, Result, bail, ensure};
use memmap2::Mmap;
use serde::Deserialize;
use tch::Tensor;

use self::arrays::Arrays;
use crate::{BlockShape, Manifest, Model, Shape, Stored, Weights, WindowSize, backend::Torch};

const CONFIG: &str = "config.json";
const SAFETENSORS: &str = "model.safetensors";
const PICKLE: &str = "pytorch_model.bin";

/// The parts of a checkpoint, each with the sets of files that may hold it.
pub(crate) const FILES: &[&[&[&str]]] = &[&[&[CONFIG]], tokenizer::FILES, &[&[SAFETENSORS], &[PICKLE]]];

#[derive(Deserialize)]
struct Config {
    model_type: String,
    hidden_act: String,
    hidden_size: usize,
    intermediate_size: usize,
    layer_norm_eps: f32,
    max_position_embeddings: usize,
    num_attention_heads: usize,
    num_hidden_layers: usize,
    vocab_size: usize,
    pad_token_id: Option<usize>,
    position_embedding_type: Option<String>,
    #[serde(default)]
    id2label: BTreeMap<usize, String>,
}

impl Config {
    fn parse(bytes: &[u8]) -> Result<Self> {
        let json: serde_json::Value = serde_json::from_slice(bytes)?;
        let kind = json["model_type"].as_str().unwrap_or("not stated");
        if !["bert", "roberta", "xlm-roberta", "camembert"].contains(&kind) {
            bail!("the model's type is `{kind}`; dateline runs bert, roberta, xlm-roberta and camembert");
        }
        let config: Self = serde_json::from_slice(bytes)?;
        ensure!(config.hidden_act == "gelu", "the activation is `{}`; only `gelu` is supported", config.hidden_act);
        let positions = config.position_embedding_type.as_deref().unwrap_or("absolute");
        ensure!(positions == "absolute", "the positions are `{positions}`; only `absolute` is supported");
        Ok(config)
    }

    /// RoBERTa numbers its positions from after the padding token's id.
    fn first_position(&self) -> usize {
        if self.model_type == "bert" { 0 } else { self.pad_token_id.unwrap_or(1) + 1 }
    }
}

pub(crate) fn exists_in(folder: &Path) -> bool {
    folder.join(CONFIG).exists()
}

/// The checkpoint as a model with no stacked blocks. It has labels only if it was trained to tag.
pub(crate) fn read(name: &str, folder: &Path) -> Result<Model> {
    let config = parse(&folder.join(CONFIG), Config::parse)?;
    let arrays = Arrays(read_weights(folder)?);
    let subwords = config.max_position_embeddings.saturating_sub(config.first_position());
    let window = WindowSize { subwords, context: subwords / 16 };
    window.check()?;
    let encoder = BlockShape {
        blocks: config.num_hidden_layers,
        width: config.hidden_size,
        heads: config.num_attention_heads,
        head_size: config.hidden_size / config.num_attention_heads.max(1),
        inner: config.intermediate_size,
    };
    let weights = arrays.rename(&config).with_context(|| folder.display().to_string())?;
    let manifest = Manifest {
        name: name.to_owned(),
        languages: Vec::new(),
        window,
        shape: Shape {
            vocabulary: config.vocab_size,
            encoder,
            subword_blocks: encoder.blocks,
            stack: None,
            epsilon: config.layer_norm_eps,
        },
        layers: Vec::new(),
        calibration: Manifest::UNCALIBRATED,
        base: None,
        labels: if arrays.has_classifier() { config.id2label.into_values().collect() } else { Vec::new() },
    };
    Ok(Model { manifest, tokenizer: tokenizer::read(folder)?, weights })
}

pub(crate) fn content_hash(folder: &Path) -> Result<String> {
    let mut hasher = blake3::Hasher::new();
    let files = FILES.iter().copied().flatten().copied().flatten().map(|file| folder.join(file));
    for path in files.filter(|path| path.exists()) {
        parse(&path, |bytes| Ok(_ = hasher.update(bytes)))?;
    }
    Ok(hasher.finalize().to_hex()[..16].to_owned())
}

fn read_weights(folder: &Path) -> Result<Weights> {
    let (safetensors, pickle) = (folder.join(SAFETENSORS), folder.join(PICKLE));
    if safetensors.exists() || !pickle.exists() {
        return parse(&safetensors, Weights::from_safetensors);
    }
    // libtorch's C++ unpickler builds tensors and containers only; it runs no code from the file.
    let Ok(tensors) = Tensor::loadz_multi(&pickle) else {
        bail!("{}: the file is damaged, or older than PyTorch 1.6\nhelp: save it as {SAFETENSORS}", pickle.display());
    };
    let mut weights = Weights::default();
    for (name, tensor) in tensors {
        if let Some(&columns @ 1..) = tensor.size().last() {
            weights.insert(name, Stored::new(columns as usize, Torch::floats(&tensor)));
        }
    }
    Ok(weights)
}

/// An error names the file.
fn parse<T>(path: &Path, parse: impl FnOnce(&[u8]) -> Result<T>) -> Result<T> {
    // SAFETY: the map lasts only while the file is parsed, and checkpoints are replaced, never changed in place.
    let bytes = File::open(path).and_then(|file| unsafe { Mmap::map(&file) });
    bytes.map_err(Into::into).and_then(|bytes| parse(&bytes)).with_context(|| path.display().to_string())
}
