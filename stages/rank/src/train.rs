//! Fits a ranker to mentions whose links are known.

use dateline_document::{Candidate, Document, Linking, Mention};
use dateline_kb::{KbError, KnowledgeBase};
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::SliceRandom};

use crate::{
    Ranker,
    features::{Feature, GROUPS, Group, INPUTS, Row},
    gather,
    local::{self, Question},
    metonymy,
    network::{Network, UNITS, Units, activate, add, softmax},
    ranker::second_rows,
};

/// Passes over the examples: for the first reading, for both readings, and for the metonymic one.
const EPOCHS: [usize; 3] = [3, 10, 10];
const BATCH: usize = 64;
/// However few the examples, training takes this many steps.
const LEAST_STEPS: usize = 300;
const LEARNING_RATE: f32 = 0.005;
const WEIGHT_DECAY: f32 = 0.4;
/// How often a group of features is hidden, so that the ranker bears a knowledge base that lacks its facts.
const GROUP_DROPOUT: f64 = 0.04;
/// How often an example is shown without the global features: one network does both readings.
const FIRST_READINGS: f64 = 0.2;
/// What an example weighs that follows other guidelines.
const OTHER_GUIDELINES: f32 = 0.6;

/// A document with its right answers.
struct Labelled {
    mentions: Vec<Mention>,
    questions: Vec<Question>,
    /// For each mention, the literal and the metonymic one.
    right: Vec<[Option<usize>; 2]>,
    weight: f32,
}

/// The rows of a mention's answers, the right one, and the example's weight.
type Example<'a> = (Vec<&'a Row>, usize, f32);

/// The mentions to learn from.
#[derive(Default)]
pub struct Examples(Vec<Labelled>);

impl Examples {
    /// Adds a document that has passed `filter`. `gold` are its mentions with their right links.
    ///
    /// The counts of `kb` must leave the document out, or the ranker will trust counts blindly. One whose links follow
    /// `other_guidelines` teaches what holds in both, and the ranker is told which is which.
    pub fn add(
        &mut self,
        mut document: Document,
        gold: &[Mention],
        kb: &KnowledgeBase,
        other_guidelines: bool,
    ) -> Result<(), KbError> {
        document.mentions.iter_mut().for_each(gather);
        let mut questions = local::questions(&document, kb)?;
        for answer in questions.iter_mut().flat_map(|question| &mut question.answers) {
            answer.row.set(Feature::OtherGuidelines, other_guidelines);
        }
        let right = document.mentions.iter().zip(gold).map(|(mention, gold)| {
            let metonymic = mention.metonymic.as_ref().and(gold.metonymic.as_ref());
            [answer(mention, &gold.link), metonymic.and_then(|metonymy| answer(mention, &metonymy.link))]
        });
        let (right, weight) = (right.collect(), if other_guidelines { OTHER_GUIDELINES } else { 1.0 });
        self.0.push(Labelled { mentions: document.mentions, questions, right, weight });
        Ok(())
    }

    /// How many mentions have both a right answer and a choice.
    pub fn count(&self) -> usize {
        self.0.iter().flat_map(|document| &document.right).filter(|[literal, _]| literal.is_some()).count()
    }

    /// The same examples and seed give the same ranker.
    pub fn fit(&self, seed: u64) -> Ranker {
        let rng = &mut StdRng::seed_from_u64(seed);
        let local = || {
            self.examples(0, |document, at| self.0[document].questions[at].answers.iter().map(|it| &it.row).collect())
        };
        let first = descend(&local(), None, EPOCHS[0], rng);

        let rows: Vec<_> = self.0.iter().map(|document| second_rows(&first, &document.questions)).collect();
        let literal = descend(
            &self.examples(0, |document, at| rows[document][at].iter().collect()),
            Some(&local()),
            EPOCHS[1],
            rng,
        );

        let metonymic_rows = self.0.iter().zip(&rows).map(|(document, rows)| {
            let all = document.mentions.iter().zip(&document.questions).zip(rows);
            all.map(|((mention, question), rows)| metonymy::rows(mention, question, &literal.probabilities(rows)))
                .collect()
        });
        let rows: Vec<Vec<_>> = metonymic_rows.collect();
        let examples = self.examples(1, |document, at| rows[document][at].iter().collect());
        let metonymic =
            if examples.is_empty() { Ranker::bundled().metonymic } else { descend(&examples, None, EPOCHS[2], rng) };
        Ranker { literal, metonymic }
    }

    fn examples<'a>(&self, reading: usize, rows: impl Fn(usize, usize) -> Vec<&'a Row>) -> Vec<Example<'a>> {
        let mut examples = Vec::new();
        for (number, document) in self.0.iter().enumerate() {
            let answered = document.right.iter().enumerate().filter_map(|(at, right)| Some((at, right[reading]?)));
            examples.extend(answered.map(|(at, right)| (rows(number, at), right, document.weight)));
        }
        examples
    }
}

/// The place of a link among the mention's answers, the last of which is an entity that is not a candidate.
fn answer(mention: &Mention, link: &Linking) -> Option<usize> {
    let id = link.link().map_or(Candidate::NIL, |link| &link.id);
    let position = mention.candidates.iter().position(|candidate| candidate.id == id);
    (!link.is_pending() && !mention.candidates.is_empty()).then(|| position.unwrap_or(mention.candidates.len()))
}

/// AdamW on the cross-entropy, with a rate that falls to zero. `alone` are the same examples without global features.
fn descend(examples: &[Example], alone: Option<&[Example]>, epochs: usize, rng: &mut StdRng) -> Network {
    let mut network = Network::zeros();
    let used = examples.iter().flat_map(|(rows, ..)| rows).flat_map(|row| &row.0).map(|input| usize::from(input.index));
    let mut is_used = [false; INPUTS + 1];
    used.chain([INPUTS]).for_each(|input| is_used[input] = true);
    for (weights, _) in network.0.iter_mut().zip(is_used).filter(|&(_, is_used)| is_used) {
        *weights = std::array::from_fn(|_| rng.random_range(-0.15..0.15));
    }
    network.0[INPUTS][0] = 1.0;

    let (mut means, mut squares) = (Network::zeros(), Network::zeros());
    let steps = (epochs * examples.len() / BATCH).max(LEAST_STEPS);
    let mut queue = Vec::new();
    for step in 0..steps {
        let mut gradient = Network::zeros();
        for _ in 0..BATCH {
            if queue.is_empty() {
                queue.extend(0..examples.len());
                queue.shuffle(rng);
            }
            let Some(at) = queue.pop() else { break };
            let example = &alone.filter(|_| rng.random_bool(FIRST_READINGS)).unwrap_or(examples)[at];
            let shown = GROUPS.iter().filter(|&&group| group == Group::Mention || !rng.random_bool(GROUP_DROPOUT));
            let groups = shown.fold(0, |groups, &group| groups | 1 << group as u32);
            accumulate(&network, example, groups, &mut gradient);
        }
        let rate = LEARNING_RATE * (1.0 - step as f32 / steps as f32) * (step as f32 / 50.0).min(1.0);
        let moments = means.0.as_flattened_mut().iter_mut().zip(squares.0.as_flattened_mut());
        for ((weight, gradient), (mean, square)) in
            network.0.as_flattened_mut().iter_mut().zip(gradient.0.as_flattened()).zip(moments)
        {
            // The tiny terms keep idle moments away from subnormal numbers, which are slow.
            *mean = 0.9 * *mean + 0.1 * gradient + 1e-20;
            *square = 0.99 * *square + 0.01 * gradient * gradient + 1e-20;
            *weight -= rate * (*mean / (square.sqrt() + 0.03) + WEIGHT_DECAY * *weight);
        }
    }
    // Adding zero turns -0 into 0.
    network.0.as_flattened_mut().iter_mut().for_each(|weight| *weight = (*weight * 1000.0).round() / 1000.0 + 0.0);
    network
}

fn accumulate(network: &Network, (rows, right, weight): &Example, groups: u32, gradient: &mut Network) {
    let sums: Vec<Units> = rows.iter().map(|row| network.sums(row, groups)).collect();
    let probabilities = softmax(sums.iter().map(|sums| network.score(sums)).collect());
    for (at, ((row, sums), probability)) in rows.iter().zip(&sums).zip(probabilities).enumerate() {
        let error = weight * (probability - f32::from(at == *right));
        if error.abs() < 1e-4 {
            continue;
        }
        add(&mut gradient.0[INPUTS], &activate(sums), error);
        let back: [f32; UNITS] =
            std::array::from_fn(|unit| f32::from(unit == 0 || sums[unit] > 0.0) * network.output()[unit]);
        for input in row.0.iter().filter(|input| groups >> input.group as u32 & 1 == 1) {
            add(&mut gradient.0[usize::from(input.index)], &back, error * input.value);
        }
    }
}
