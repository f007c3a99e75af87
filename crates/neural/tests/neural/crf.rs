//! The CRF against an enumeration of every path.

use dateline_neural::{Crf, Expectations, Tag, TypedSpan};
use proptest::{collection::vec, prelude::*};

use crate::{largest_difference, seeded};

/// Two types.
const TAGS: usize = 5;

#[derive(Clone, Debug)]
struct Case {
    transitions: Vec<f32>,
    scores: Vec<f32>,
}

fn cases() -> impl Strategy<Value = Case> {
    let scores = (1..=5_usize).prop_flat_map(|words| vec(-4.0..4.0_f32, words * TAGS));
    (vec(-2.0..2.0_f32, TAGS * TAGS), scores).prop_map(|(transitions, scores)| Case { transitions, scores })
}

impl Case {
    fn opened(&self) -> (Crf, Vec<f32>) {
        let (crf, mut scores) = (Crf::new(TAGS, &self.transitions), self.scores.clone());
        crf.open(&mut scores);
        (crf, scores)
    }

    /// Every well-formed path with its probability.
    fn paths(&self) -> Vec<(Vec<Tag>, f32)> {
        let words = (self.scores.len() / TAGS) as u32;
        let all = (0..TAGS.pow(words)).map(|code| Vec::from_iter((0..words).map(|at| code / TAGS.pow(at) % TAGS)));
        let well_formed = |path: &Vec<usize>| {
            let before = [0].iter().chain(path);
            before.zip(path).all(|(&before, &tag)| ![2, 4].contains(&tag) || before == tag || before == tag - 1)
        };
        let weigh = |path: Vec<usize>| {
            let own: f32 = path.iter().enumerate().map(|(word, tag)| self.scores[word * TAGS + tag]).sum();
            let steps: f32 = path.array_windows().map(|[from, to]| self.transitions[from * TAGS + to]).sum();
            (path.into_iter().map(Tag).collect(), f64::from(own + steps).exp())
        };
        let weights: Vec<(Vec<Tag>, f64)> = all.filter(well_formed).map(weigh).collect();
        let total: f64 = weights.iter().map(|(_, weight)| weight).sum();
        weights.into_iter().map(|(path, weight)| (path, (weight / total) as f32)).collect()
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn the_best_path_is_the_most_probable(case in cases()) {
        let (crf, scores) = case.opened();

        let (most_probable, _) = case.paths().into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap();

        prop_assert_eq!(crf.best_path(&scores), most_probable);
    }

    #[test]
    fn a_span_has_the_probability_of_all_the_paths_that_mark_it(case in cases()) {
        let ((crf, scores), paths) = (case.opened(), case.paths());
        let (posterior, words) = (crf.posterior(&scores), scores.len() / TAGS);

        for (start, end) in (0..words).flat_map(|start| (start + 1..=words).map(move |end| (start, end))) {
            let span = TypedSpan { words: start..end, kind: (start + end) % 2 };
            let marking = paths.iter().filter(|(path, _)| TypedSpan::read(path).contains(&span));
            let expected: f32 = marking.map(|(_, probability)| probability).sum();
            prop_assert!((posterior.span_probability(&span) - expected).abs() < 1e-4, "{span:?}");
        }
    }

    #[test]
    fn the_likely_spans_are_all_those_above_the_bound(case in cases()) {
        let (crf, scores) = case.opened();
        let (posterior, words) = (crf.posterior(&scores), scores.len() / TAGS);
        let starts = (0..words).flat_map(|start| [(start, 0), (start, 1)]);
        let all = starts.flat_map(|(start, kind)| (start + 1..=words).map(move |end| TypedSpan { words: start..end, kind }));

        let found = Vec::from_iter(posterior.spans(0.1).into_iter().map(|(span, _)| span));

        prop_assert_eq!(found, Vec::from_iter(all.filter(|span| posterior.span_probability(span) >= 0.1)));
    }

    #[test]
    fn the_loss_is_the_negative_log_likelihood_with_its_gradient(case in cases(), gold: prop::sample::Index) {
        let ((crf, scores), paths) = (case.opened(), case.paths());
        let (gold, gold_probability) = gold.get(&paths);
        let (mut tags, mut transitions) = (vec![0.0; scores.len()], vec![0.0; TAGS * TAGS]);
        for (path, weight) in paths.iter().map(|(path, probability)| (path, *probability)).chain([(gold, -1.0)]) {
            path.iter().enumerate().for_each(|(word, tag)| tags[word * TAGS + tag.0] += weight);
            path.array_windows().for_each(|[from, to]| transitions[from.0 * TAGS + to.0] += weight);
        }

        let (loss, gradient) = crf.loss(&scores, &Expectations::of_path(gold, TAGS));

        prop_assert!((loss + gold_probability.ln()).abs() < 1e-3);
        prop_assert!(largest_difference(&gradient.tags, &tags) < 1e-4);
        prop_assert!(largest_difference(&gradient.transitions, &transitions) < 1e-4);
    }
}

#[test]
fn a_long_text_with_extreme_scores_keeps_finite_probabilities() {
    let crf = Crf::new(TAGS, &[0.0; TAGS * TAGS]);
    let mut scores = [80.0, -80.0, -80.0, -80.0, -80.0].repeat(20_000);
    scores[10_000 * TAGS + Tag::begin(1).0] = 80.0;

    let probability = crf.posterior(&scores).span_probability(&TypedSpan { words: 10_000..10_001, kind: 1 });

    assert!((probability - 0.5).abs() < 1e-4, "{probability}");
}
