//! A model that is stored as a small update to a checkpoint from elsewhere.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use rand::{RngExt, SeedableRng, rngs::StdRng};
use serde::{Deserialize, Serialize};
use tch::Tensor;

use crate::{
    Model, Source, Stored, Weights,
    backend::Torch,
    network::{POSITION_TABLE, SUBWORD_TABLE},
};

/// After a matrix's name: the factor of its update with a column for each input.
pub(crate) const DOWN: &str = ".down";
/// After a matrix's name: the factor of its update with a column for each output.
pub(crate) const UP: &str = ".up";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Base {
    /// Its name on the Hub, or its folder.
    pub name: String,
    /// A hash of its encoder's biases, which any further training would change.
    pub biases_blake3: String,
}

impl Base {
    fn new(name: &str, checkpoint: &Model) -> Self {
        let mut hasher = blake3::Hasher::new();
        let biases =
            checkpoint.weights.iter().filter(|(name, _)| name.starts_with("encoder.") && name.ends_with("bias"));
        biases.for_each(|(_, bias)| _ = hasher.update(bytemuck::cast_slice(&bias.floats())));
        Self { name: name.to_owned(), biases_blake3: hasher.finalize().to_string() }
    }
}

/// What a new update is stored against.
pub struct Origin {
    base: Base,
    /// Those of the update that training goes on from, if it does not start at the checkpoint.
    factors: Weights,
}

impl Origin {
    /// `model` is what `source` has loaded, and `name` what found it.
    pub fn new(name: &str, source: &Source, model: &Model) -> Result<Self> {
        let Source::Files(files) = source else {
            return Ok(Self { base: Base::new(name, model), factors: Weights::default() });
        };
        let Model { manifest, weights: mut factors, .. } = files.read()?;
        factors.retain(is_factor);
        let base = manifest.base.context("`low_rank` needs a base from elsewhere, or one that is itself an update")?;
        Ok(Self { base, factors })
    }
}

fn is_factor(name: &str) -> bool {
    name.ends_with(DOWN) || name.ends_with(UP)
}

/// Whether training an update leaves this array as the checkpoint has it.
pub(crate) fn is_inherited(name: &str) -> bool {
    name == SUBWORD_TABLE || name == POSITION_TABLE || (name.starts_with("encoder.") && name.ends_with(".weight"))
}

impl Model {
    /// Drops what the checkpoint holds, once a low-rank update has been trained. Two updates become one, of both ranks.
    pub fn into_update_of(mut self, Origin { base, factors }: Origin) -> Self {
        self.weights.retain(|name| !is_inherited(name));
        for (name, earlier) in factors.iter() {
            let later = self.weights.get(name).map(|later| later.floats()).unwrap_or_default();
            let both = [earlier.floats(), later].concat();
            self.weights.insert(name, Stored::new(earlier.columns, both));
        }
        self.tokenizer.clear();
        self.manifest.base = Some(base);
        self
    }

    /// The whole model: its base's arrays, with the updates added to them.
    pub(crate) fn joined_to_base(mut self) -> Result<Self> {
        let Some(base) = self.manifest.base.take() else { return Ok(self) };
        let name = &self.manifest.name;
        let checkpoint = Source::find(Path::new(&base.name)).and_then(|source| source.load());
        let checkpoint = checkpoint.with_context(|| format!("the model {name} needs {}", base.name))?;
        ensure!(Base::new(&base.name, &checkpoint) == base, "{} has changed since {name} was trained on it", base.name);

        for (name, stored) in checkpoint.weights.iter().filter(|(name, _)| is_inherited(name)) {
            let sum = low_rank_update(&self.weights, name, stored)?
                .map(|update| Torch::store(&(update + Torch::copy(stored))));
            self.weights.insert(name, sum.map_or_else(|| stored.clone(), Into::into));
        }
        self.weights.retain(|name| !is_factor(name));
        self.tokenizer = checkpoint.tokenizer;
        self.resize_window(self.manifest.window)?;
        Ok(self)
    }

    /// This model after tuning. `changes` holds differences under the names of its arrays, and low-rank updates.
    ///
    /// A matrix in int8 stays so. Most changes are smaller than its steps and would be rounded away, so it is dithered.
    pub fn updated(&self, changes: &Weights) -> Result<Self> {
        let (mut model, mut rng) = (self.clone(), StdRng::seed_from_u64(0));
        for (name, stored) in self.weights.iter().filter(|(name, _)| name.starts_with("encoder.")) {
            let difference = changes.get(name).ok().map(|_| changes.sized(name, stored.rows, stored.columns));
            let difference = difference.transpose()?.map(|difference| Torch::copy(difference));
            let Some(change) = difference.or(low_rank_update(changes, name, stored)?) else { continue };
            let sum = Torch::store(&(change + Torch::copy(stored)));
            if !(name.ends_with(".weight") && self.weights.is_quantized()) {
                model.weights.insert(name, sum);
                continue;
            }
            let (steps, mut values) = (sum.int8_rows().scales.clone(), sum.floats().into_owned());
            for (row, step) in values.chunks_mut(sum.columns).zip(steps) {
                row.iter_mut().for_each(|value| *value += step * (rng.random::<f32>() - 0.5));
            }
            model.weights.insert(name, Stored::new(sum.columns, values).to_int8());
        }
        Ok(model)
    }
}

/// The product of the two factors that `weights` has for the matrix of this name, if it has them.
fn low_rank_update(weights: &Weights, name: &str, matrix: &Stored) -> Result<Option<Tensor>> {
    let Ok(down) = weights.get(&format!("{name}{DOWN}")) else { return Ok(None) };
    let down = weights.sized(&format!("{name}{DOWN}"), down.rows, matrix.columns)?;
    let up = weights.sized(&format!("{name}{UP}"), down.rows, matrix.rows)?;
    Ok(Some(Torch::copy(up).tr().matmul(&Torch::copy(down))))
}
