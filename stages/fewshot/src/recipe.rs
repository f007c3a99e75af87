//! The settings of `teach`.

use anyhow::{Result, ensure};
use dateline_packs::{Augmentation, Settings, Tuning, ensure_share};
use serde::{Deserialize, Serialize};

use crate::Prototypes;

/// `docs/packs.md` describes each setting.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recipe {
    #[serde(flatten)]
    pub tuning: Tuning,
    pub extractor: bool,
    pub convolution: bool,
    pub hidden: u16,
    pub longest: u8,
    pub prototypes: Prototypes,
    pub embedding: u16,
    pub source_words: usize,
    pub source_steps: usize,

    pub steps: usize,
    pub batch: usize,
    pub rate: f64,
    pub encoder_rate: f64,
    pub dropout: f64,
    pub words: usize,
    pub background: f64,
    #[serde(flatten)]
    pub augmentation: Augmentation,
    pub seed: u64,

    pub tagger: f64,
    pub lean: f64,
    pub threshold: f64,
}

impl Default for Recipe {
    fn default() -> Self {
        Self {
            tuning: Tuning { blocks: 0, rank: 16, taps: 3 },
            extractor: true,
            convolution: true,
            hidden: 64,
            longest: 20,
            prototypes: Prototypes::Kl,
            embedding: 128,
            source_words: 60_000,
            source_steps: 600,
            steps: 220,
            batch: 300,
            rate: 3e-4,
            encoder_rate: 1e-3,
            dropout: 0.5,
            words: 4000,
            background: 0.7,
            augmentation: Augmentation { swap: 0.5, disguise: 0.15, noise: 0.01 },
            seed: 0,
            tagger: 0.6,
            lean: 1.0,
            threshold: 0.35,
        }
    }
}

impl Recipe {
    /// The paper's method and sizes, with nothing added but a way to reject a span.
    pub fn paper() -> Self {
        Self {
            tuning: Tuning { blocks: Tuning::ALL, rank: 0, taps: 1 },
            hidden: 150,
            rate: 1e-3,
            encoder_rate: 2e-5,
            dropout: 0.2,
            background: 0.0,
            augmentation: Augmentation::default(),
            tagger: 0.0,
            ..Self::default()
        }
    }

    /// For a base-size encoder with a source corpus. Its extractor is good already, and longer tuning only spoils it.
    pub fn spans() -> Self {
        Self { steps: 20, words: 2000, background: 0.0, tagger: 0.0, threshold: 0.45, ..Self::default() }
    }

    /// The settings that training on a source corpus depends on; the others have their defaults.
    pub fn for_source(self) -> Self {
        let Self { tuning, extractor, convolution, hidden, longest, prototypes, embedding, .. } = self;
        let Self { source_words, source_steps, encoder_rate, .. } = self;
        let fixed = Self { source_words, source_steps, encoder_rate, tagger: 0.0, ..Self::default() };
        Self { tuning, extractor, convolution, hidden, longest, prototypes, embedding, ..fixed }
    }

    /// How many words of background are mixed with examples of this many words.
    pub(crate) fn background_words(&self, example_words: usize) -> usize {
        (self.words.max(example_words) as f64 * self.background) as usize
    }

    /// Whether an extractor that was trained under `other` has the sizes that this recipe needs.
    pub fn fits(&self, other: &Self) -> bool {
        let sizes = |it: &Self| (it.tuning.taps, it.hidden, it.longest, it.embedding);
        sizes(self) == sizes(other)
    }
}

impl Settings for Recipe {
    fn check(&self) -> Result<()> {
        self.tuning.check()?;
        self.augmentation.check()?;
        ensure_share("dropout", self.dropout)?;
        ensure_share("tagger", self.tagger)?;
        ensure_share("threshold", self.threshold)?;
        let sizes = [self.hidden.into(), self.longest.into(), self.embedding.into(), self.batch, self.words];
        ensure!(!sizes.contains(&0), "`hidden`, `longest`, `embedding`, `batch` and `words` must be at least 1");
        ensure!(self.rate > 0.0 && self.encoder_rate > 0.0, "the learning rates must be above 0");
        ensure!((0.0..=10.0).contains(&self.background), "`background` must lie between 0 and 10");
        ensure!(self.extractor || self.tagger == 0.0, "`extractor=false` needs `tagger=0`");
        Ok(())
    }
}
