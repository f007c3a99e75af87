//! The features that a mention takes from the first reading of the others: their votes, subjects and places.

use std::collections::HashMap;

use dateline_kb::Kind;
use dateline_vectors::Vector;

use crate::{
    features::{Feature::*, Row},
    local::{Answer, Question, log},
};

/// How many mentions on each side count as a mention's surroundings.
const REACH: usize = 25;
/// The probability from which a mention's best entity is taken as evidence.
const LIKELY: f32 = 0.4;
/// Mentions with no more code points than this between them stand together, as in `Dover, Delaware`.
const ADJACENT: usize = 5;

/// The likely entity of a mention.
struct Anchor<'a> {
    question: &'a Question,
    answer: &'a Answer,
    probability: f32,
}

/// For each answer of each question, its row with the global features added. `first` holds the probabilities that
/// the local features gave.
pub(crate) fn rows(questions: &[Question], first: &[Vec<f32>]) -> Vec<Vec<Row>> {
    let anchors: Vec<Option<Anchor>> =
        questions.iter().zip(first).map(|(question, first)| anchor(question, first)).collect();
    // For each entity, and each name that may stand for it, the sum of its probabilities and their number.
    let mut votes = HashMap::<usize, HashMap<usize, (f32, f32)>>::new();
    for (question, first) in questions.iter().zip(first) {
        for (entity, probability) in question.answers.iter().zip(first).filter_map(|(it, p)| Some((it.entity?, p))) {
            let (sum, count) = votes.entry(entity).or_default().entry(question.name).or_default();
            (*sum, *count) = (*sum + probability, *count + 1.0);
        }
    }
    // Of those, the two names that speak most for it: one of them is not the mention's own.
    let strongest = votes.iter().map(|(&entity, names)| {
        let mut means: Vec<(f32, usize)> = names.iter().map(|(&name, (sum, count))| (sum / count, name)).collect();
        means.sort_by(|a, b| b.0.total_cmp(&a.0));
        means.truncate(2);
        (entity, means)
    });
    let strongest: HashMap<_, _> = strongest.collect();

    let rows = questions.iter().enumerate().map(|(at, question)| {
        let window = at.saturating_sub(REACH)..questions.len().min(at + REACH + 1);
        let others = window.filter(|&other| questions[other].name != question.name);
        let mut near: Vec<&Anchor> = others.clone().filter_map(|other| anchors[other].as_ref()).collect();
        let adjacent = near.iter().copied().filter(|other| is_adjacent(question, other.question)).collect::<Vec<_>>();
        near.sort_by(|a, b| a.answer.entity.cmp(&b.answer.entity).then(b.probability.total_cmp(&a.probability)));
        near.dedup_by_key(|anchor| anchor.answer.entity);
        let alike = others.filter(|&other| questions[other].kind == question.kind);
        let (nils, count) =
            alike.fold((0.0, 0.0), |(nils, count), other| (nils + f32::from(anchors[other].is_none()), count + 1.0));

        let mut subject = Vector::default();
        near.iter().for_each(|anchor| subject.add(&anchor.answer.vector, anchor.probability));
        let similarities: Vec<f32> = question.answers.iter().map(|answer| similarity(answer, subject, &near)).collect();
        let most_similar = similarities.iter().copied().fold(0.0, f32::max);

        let rows = question.answers.iter().zip(similarities).zip(&first[at]).map(|((answer, similarity), own)| {
            let mut row = answer.row.clone();
            row.set(SecondPass, 1.0_f32);
            row.set(NilShare, 2.0 * (nils + 0.5) / (count + 1.0) - 1.0);
            if let Some(entity) = answer.entity {
                let other_name = strongest[&entity].iter().find(|&&(_, name)| name != question.name);
                row.set(OtherNamesVote, other_name.map_or(0.0, |&(vote, _)| vote));
                let (sum, count) = votes[&entity][&question.name];
                row.set(SameNameVote, (sum - own) / (count - 1.0).max(1.0));
                if similarity != 0.0 {
                    row.set(Similarity, 2.0 * similarity);
                    row.set(SimilarityLead, 3.0 * (similarity - most_similar));
                }
                add_places(&mut row, answer, &near, &adjacent);
            }
            row
        });
        rows.collect()
    });
    rows.collect()
}

fn anchor<'a>(question: &'a Question, probabilities: &[f32]) -> Option<Anchor<'a>> {
    let entities = question.answers.iter().zip(probabilities).filter(|(answer, _)| answer.entity.is_some());
    let (answer, &probability) = entities.max_by(|a, b| a.1.total_cmp(b.1))?;
    (probability >= LIKELY).then_some(Anchor { question, answer, probability })
}

fn is_adjacent(a: &Question, b: &Question) -> bool {
    a.span.start.0 <= b.span.end.0 + ADJACENT && b.span.start.0 <= a.span.end.0 + ADJACENT
}

/// The cosine of an entity and the `subject` that the `near` ones sum to, itself left out.
fn similarity(answer: &Answer, mut subject: Vector, near: &[&Anchor]) -> f32 {
    match near.iter().find(|anchor| anchor.answer.entity == answer.entity) {
        Some(_) if near.len() == 1 => return 0.0,
        Some(itself) => subject.add(&itself.answer.vector, -itself.probability),
        None => {}
    }
    subject.unit().dot(&answer.vector)
}

fn add_places(row: &mut Row, answer: &Answer, near: &[&Anchor], adjacent: &[&Anchor]) {
    let is_other_place =
        |anchor: &&&Anchor| anchor.answer.kind == Some(Kind::Place) && anchor.answer.entity != answer.entity;
    let places = || near.iter().filter(is_other_place);
    let is_in_description = |anchor: &&Anchor| {
        anchor.answer.label.len() > 3
            && anchor.answer.label != answer.label
            && answer.description.contains(&anchor.answer.label)
    };
    row.set(NeighbourInDescription, log(places().filter(|anchor| is_in_description(anchor)).count() as u32));
    let (mut nearest, mut sum, mut weight) = (0.0_f32, 0.0, 0.0);
    for (closeness, anchor) in places().filter_map(|anchor| Some((answer.site.closeness(&anchor.answer.site)?, anchor)))
    {
        (nearest, sum, weight) =
            (nearest.max(closeness), sum + closeness * anchor.probability, weight + anchor.probability);
    }
    if weight > 0.0 {
        row.set(NearestPlace, 2.0 * nearest - 1.0);
        row.set(NearPlaces, 3.0 * sum / weight - 1.0);
    }
    let countries = || places().filter_map(|anchor| answer.site.shares_country(&anchor.answer.site));
    let (compatriots, count) = (countries().filter(|&same| same).count(), countries().count());
    row.set(CountryShare, 2.0 * compatriots as f32 / (count + 1) as f32);
    row.pick(CountryNamed, (count > 0).then_some(compatriots > 0));

    let adjacent = || adjacent.iter().filter(is_other_place).map(|anchor| &anchor.answer.site);
    row.set(
        NearAdjacent,
        adjacent().filter_map(|site| answer.site.closeness(site)).reduce(f32::max).map_or(0.0, |near| 2.0 * near - 0.8),
    );
    row.pick(AdjacentCountry, adjacent().filter_map(|site| answer.site.shares_country(site)).max());
}
