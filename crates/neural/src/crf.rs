//! A linear-chain CRF: the best tags, their probabilities, and the gradient of its loss.
//!
//! Scores come as one row a word and one column a tag. A path's score is the sum of its tags' scores and of the
//! transitions between them.

use crate::{Tag, TypedSpan};

/// In words. It bounds the time spent on a run of debris in which every word might go on with a name.
const LONGEST_SPAN: usize = 64;

#[derive(Clone, Debug)]
pub struct Crf {
    tags: usize,
    /// A row for each tag before and a column for each tag after; minus infinity where that order cannot occur.
    transitions: Vec<f32>,
    /// The exponentials of `transitions`.
    factors: Vec<f64>,
}

impl Crf {
    /// Transitions that would continue a span which has not begun are forbidden, whatever their value.
    pub fn new(tags: usize, transitions: &[f32]) -> Self {
        let allowed = |place: usize| Tag(place % tags).may_follow(Tag(place / tags));
        let masked =
            transitions.iter().enumerate().map(|(at, &score)| if allowed(at) { score } else { -f32::INFINITY });
        let transitions: Vec<_> = masked.collect();
        Self { tags, factors: transitions.iter().map(|&score| f64::from(score).exp()).collect(), transitions }
    }

    /// This CRF at a temperature. Divide the scores by it too.
    pub fn softened(&self, temperature: f32) -> Self {
        Self::new(self.tags, &Vec::from_iter(self.transitions.iter().map(|score| score / temperature)))
    }

    /// Forbids the paths whose first word continues a span.
    pub fn open(&self, scores: &mut [f32]) {
        let first_word = scores.iter_mut().take(self.tags).enumerate();
        first_word.filter(|&(tag, _)| Tag(tag).continues()).for_each(|(_, score)| *score = -f32::INFINITY);
    }

    pub fn path_score(&self, scores: &[f32], path: impl IntoIterator<Item = Tag>) -> f32 {
        let mut previous = None;
        let step = |(row, tag): (&[f32], Tag)| {
            row[tag.0] + previous.replace(tag).map_or(0.0, |Tag(from)| self.transitions[from * self.tags + tag.0])
        };
        scores.chunks_exact(self.tags).zip(path).map(step).sum()
    }

    /// The path with the highest score (Viterbi).
    pub fn best_path(&self, scores: &[f32]) -> Vec<Tag> {
        let tags = self.tags;
        let mut best = scores.to_vec();
        let mut arriving = vec![0.0; tags];
        for word in 1..scores.len() / tags {
            arriving.fill(-f32::INFINITY);
            for (before, transitions) in best[(word - 1) * tags..].iter().zip(self.transitions.chunks_exact(tags)) {
                arriving.iter_mut().zip(transitions).for_each(|(most, step)| *most = (before + step).max(*most));
            }
            best[word * tags..].iter_mut().zip(&arriving).for_each(|(score, most)| *score += most);
        }
        // Finding each predecessor again is cheaper than keeping one for every tag above.
        let mut path: Vec<Tag> = Vec::with_capacity(scores.len() / tags);
        for row in best.chunks_exact(tags).rev() {
            let score = |tag: usize| row[tag] + path.last().map_or(0.0, |next| self.transitions[tag * tags + next.0]);
            let tag = (0..tags).rev().max_by(|&a, &b| score(a).total_cmp(&score(b))).unwrap_or(0);
            path.push(Tag(tag));
        }
        path.reverse();
        path
    }

    /// The distribution over paths (forward-backward, rescaled at each word).
    pub fn posterior(&self, scores: &[f32]) -> Posterior<'_> {
        let tags = self.tags;
        let mut evidence = Vec::with_capacity(scores.len());
        let mut forward: Vec<f64> = Vec::with_capacity(scores.len());
        let mut log_partition = 0.0;
        let mut arriving = vec![1.0; tags];
        for row in scores.chunks_exact(tags) {
            let start = evidence.len();
            let largest = row.iter().copied().fold(f32::MIN, f32::max);
            evidence.extend(row.iter().map(|score| f64::from(score - largest).exp()));
            let total: f64 = evidence[start..].iter().zip(&arriving).map(|(own, arriving)| own * arriving).sum();
            log_partition += f64::from(largest) + total.ln();
            evidence[start..].iter_mut().for_each(|own| *own /= total);
            forward.extend(evidence[start..].iter().zip(&arriving).map(|(own, arriving)| own * arriving));
            arriving.fill(0.0);
            for (before, factors) in forward[start..].iter().zip(self.factors.chunks_exact(tags)) {
                arriving.iter_mut().zip(factors).for_each(|(sum, factor)| *sum += before * factor);
            }
        }
        let mut backward = vec![1.0; scores.len()];
        let mut leaving = arriving;
        for next in (tags..scores.len()).step_by(tags).rev() {
            leaving.iter_mut().enumerate().for_each(|(tag, it)| *it = evidence[next + tag] * backward[next + tag]);
            for (value, factors) in backward[next - tags..].iter_mut().zip(self.factors.chunks_exact(tags)) {
                *value = factors.iter().zip(&leaving).map(|(factor, leaving)| factor * leaving).sum();
            }
        }
        Posterior { crf: self, evidence, forward, backward, log_partition }
    }

    /// The cross-entropy of this CRF's distribution against `target`'s, and its gradient with respect to the scores
    /// and transitions. For a target of one path, that is the path's negative log-likelihood.
    pub fn loss(&self, scores: &[f32], target: &Expectations) -> (f32, Expectations) {
        let posterior = self.posterior(scores);
        let pairs = target.tags.iter().zip(scores).chain(target.transitions.iter().zip(&self.transitions));
        let expected_score: f32 = pairs.filter(|(count, _)| **count > 0.0).map(|(count, score)| count * score).sum();
        let mut gradient = posterior.expectations();
        gradient.tags.iter_mut().zip(&target.tags).for_each(|(own, target)| *own -= target);
        gradient.transitions.iter_mut().zip(&target.transitions).for_each(|(own, target)| *own -= target);
        (posterior.log_partition as f32 - expected_score, gradient)
    }
}

/// How often each tag is expected at each word, and each transition over the whole text.
#[derive(Clone, Debug, PartialEq)]
pub struct Expectations {
    pub tags: Vec<f32>,
    pub transitions: Vec<f32>,
}

impl Expectations {
    /// Those of a distribution that is certain of one path.
    pub fn of_path(path: &[Tag], tags: usize) -> Self {
        let mut counts = Self { tags: vec![0.0; path.len() * tags], transitions: vec![0.0; tags * tags] };
        path.iter().enumerate().for_each(|(word, tag)| counts.tags[word * tags + tag.0] = 1.0);
        path.array_windows().for_each(|[from, to]| counts.transitions[from.0 * tags + to.0] += 1.0);
        counts
    }
}

pub struct Posterior<'a> {
    crf: &'a Crf,
    /// The exponentials of the scores, scaled so that each row of `forward` sums to one.
    evidence: Vec<f64>,
    forward: Vec<f64>,
    backward: Vec<f64>,
    log_partition: f64,
}

impl Posterior<'_> {
    /// The probability that exactly these words form a span of this type.
    pub fn span_probability(&self, span: &TypedSpan) -> f32 {
        let tags = self.crf.tags;
        let (begin, inside) = (Tag::begin(span.kind).0, Tag::inside(span.kind).0);
        let step =
            |from: usize, word: usize| self.crf.factors[from * tags + inside] * self.evidence[word * tags + inside];
        let (mut prefix, mut last) = (self.forward[span.words.start * tags + begin], begin);
        for word in span.words.start + 1..span.words.end {
            (prefix, last) = (prefix * step(last, word), inside);
        }
        let end = span.words.end;
        let running_on = self.backward.get(end * tags + inside).map_or(0.0, |rest| step(last, end) * rest);
        (prefix * (self.backward[(end - 1) * tags + last] - running_on)).clamp(0.0, 1.0) as f32
    }

    /// Every span with at least that probability, and its probability. They may overlap.
    pub fn spans(&self, least: f32) -> Vec<(TypedSpan, f32)> {
        let (tags, mut spans) = (self.crf.tags, Vec::new());
        let words = self.forward.len() / tags;
        let is_likely = |word: usize, tag: Tag| {
            self.forward[word * tags + tag.0] * self.backward[word * tags + tag.0] >= f64::from(least)
        };
        for (start, kind) in (0..words).flat_map(|start| (0..tags / 2).map(move |kind| (start, kind))) {
            if is_likely(start, Tag::begin(kind)) {
                let longer = (start + 1..words).take_while(|&word| is_likely(word, Tag::inside(kind)));
                for last in [start].into_iter().chain(longer.take(LONGEST_SPAN - 1)) {
                    let span = TypedSpan { words: start..last + 1, kind };
                    let probability = self.span_probability(&span);
                    spans.extend((probability >= least).then_some((span, probability)));
                }
            }
        }
        spans
    }

    pub fn expectations(&self) -> Expectations {
        let tags = self.crf.tags;
        let leaving: Vec<f64> = self.evidence.iter().zip(&self.backward).map(|(own, rest)| own * rest).collect();
        let mut pairs = vec![0.0; tags * tags];
        for (before, after) in self.forward.chunks_exact(tags).zip(leaving.chunks_exact(tags).skip(1)) {
            for (before, sums) in before.iter().zip(pairs.chunks_exact_mut(tags)) {
                sums.iter_mut().zip(after).for_each(|(sum, after)| *sum += before * after);
            }
        }
        let products = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| (a * b) as f32).collect();
        Expectations { tags: products(&self.forward, &self.backward), transitions: products(&pairs, &self.crf.factors) }
    }
}
