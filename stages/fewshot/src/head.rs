//! From a word's features to typed spans: the extractor proposes, the prototypes classify, and a tagger has a vote.

use std::{collections::BTreeSet, ops::Range};

use dateline_neural::{Crf, TypedSpan, backend::Torch};
use dateline_packs::{Arrays, Example, Finder, Found, Tagging, Tuning, end_to_end, unit_rows};
use rand::Rng;
use tch::{Kind, Tensor};

use crate::{
    Recipe,
    extractor::{Extractor, IMPOSSIBLE},
    prototypes::{self, Support},
};

pub(crate) const SPANS: &str = "words.spans";
const TAGS: &str = "words.tags";
/// The embeddings and the types of the spans that a pack compares others with.
pub(crate) const SUPPORT: [&str; 2] = ["fixed.support.spans", "fixed.support.kinds"];
/// The log-odds above which the extractor proposes a span.
const PROPOSED: f32 = -2.5;

#[derive(Clone)]
pub struct Head {
    pub(crate) recipe: Recipe,
    types: Vec<String>,
    /// Spans nest only if the examples' do.
    nested: bool,
}

impl Head {
    pub fn new(recipe: Recipe, examples: &[Example]) -> Self {
        Self { recipe, types: Example::types(examples), nested: examples.iter().any(Example::has_nested_marks) }
    }

    fn extractor(&self) -> Extractor {
        let Recipe { hidden, longest, convolution, .. } = self.recipe;
        Extractor { hidden: hidden.into(), longest: longest.into(), convolution }
    }

    pub(crate) fn tagging(&self) -> Option<Tagging> {
        (self.recipe.tagger > 0.0).then_some(Tagging { types: self.types.len(), crf: true })
    }

    /// Adds whichever arrays are missing.
    pub(crate) fn initialize(&self, arrays: &mut Arrays, features: i64, rng: &mut impl Rng) {
        let width = 2 * i64::from(self.recipe.hidden) + i64::from(self.recipe.embedding);
        arrays.draw_linear(SPANS, features, width, 1.0, rng);
        prototypes::initialize(arrays);
        if self.recipe.extractor {
            self.extractor().initialize(arrays, rng);
        }
        if let Some(tagging) = self.tagging() {
            arrays.draw_linear(TAGS, features, 3 * tagging.columns(), 0.0, rng);
            tagging.initialize(arrays);
        }
    }

    /// The extractor's log-odds, by first word and length.
    pub(crate) fn band(&self, arrays: &Arrays, rows: &Tensor, lengths: &[usize]) -> Tensor {
        let hidden = self.recipe.hidden.into();
        self.extractor().scores(arrays, &rows.narrow(1, 0, hidden), &rows.narrow(1, hidden, hidden), lengths)
    }

    /// The place of a span in the flattened band, unless it is too long to have one.
    pub(crate) fn cell(&self, words: &Range<usize>) -> Option<usize> {
        let longest = usize::from(self.recipe.longest);
        (words.len() <= longest).then(|| words.start * longest + words.len() - 1)
    }

    pub(crate) fn span_of(&self, cell: usize) -> Range<usize> {
        let longest = usize::from(self.recipe.longest);
        cell / longest..cell / longest + cell % longest + 1
    }

    /// For each span, the direction of the mean of its words.
    pub(crate) fn embed(&self, arrays: &Arrays, rows: &Tensor, spans: &[Range<usize>]) -> Tensor {
        let words = rows.narrow(1, 2 * i64::from(self.recipe.hidden), self.recipe.embedding.into());
        let owners =
            arrays.indices(spans.iter().enumerate().flat_map(|(span, words)| words.clone().map(move |_| span)));
        let sums = Tensor::zeros([spans.len() as i64, self.recipe.embedding.into()], (Kind::Float, rows.device()));
        unit_rows(&sums.index_add(0, &owners, &words.index_select(0, &arrays.indices(spans.iter().cloned().flatten()))))
    }

    /// A word's tag scores, to which the word before it and the word after it add.
    pub(crate) fn tag_scores(&self, arrays: &Arrays, tagging: Tagging, rows: &Tensor, lean: f64) -> Tensor {
        let (words, width) = (rows.size()[0], tagging.columns());
        let padded = rows.narrow(1, rows.size()[1] - 3 * width, 3 * width).constant_pad_nd([0, 0, 1, 1]);
        let part = |place: i64| padded.narrow(0, place, words).narrow(1, place * width, width);
        tagging.scores(arrays, &(part(1) + (part(0) + part(2)) * 0.5), lean)
    }

    /// For each span, the probability of each type and then of none.
    fn classify(&self, arrays: &Arrays, rows: &Tensor, spans: &[Range<usize>]) -> Tensor {
        let [known, kinds] = SUPPORT.map(|name| arrays[name].shallow_clone());
        let queries = self.embed(arrays, rows, spans);
        Support { spans: known, kinds }.logits(arrays, &queries, self.recipe.prototypes).softmax(1, None)
    }

    /// The spans that the extractor or the tagger finds likely, in the order of the text.
    fn propose(&self, band: &[f32], tagger: Option<&Tagger>, runs: &[Range<usize>]) -> Vec<Range<usize>> {
        let extracted = (0..band.len()).filter(|&cell| band[cell] > PROPOSED).map(|cell| self.span_of(cell));
        let mut proposed: BTreeSet<_> = extracted.map(|words| (words.start, words.end)).collect();
        if let Some(Tagger { decoder, scores }) = tagger {
            for (run, scores) in runs.iter().zip(scores) {
                let spans = TypedSpan::read(&decoder.best_path(scores)).into_iter();
                proposed.extend(spans.map(|span| (run.start + span.words.start, run.start + span.words.end)));
            }
        }
        proposed.into_iter().map(|(start, end)| start..end).collect()
    }

    /// The paper's ablation: each word is classified alone, and neighbours of one type are joined.
    fn find_by_word(&self, arrays: &Arrays, rows: &Tensor, runs: &[Range<usize>]) -> Vec<Found> {
        let words: Vec<_> = (0..rows.size()[0] as usize).map(|word| word..word + 1).collect();
        let (confidences, kinds) = self.classify(arrays, rows, &words).max_dim(1, false);
        let (confidences, kinds) = (Torch::floats(&confidences), Torch::floats(&kinds));
        let mut found = Vec::new();
        for (run, words) in runs.iter().enumerate() {
            let mut start = 0;
            for alike in kinds[words.clone()].chunk_by(|a, b| a == b) {
                let span = TypedSpan { words: start..start + alike.len(), kind: alike[0] as usize };
                let confidence = confidences[words.start + start];
                found.extend((span.kind < self.types.len()).then_some(Found { run, span, confidence }));
                start += alike.len();
            }
        }
        found
    }

    /// Takes the most likely spans first, of those that reach the threshold and cross no other.
    fn choose(&self, mut candidates: Vec<Candidate>) -> Vec<Found> {
        candidates.sort_by(|a, b| b.outer.found.confidence.total_cmp(&a.outer.found.confidence));
        let passes = |verdict: &&Verdict| f64::from(verdict.any_type) >= self.recipe.threshold;
        let mut chosen: Vec<Found> = Vec::new();
        for Verdict { found, .. } in candidates.iter().map(|it| &it.outer).filter(passes) {
            if !chosen.iter().any(|other| meet(found, other)) {
                chosen.push(found.clone());
            }
        }
        let outer = chosen.len();
        for Verdict { found, .. } in candidates.iter().filter(|_| self.nested).map(|it| &it.inner).filter(passes) {
            let fits = |other: &Found| !meet(found, other) || holds(found, other) || holds(other, found);
            if chosen[..outer].iter().any(|other| meet(found, other)) && chosen.iter().all(fits) {
                chosen.push(found.clone());
            }
        }
        chosen.sort_by_key(|found| (found.span.words.start, usize::MAX - found.span.words.end));
        chosen
    }
}

struct Tagger {
    decoder: Crf,
    /// For each run of words.
    scores: Vec<Vec<f32>>,
}

/// A span as judged with the tagger's vote, and without it for where it would nest, which the tagger cannot.
struct Candidate {
    outer: Verdict,
    inner: Verdict,
}

struct Verdict {
    /// The span under its best type.
    found: Found,
    /// The sum of its confidences under all types.
    any_type: f32,
}

impl Verdict {
    fn new(by_type: Vec<Found>) -> Self {
        let any_type = by_type.iter().map(|found| found.confidence).sum();
        let best = by_type.into_iter().max_by(|a, b| a.confidence.total_cmp(&b.confidence));
        Self { found: best.expect("a pack has a type"), any_type }
    }
}

fn meet(first: &Found, second: &Found) -> bool {
    first.span.words.start < second.span.words.end && second.span.words.start < first.span.words.end
}

fn holds(outer: &Found, inner: &Found) -> bool {
    let (outer, inner) = (&outer.span.words, &inner.span.words);
    outer.start <= inner.start && inner.end <= outer.end && inner != outer
}

impl Finder for Head {
    fn types(&self) -> &[String] {
        &self.types
    }

    fn tuning(&self) -> Tuning {
        self.recipe.tuning
    }

    fn layers(&self) -> &'static [&'static str] {
        if self.tagging().is_some() { &[SPANS, TAGS] } else { &[SPANS] }
    }

    fn find(&self, arrays: &Arrays, rows: &Tensor, lengths: &[usize]) -> Vec<Found> {
        let runs = end_to_end(lengths.iter().copied());
        if !self.recipe.extractor {
            return self.find_by_word(arrays, rows, &runs);
        }
        let band = Torch::floats(&self.band(arrays, rows, lengths));
        let tagger = self.tagging().map(|tagging| {
            let decoder = tagging.decoder(arrays);
            let scores = Torch::floats(&self.tag_scores(arrays, tagging, rows, self.recipe.lean));
            let scores = runs.iter().map(|run| tagging.open(&decoder, &scores, run.clone())).collect();
            Tagger { decoder, scores }
        });
        let spans = self.propose(&band, tagger.as_ref(), &runs);
        if spans.is_empty() {
            return Vec::new();
        }

        let classes = Torch::floats(&self.classify(arrays, rows, &spans));
        let mut rest = spans.iter().zip(classes.chunks(self.types.len() + 1)).peekable();
        let mut found = Vec::new();
        for (run, bounds) in runs.iter().enumerate() {
            let inside: Vec<_> = std::iter::from_fn(|| rest.next_if(|(words, _)| words.start < bounds.end)).collect();
            let posterior =
                tagger.as_ref().filter(|_| !inside.is_empty()).map(|it| it.decoder.posterior(&it.scores[run]));
            let candidate = |(words, classes): (&Range<usize>, &[f32])| {
                let extracted = 1.0 / (1.0 + (-self.cell(words).map_or(IMPOSSIBLE as f32, |cell| band[cell])).exp());
                let judge = |kind: usize, share: f32| {
                    let span = TypedSpan { words: words.start - bounds.start..words.end - bounds.start, kind };
                    let tagged = posterior.as_ref().map_or(0.0, |posterior| posterior.span_probability(&span));
                    Found { run, span, confidence: (1.0 - share) * extracted * classes[kind] + share * tagged }
                };
                let verdict = |share| Verdict::new((0..self.types.len()).map(|kind| judge(kind, share)).collect());
                Candidate { outer: verdict(self.recipe.tagger as f32), inner: verdict(0.0) }
            };
            found.extend(self.choose(inside.into_iter().map(candidate).collect()));
        }
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(nested: bool) -> Vec<Range<usize>> {
        let head = Head { recipe: Recipe::default(), types: vec!["ship".into()], nested };
        let candidate = |(words, outer, inner): (Range<usize>, f32, f32)| {
            let found = |confidence| Found { run: 0, span: TypedSpan { words: words.clone(), kind: 0 }, confidence };
            Candidate { outer: Verdict::new(vec![found(outer)]), inner: Verdict::new(vec![found(inner)]) }
        };
        let candidates = [(2..5, 0.6, 0.7), (0..3, 0.9, 0.9), (1..2, 0.2, 0.8), (7..8, 0.1, 0.9), (9..10, 0.8, 0.1)];
        head.choose(candidates.map(candidate).into()).into_iter().map(|found| found.span.words).collect()
    }

    #[test]
    fn spans_never_cross_and_nest_only_if_the_examples_do() {
        assert_eq!(chosen(false), [0..3, 9..10]);
        assert_eq!(chosen(true), [0..3, 1..2, 9..10]);
    }
}
