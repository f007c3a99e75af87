//! Turns planned passages into what one step of training needs.

use anyhow::Result;
use dateline_neural::{Batch, Model, WindowSize, WordEncoder};
use rand::rngs::StdRng;

use super::{
    augment::{Augmenter, Sample},
    material::{Material, Passage},
    recipe::Augment,
};

pub struct Step {
    pub samples: Vec<Sample>,
    pub student: Batch,
    pub teachers: Vec<Batch>,
}

pub struct Feed<'a> {
    augmenter: Augmenter<'a>,
    student: Reader,
    teachers: Vec<Reader>,
}

/// How one model cuts text up. Whatever its subwords and windows, it gives one row of scores for each word.
struct Reader {
    encoder: WordEncoder,
    window: WindowSize,
}

impl<'a> Feed<'a> {
    pub fn new(material: &'a Material, shares: Augment, student: &Model, teachers: &[Model]) -> Result<Self> {
        let reader = |model: &Model| Ok(Reader { encoder: model.word_encoder()?, window: model.manifest.window });
        let student: Reader = reader(student)?;
        let augmenter = Augmenter::new(material, shares, student.encoder.capitalized_words());
        Ok(Self { augmenter, student, teachers: teachers.iter().map(reader).collect::<Result<_>>()? })
    }

    pub fn step(&self, passages: &[Passage], rng: &mut StdRng) -> Result<Step> {
        let samples: Vec<_> = passages.iter().map(|passage| self.augmenter.sample(passage, rng)).collect();
        let student = self.student.read(&samples, |sample, word| &sample.printed[word])?;
        let teachers = self.teachers.iter().map(|it| it.read(&samples, |sample, word| &sample.tokens[word].text));
        Ok(Step { student, teachers: teachers.collect::<Result<_>>()?, samples })
    }
}

impl Reader {
    fn read(&self, samples: &[Sample], text: impl Fn(&Sample, usize) -> &str) -> Result<Batch> {
        let mut windows = Vec::new();
        for sample in samples {
            let words = 0..sample.tokens.len();
            let subwords = self.encoder.encode(words.clone().map(|word| text(sample, word)))?;
            let sentence_starts = Vec::from_iter(words.clone().filter(|&word| sample.tokens[word].opens_sentence));
            windows.extend(self.window.cut(&subwords, &sentence_starts, words));
        }
        Ok(windows.iter().collect())
    }
}

/// Groups passages into batches of about `words` words.
pub fn batches(plan: &[Passage], words: usize) -> Vec<&[Passage]> {
    let mut sum = 0;
    let is_last = |passage: &Passage| {
        sum = sum % words + passage.words.len();
        sum >= words
    };
    plan.split_inclusive(is_last).collect()
}
