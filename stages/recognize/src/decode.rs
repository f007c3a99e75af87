//! From tag scores to mentions.
//!
//! The coarse layer decides where the mentions are. The other five are read inside each mention only, so that the
//! layers cannot contradict each other.

use std::{collections::HashMap, iter::repeat, ops::Range};

use anyhow::{Result, ensure};
use dateline_document::{Mention, Metonymy, Part, StageName};
use dateline_neural::{Crf, Input, Manifest, Tag, TypedSpan};

use crate::{
    calibration,
    layer::{Layer, layer_scores},
};

/// F1 gains from a span that is right about half as often as F1 itself, or more.
const LEAST_PROBABILITY: f32 = 0.42;
/// F1 is lower on the nested layer, whose probabilities are also too low.
const LEAST_NESTED_PROBABILITY: f32 = 0.15;
/// A name that is this likely in one place adds the bonus to its log-odds in the others.
const SURE: f32 = 0.7;
const REPEAT_BONUS: f32 = 2.0;

/// A span and its probability.
type Likely = (TypedSpan, f32);

pub struct Decoder {
    /// In the order of [`Layer::ALL`].
    layers: Vec<LayerDecoder>,
    calibration: [f32; 2],
}

struct LayerDecoder {
    crf: Crf,
    types: Vec<String>,
    columns: Range<usize>,
    /// Of a row of all layers' scores.
    width: usize,
}

impl Decoder {
    pub fn new(manifest: &Manifest, crfs: Vec<Crf>) -> Result<Self> {
        let names = Layer::ALL.map(Layer::name);
        let own = manifest.layers.iter().take(names.len()).map(|layer| &layer.name);
        ensure!(own.eq(names), "its layers are not {}", names.join(", "));
        let layer = |(index, crf): (usize, Crf)| LayerDecoder {
            crf,
            types: manifest.layers[index].types.clone(),
            columns: manifest.columns(index),
            width: manifest.tag_count(),
        };
        Ok(Self { layers: crfs.into_iter().enumerate().map(layer).collect(), calibration: manifest.calibration })
    }

    /// `rows` holds the scores of every word. The mentions have no surfaces or boxes yet.
    pub fn mentions(&self, input: &Input, rows: &[f32]) -> Vec<Mention> {
        let coarse = self.layer(Layer::Coarse);
        let least = calibration::shift(LEAST_PROBABILITY, -REPEAT_BONUS);
        let spans = input.paragraphs.iter().flat_map(|paragraph| coarse.spans(rows, paragraph, least));
        let mut spans = favour_repeated_names(input, spans.collect());
        spans.retain(|&(_, probability)| probability >= LEAST_PROBABILITY);
        let mention = |(span, probability): Likely| Mention {
            confidence: calibration::apply(self.calibration, probability),
            ..self.describe(input, rows, &span.words, &coarse.types[span.kind])
        };
        without_overlaps(spans).into_iter().map(mention).collect()
    }

    fn describe(&self, input: &Input, rows: &[f32], words: &Range<usize>, kind: &str) -> Mention {
        let refine = |layer, coarse: &str| {
            let refines = |fine: &str| fine.split('.').next().is_some_and(|head| head.eq_ignore_ascii_case(coarse));
            self.layer(layer).best_type(rows, words, refines).map(|(fine, _)| fine.to_owned())
        };
        let reading = self.layer(Layer::Metonymic).best_type(rows, words, |_| true).filter(|&(_, lead)| lead > 0.0);
        Mention {
            span: input.span(words.clone()),
            kind: kind.to_owned(),
            fine_type: refine(Layer::Fine, kind),
            stage: StageName::Recognize.to_string(),
            metonymic: reading.map(|(kind, _)| Metonymy {
                kind: kind.to_owned(),
                fine_type: refine(Layer::MetonymicFine, kind),
                ..Metonymy::default()
            }),
            components: self.layer(Layer::Components).parts(input, rows, words, LEAST_PROBABILITY),
            nested: self.layer(Layer::Nested).parts(input, rows, words, LEAST_NESTED_PROBABILITY),
            ..Mention::default()
        }
    }

    fn layer(&self, layer: Layer) -> &LayerDecoder {
        &self.layers[layer as usize]
    }
}

/// Raises the probability of each span whose words are surely a name of its type elsewhere in the document.
fn favour_repeated_names(input: &Input, mut spans: Vec<Likely>) -> Vec<Likely> {
    let name = |span: &TypedSpan| (input.subwords.of(&span.words), span.kind);
    let mut sure = HashMap::<_, usize>::new();
    for (span, _) in spans.iter().filter(|&&(_, probability)| probability >= SURE) {
        *sure.entry(name(span)).or_default() += 1;
    }
    for (span, probability) in &mut spans {
        if sure.get(&name(span)).is_some_and(|&count| count > usize::from(*probability >= SURE)) {
            *probability = calibration::shift(*probability, REPEAT_BONUS);
        }
    }
    spans
}

/// Of two spans that overlap, the likelier stays. They must be in order.
fn without_overlaps(spans: Vec<Likely>) -> Vec<Likely> {
    let mut kept = Vec::<Likely>::new();
    for (span, probability) in spans {
        match kept.last_mut().filter(|(last, _)| last.words.end > span.words.start) {
            Some(rival) if rival.1 < probability => *rival = (span, probability),
            Some(_) => {}
            None => kept.push((span, probability)),
        }
    }
    kept
}

impl LayerDecoder {
    /// This layer's scores for a run of words that no span enters from before.
    fn scores(&self, rows: &[f32], words: &Range<usize>) -> Vec<f32> {
        let mut scores = layer_scores(rows, self.width, words.clone(), &self.columns);
        self.crf.open(&mut scores);
        scores
    }

    /// The spans that are likely over all paths, in order. They may overlap.
    ///
    /// The best single path would also hold the unlikely spans of a passage where it is only the least bad.
    fn spans(&self, rows: &[f32], words: &Range<usize>, least: f32) -> Vec<Likely> {
        let mut spans = self.crf.posterior(&self.scores(rows, words)).spans(least);
        for (span, _) in &mut spans {
            span.words = words.start + span.words.start..words.start + span.words.end;
        }
        spans
    }

    /// The allowed type that best fits the words as one span, and its lead over no span at all.
    fn best_type(&self, rows: &[f32], words: &Range<usize>, allowed: impl Fn(&str) -> bool) -> Option<(&str, f32)> {
        let scores = self.scores(rows, words);
        let outside = self.crf.path_score(&scores, repeat(Tag::OUTSIDE));
        let lead = |kind| self.crf.path_score(&scores, TypedSpan { words: words.clone(), kind }.tags()) - outside;
        let types = self.types.iter().enumerate().filter(|(_, name)| allowed(name));
        types.map(|(kind, name)| (name.as_str(), lead(kind))).max_by(|a, b| a.1.total_cmp(&b.1))
    }

    fn parts(&self, input: &Input, rows: &[f32], words: &Range<usize>, least: f32) -> Vec<Part> {
        let part = |(span, _): Likely| Part {
            span: input.span(span.words),
            kind: self.types[span.kind].clone(),
            ..Part::default()
        };
        without_overlaps(self.spans(rows, words, least)).into_iter().map(part).collect()
    }
}

#[cfg(test)]
mod tests {
    use dateline_neural::Subwords;

    use super::*;

    #[test]
    fn a_sure_name_favours_its_repeats_of_the_same_type_and_not_itself() {
        let subwords = Subwords { ids: vec![7, 7, 7, 8], starts: (0..5).collect(), capitals: vec![], frame: [0; 2] };
        let input = Input { subwords, spans: vec![], sentence_starts: vec![], paragraphs: vec![] };
        let spans = [(0, 0, 0.8), (1, 0, 0.2), (2, 1, 0.2), (3, 0, 0.2)];
        let spans = spans.map(|(word, kind, probability)| (TypedSpan { words: word..word + 1, kind }, probability));

        let favoured = favour_repeated_names(&input, spans.into());

        assert_eq!(Vec::from_iter(favoured.iter().map(|span| (span.1 * 100.0).round())), [80.0, 65.0, 20.0, 20.0]);
    }
}
