//! The settings of `adapt`.

use anyhow::{Result, ensure};
use dateline_packs::{Augmentation, Settings, Tuning, ensure_share};
use serde::{Deserialize, Serialize};

/// `docs/packs.md` describes each setting.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recipe {
    #[serde(flatten)]
    pub tuning: Tuning,
    pub causal: bool,
    pub transport: bool,
    pub fusion: bool,
    pub lambda1: f64,
    pub lambda2: f64,
    pub crf: bool,

    pub steps: usize,
    pub batch: usize,
    pub rate: f64,
    pub encoder_rate: f64,
    pub dropout: f64,
    #[serde(flatten)]
    pub augmentation: Augmentation,
    pub seed: u64,
}

impl Default for Recipe {
    fn default() -> Self {
        Self {
            tuning: Tuning { blocks: Tuning::ALL, rank: 0, taps: 3 },
            causal: true,
            transport: true,
            fusion: true,
            lambda1: 0.01,
            lambda2: 0.01,
            crf: true,
            steps: 400,
            batch: 200,
            rate: 5e-4,
            encoder_rate: 2e-4,
            dropout: 0.5,
            augmentation: Augmentation { swap: 0.7, disguise: 0.2, noise: 0.0 },
            seed: 0,
        }
    }
}

impl Recipe {
    /// The default for an encoder of this depth. One deeper than `compact` does best when it is changed less.
    pub fn best_for(blocks: usize) -> Self {
        if blocks <= 6 {
            return Self::default();
        }
        Self {
            tuning: Tuning { blocks: 2 * blocks / 3, ..Self::default().tuning },
            steps: 220,
            encoder_rate: 1e-4,
            dropout: 0.3,
            augmentation: Augmentation { swap: 0.4, disguise: 0.05, noise: 0.0 },
            ..Self::default()
        }
    }

    /// CSA-NER with nothing added.
    pub fn paper() -> Self {
        let tuning = Tuning { blocks: Tuning::ALL, rank: 0, taps: 1 };
        Self { tuning, crf: false, encoder_rate: 1e-4, augmentation: Augmentation::default(), ..Self::default() }
    }

    /// Fine-tuning under a softmax.
    pub fn plain() -> Self {
        Self { dropout: 0.1, ..Self::paper().without_source() }
    }

    pub fn needs_source(&self) -> bool {
        self.causal || self.transport || self.fusion
    }

    pub fn without_source(self) -> Self {
        Self { causal: false, transport: false, fusion: false, ..self }
    }
}

impl Settings for Recipe {
    fn check(&self) -> Result<()> {
        self.tuning.check()?;
        self.augmentation.check()?;
        ensure_share("dropout", self.dropout)?;
        ensure!(self.steps > 0 && self.batch > 0, "`steps` and `batch` must be at least 1");
        ensure!(self.rate > 0.0 && self.encoder_rate > 0.0, "the learning rates must be above 0");
        ensure!(self.lambda1 >= 0.0 && self.lambda2 >= 0.0, "`lambda1` and `lambda2` cannot be negative");
        Ok(())
    }
}
