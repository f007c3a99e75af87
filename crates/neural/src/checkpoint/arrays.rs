//! Gives a checkpoint's arrays the names and the layout of our network.

use std::sync::Arc;

use anyhow::{Result, ensure};

use super::Config;
use crate::{
    Stored, Weights,
    network::{CASING_TABLE, POSITION_TABLE, SCORES, SUBWORD_TABLE},
    subwords::CASINGS,
};

/// Each layer of a block: our name, our name for its first array, and the layers of theirs that it joins.
const BLOCK: [(&str, &str, &[&str]); 6] = [
    ("projections", "weight", &["attention.self.query", "attention.self.key", "attention.self.value"]),
    ("merge", "weight", &["attention.output.dense"]),
    ("attention_norm", "gain", &["attention.output.LayerNorm"]),
    ("expand", "weight", &["intermediate.dense"]),
    ("contract", "weight", &["output.dense"]),
    ("output_norm", "gain", &["output.LayerNorm"]),
];

/// Arrays under the checkpoint's own names.
pub(super) struct Arrays(pub Weights);

impl Arrays {
    /// A sentence classifier has a pooler or a deeper head in its place.
    pub fn has_classifier(&self) -> bool {
        self.get("classifier.weight").is_ok()
    }

    pub fn rename(&self, config: &Config) -> Result<Weights> {
        let width = config.hidden_size;
        let mut weights = Weights::default();
        weights.insert(SUBWORD_TABLE, self.get("embeddings.word_embeddings.weight")?.clone());
        weights.insert(CASING_TABLE, Stored::filled(CASINGS, width.max(1), 0.0));

        // Every subword is of the first token type, so that embedding is folded into the positions.
        let token_types = self.get("embeddings.token_type_embeddings.weight")?;
        let positions = self.get("embeddings.position_embeddings.weight")?;
        let fits = [token_types, positions].iter().all(|table| table.columns == width && table.rows > 0);
        ensure!(fits && positions.rows == config.max_position_embeddings, "the weights do not fit config.json");
        let mut table = positions.floats()[config.first_position() * width..].to_vec();
        table.chunks_mut(width).for_each(|row| token_types.add_row_to(0, row));
        weights.insert(POSITION_TABLE, Stored::new(width, table));

        self.copy(&mut weights, "encoder.norm", "gain", &["embeddings.LayerNorm".into()])?;
        for index in 0..config.num_hidden_layers {
            for (ours, first, theirs) in BLOCK {
                let theirs: Vec<_> = theirs.iter().map(|name| format!("encoder.layer.{index}.{name}")).collect();
                self.copy(&mut weights, &format!("encoder.{index}.{ours}"), first, &theirs)?;
            }
        }
        if self.has_classifier() {
            self.copy(&mut weights, SCORES, "weight", &["classifier".into()])?;
        }
        Ok(weights)
    }

    /// Checkpoints differ in their prefix, and older ones in what they call a normalisation's arrays.
    fn get(&self, name: &str) -> Result<&Arc<Stored>> {
        let older = name.replace("LayerNorm.weight", "LayerNorm.gamma").replace("LayerNorm.bias", "LayerNorm.beta");
        let mut spellings =
            ["bert.", "roberta.", ""].into_iter().flat_map(|it| [it.to_owned() + name, it.to_owned() + &older]);
        spellings.find_map(|name| self.0.get(&name).ok()).map_or_else(|| self.0.get(name), Ok)
    }

    fn copy(&self, weights: &mut Weights, ours: &str, first: &str, theirs: &[String]) -> Result<()> {
        for (our_part, their_part) in [(first, "weight"), ("bias", "bias")] {
            let parts = theirs.iter().map(|name| self.get(&format!("{name}.{their_part}")));
            let joined = match &parts.collect::<Result<Vec<_>>>()?[..] {
                [only] => Arc::clone(only),
                parts => {
                    let values = Vec::from_iter(parts.iter().map(|part| part.floats())).concat();
                    Arc::new(Stored::new(if our_part == "weight" { parts[0].columns } else { values.len() }, values))
                }
            };
            weights.insert(format!("{ours}.{our_part}"), joined);
        }
        Ok(())
    }
}
