//! The CRFs' loss against gold tags and against teachers, with its gradient.
//!
//! As in decoding, the coarse layer covers the whole passage, and each other layer only the inside of the mentions.

use std::ops::Range;

use dateline_neural::{Crf, Expectations, Manifest, TypedSpan};

use super::{
    augment::Sample,
    material::{LAYERS, mentions},
};
use crate::layer::{Layer, layer_scores};

pub struct Criterion<'a> {
    pub manifest: &'a Manifest,
    pub crfs: &'a [Crf],
    /// The same at the temperature.
    pub soft_crfs: &'a [Crf],
    pub teacher_crfs: &'a [Crf],
    pub temperature: f32,
}

/// A loss, and its derivatives by what the CRFs are given.
pub struct Gradient {
    pub loss: f32,
    pub scores: Vec<f32>,
    /// Of all layers, one after another.
    pub transitions: Vec<f32>,
}

impl Gradient {
    /// That of two passages, this one first.
    pub fn followed_by(mut self, next: Self) -> Self {
        self.loss += next.loss;
        self.scores.extend(next.scores);
        self.transitions.iter_mut().zip(next.transitions).for_each(|(sum, part)| *sum += part);
        self
    }
}

impl Criterion<'_> {
    /// `rows` holds the scores of the sample's words, and `taught` the teachers' at the temperature, if there are any.
    pub fn judge(&self, sample: &Sample, rows: &[f32], taught: Option<&[f32]>) -> Gradient {
        let transitions = vec![0.0; self.first_transition(self.crfs.len())];
        let mut total = Gradient { loss: 0.0, scores: vec![0.0; rows.len()], transitions };
        let (all, gold) = (0..sample.tokens.len(), mentions(&sample.tokens));
        for (slot, layer) in sample.labelling.iter().enumerate().filter_map(|(slot, layer)| Some((slot, (*layer)?))) {
            for words in regions(slot, &all, &gold) {
                let path = Vec::from_iter(sample.tokens[words.clone()].iter().map(|token| token.tags[slot]));
                let target = Expectations::of_path(&path, self.manifest.layers[layer].tag_count());
                self.add(&mut total, rows, layer, words, &target, false);
            }
        }
        let Some(taught) = taught else { return total };
        let taught_scores = |layer, words| self.scores(taught, taught.len() / all.len(), layer, words);
        let coarse = Layer::Coarse as usize;
        let found = TypedSpan::read(&self.teacher_crfs[coarse].best_path(&taught_scores(coarse, all.clone())));
        // A teacher misses most nested mentions, and on all the text would outweigh the few gold ones.
        for layer in (0..LAYERS).filter(|&layer| layer != Layer::Nested as usize) {
            for words in regions(layer, &all, &found) {
                let target = self.teacher_crfs[layer].posterior(&taught_scores(layer, words.clone())).expectations();
                self.add(&mut total, rows, layer, words, &target, true);
            }
        }
        total
    }

    fn scores(&self, rows: &[f32], width: usize, layer: usize, words: Range<usize>) -> Vec<f32> {
        let mut scores = layer_scores(rows, width, words, &self.manifest.columns(layer));
        self.crfs[layer].open(&mut scores);
        scores
    }

    fn add(
        &self,
        total: &mut Gradient,
        rows: &[f32],
        layer: usize,
        words: Range<usize>,
        target: &Expectations,
        soft: bool,
    ) {
        let (crfs, temperature) = if soft { (self.soft_crfs, self.temperature) } else { (self.crfs, 1.0) };
        let (width, columns) = (self.manifest.tag_count(), self.manifest.columns(layer));
        let mut scores = self.scores(rows, width, layer, words.clone());
        scores.iter_mut().for_each(|score| *score /= temperature);
        let (loss, gradient) = crfs[layer].loss(&scores, target);

        // The loss at a temperature counts by its square, which keeps the size of its gradient.
        let weight = temperature * weight(layer);
        total.loss += weight * temperature * loss;
        let add = |(sum, part): (&mut f32, &f32)| *sum += weight * part;
        let rows = total.scores[words.start * width..].chunks_exact_mut(width);
        rows.flat_map(|row| &mut row[columns.clone()]).zip(&gradient.tags).for_each(add);
        total.transitions[self.first_transition(layer)..].iter_mut().zip(&gradient.transitions).for_each(add);
    }

    fn first_transition(&self, layer: usize) -> usize {
        self.manifest.layers[..layer].iter().map(|layer| layer.tag_count().pow(2)).sum()
    }
}

/// The coarse layer decides where the mentions are. One mention in twenty has another nested in it.
fn weight(layer: usize) -> f32 {
    match Layer::ALL.get(layer) {
        Some(Layer::Coarse) => 1.0,
        Some(Layer::Nested) => 2.5,
        _ => 0.4,
    }
}

/// The runs of words on which the layer at this place of [`Layer::ALL`] is judged.
fn regions(slot: usize, all: &Range<usize>, mentions: &[TypedSpan]) -> Vec<Range<usize>> {
    match Layer::ALL[slot] {
        Layer::Coarse => vec![all.clone()],
        _ => mentions.iter().map(|mention| mention.words.clone()).collect(),
    }
}
