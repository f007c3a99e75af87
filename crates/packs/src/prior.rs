//! A prior on disk: `NAME.json` and `NAME.safetensors`.

use std::{io::Write, path::Path};

use anyhow::{Result, ensure};
use dateline_neural::{Weights, replace_file};
use serde::{Deserialize, Serialize};

const FORMAT: &str = "dateline-prior/1";

/// What has been learned from a source corpus for one model, so that the corpus is not needed again.
pub struct Prior {
    pub model_hash: String,
    pub weights: Weights,
}

#[derive(Serialize, Deserialize)]
struct Manifest {
    format: String,
    model_hash: String,
}

impl Prior {
    /// Writes `NAME.json` and `NAME.safetensors`.
    pub fn save(&self, folder: &Path, name: &str) -> Result<()> {
        let manifest = Manifest { format: FORMAT.to_owned(), model_hash: self.model_hash.clone() };
        let manifest = (serde_json::to_string_pretty(&manifest)? + "\n").into_bytes();
        [("safetensors", self.weights.to_safetensors()?), ("json", manifest)].iter().try_for_each(
            |(extension, bytes)| {
                replace_file(&folder.join(name).with_extension(extension), |file| Ok(file.write_all(bytes)?))
            },
        )
    }

    pub fn from_bytes(manifest: &[u8], weights: &[u8]) -> Result<Self> {
        let Manifest { format, model_hash } = serde_json::from_slice(manifest)?;
        ensure!(format == FORMAT, "the format is `{format}`, and this version of dateline reads `{FORMAT}`");
        Ok(Self { model_hash, weights: Weights::from_safetensors(weights)? })
    }
}
