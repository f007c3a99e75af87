//! A recipe: what to train, on which files, and how. `docs/training.md` describes each key.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use dateline_neural::{BlockShape, Manifest, WindowSize, train::Rates};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Recipe {
    pub name: String,
    pub languages: Vec<String>,
    /// The model to start from.
    pub base: String,
    /// Models whose averaged scores are imitated on all the text.
    #[serde(default)]
    pub teachers: Vec<String>,
    #[serde(skip_serializing)]
    pub train: Vec<PathBuf>,
    #[serde(default, skip_serializing)]
    pub dev: Vec<PathBuf>,
    /// Groups of files labelled by other guidelines. Each group trains a layer of its own, which is then dropped.
    #[serde(default, skip_serializing)]
    pub auxiliary: Vec<Vec<PathBuf>>,
    /// More text to imitate the teachers on. Its labels are not read.
    #[serde(default, skip_serializing)]
    pub unlabelled: Vec<PathBuf>,
    #[serde(default)]
    pub network: Network,
    pub prune: Option<Prune>,
    pub vocabulary: Option<Vocabulary>,
    #[serde(default)]
    pub training: Training,
    #[serde(default)]
    pub augment: Augment,
}

/// What is not given is as the base has it, if dateline trained the base.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Network {
    /// In subwords.
    pub window: Option<usize>,
    pub context: Option<usize>,
    /// How many of the encoder's layers see every subword, and not only the first of each word.
    pub subword_layers: Option<usize>,
    pub stacked_blocks: Option<usize>,
    pub low_rank: usize,
}

impl Network {
    pub(super) fn window(self, base: &Manifest) -> WindowSize {
        let usual = WindowSize { subwords: base.window.subwords.min(192), context: 12 };
        let usual = if base.is_foreign() { usual } else { base.window };
        WindowSize { subwords: self.window.unwrap_or(usual.subwords), context: self.context.unwrap_or(usual.context) }
    }

    /// The paper's 128 dimensions, over 4 heads: its 12 do not divide them.
    pub(super) fn stack(self, base: &Manifest) -> BlockShape {
        let blocks = self.stacked_blocks.or(base.shape.stack.map(|stack| stack.blocks)).unwrap_or(2);
        BlockShape { blocks, width: 128, heads: 4, head_size: 32, inner: 512 }
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Prune {
    pub layers: usize,
    pub heads: usize,
    pub inner: usize,
    /// How many short spells of training come between the base's size and this one.
    #[serde(default)]
    pub rounds: usize,
}

/// With this table, the embeddings are stored in two bits.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Vocabulary {
    pub size: usize,
    /// How many of those are whole words that the base cuts up.
    #[serde(default)]
    pub new_words: usize,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Training {
    pub epochs: f64,
    /// In words.
    pub batch: usize,
    pub learning_rate: f64,
    pub head_learning_rate: f64,
    /// At 0, the subword embeddings stay as they are.
    pub embedding_learning_rate: f64,
    /// How many of the encoder's first layers stay as they are.
    pub frozen_layers: usize,
    pub dropout: f64,
    pub seed: u64,
    /// The passages of auxiliary and unlabelled text in an epoch, for each passage of `train`.
    pub mix: f64,
    pub temperature: f32,
    /// The weight of the squared distance to the first teacher's hidden states.
    pub states: f64,
}

impl Default for Training {
    fn default() -> Self {
        Self {
            epochs: 5.0,
            batch: 600,
            learning_rate: 5e-5,
            head_learning_rate: 5e-4,
            embedding_learning_rate: 0.0,
            frozen_layers: 0,
            dropout: 0.1,
            seed: 1,
            mix: 1.0,
            temperature: 2.0,
            states: 0.0,
        }
    }
}

impl Training {
    pub(super) fn rates(self) -> Rates {
        Rates { embeddings: self.embedding_learning_rate, encoder: self.learning_rate, head: self.head_learning_rate }
    }
}

/// How often each change is made to the text, from 0 to 1.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Augment {
    /// Of mentions.
    pub swap: f64,
    /// Of passages, as are the rest.
    pub noise: f64,
    pub breaks: f64,
    pub capitals: f64,
    pub junk: f64,
    pub invent: f64,
}

impl Default for Augment {
    fn default() -> Self {
        Self { swap: 0.2, noise: 0.3, breaks: 0.1, capitals: 0.1, junk: 0.05, invent: 0.0 }
    }
}

impl Recipe {
    /// Refuses at once what would otherwise fail, or do nothing, an hour into training.
    pub fn check(&self) -> Result<()> {
        let (training, Augment { swap, noise, breaks, capitals, junk, invent }) = (self.training, self.augment);
        ensure!(!self.train.is_empty(), "`train` names no file");
        ensure!(training.epochs > 0.0 && training.epochs <= 1000.0, "`epochs` must be above 0 and at most 1000");
        ensure!(training.batch > 0, "`batch` must be 1 or more");
        let rates = training.learning_rate.min(training.head_learning_rate);
        ensure!(rates > 0.0 && training.embedding_learning_rate >= 0.0, "a learning rate is not positive");
        ensure!((0.0..1.0).contains(&training.dropout), "`dropout` must be at least 0 and less than 1");
        ensure!(training.temperature > 0.0, "`temperature` is not positive");
        ensure!((0.0..=100.0).contains(&training.mix), "`mix` must be from 0 to 100");
        let shares = [swap, noise, breaks, capitals, junk, invent];
        ensure!(shares.iter().all(|share| (0.0..=1.0).contains(share)), "each share in [augment] must be from 0 to 1");
        let needs_teachers = !self.unlabelled.is_empty() || training.states > 0.0 || invent > 0.0;
        ensure!(!needs_teachers || !self.teachers.is_empty(), "`unlabelled`, `states` and `invent` need `teachers`");
        let reshapes = self.prune.is_some() || self.vocabulary.is_some() || training.embedding_learning_rate > 0.0;
        ensure!(
            self.network.low_rank == 0 || !reshapes,
            "`low_rank` leaves the base whole, so it cannot go with [prune], [vocabulary] or `embedding_learning_rate`"
        );
        Ok(())
    }
}
