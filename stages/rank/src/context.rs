//! Local attention, after Ganea and Hofmann (2017) and Kolitsas et al. (2018): of the words around a mention, the few
//! that bear on any of its candidates are weighed, and each candidate is compared with their sum.

use dateline_document::{Span, words};
use dateline_vectors::{Vector, WordVectors};

/// How many words on each side are read, and how many of them are attended to.
const REACH: usize = 25;
const ATTENDED: usize = 8;
const SHARPNESS: f32 = 5.0;
/// Commoner words say nothing of a subject.
const LEAST_WEIGHT: f32 = 0.3;

/// A text's words that have a vector.
pub(crate) struct Context(Vec<(Span, Vector)>);

impl Context {
    pub fn of(text: &str) -> Self {
        let table = WordVectors::bundled();
        let known = words(text).into_iter().filter(|word| word.text.len() > 2);
        let known = known
            .filter_map(|word| Some((word.span, table.word(word.text).filter(|it| it.weight >= LEAST_WEIGHT)?.vector)));
        Self(known.collect())
    }

    fn around(&self, span: Span) -> impl Iterator<Item = &Vector> {
        let before = self.0.partition_point(|(word, _)| word.end <= span.start);
        let after = self.0.partition_point(|(word, _)| word.start < span.end);
        let words = self.0[before.saturating_sub(REACH)..before].iter().chain(self.0[after..].iter().take(REACH));
        words.map(|(_, vector)| vector)
    }

    /// The weighted sum of the words around `span` that are closest to any of `entities`.
    pub fn attend(&self, span: Span, entities: &[Vector]) -> Vector {
        let relevance = |word: &Vector| entities.iter().map(|entity| entity.dot(word)).fold(0.0, f32::max);
        let mut scored: Vec<(f32, &Vector)> = self.around(span).map(|word| (relevance(word), word)).collect();
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        scored.truncate(ATTENDED);
        let total: f32 = scored.iter().map(|(score, _)| (SHARPNESS * score).exp()).sum();
        let mut sum = Vector::default();
        scored.iter().for_each(|(score, word)| sum.add(word, (SHARPNESS * score).exp() / total));
        sum
    }
}
