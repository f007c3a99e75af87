//! Products of a person's fame, lifetime and fullness of name: a bare surname needs fame or the right lifetime, and a
//! full name needs less. The corpora have too few people for the network to find these by itself.

use dateline_document::{Candidate, Evidence, NameRole, QueryForm, Verdicts};

use crate::{features::Feature::*, local::Answer};

/// The [`presence`] of a grown person who is alive.
const ACTIVE: f32 = 1.0;

pub(crate) fn add(candidates: &[Candidate], evidence: &[Evidence], answers: &mut [Answer]) {
    let weight = |(candidate, it): (&Candidate, &Evidence)| {
        presence(candidate) * (6.0 * it.popularity.min(1.0) - 10.0 * it.distance).exp()
    };
    let total: f32 = candidates.iter().zip(evidence).map(weight).sum();
    let persons = candidates.iter().zip(evidence).zip(answers).filter(|((it, _), _)| presence(it) > 0.0);
    for ((candidate, own), Answer { row, .. }) in persons {
        let (full, active) = (f32::from(is_full_name(own)), f32::from(presence(candidate) == ACTIVE));
        row.set(FullName, 2.0 * full);
        row.set(FamousFullName, 3.0 * full * own.popularity);
        row.set(FamousInLife, 2.0 * active * own.popularity);
        row.set(FullNameInLife, full * active);
        row.set(ShareInLife, 2.0 * weight((candidate, own)) / (total + 1.0));
    }
}

/// Roughly how often a paper names someone of this age, from 0 for a candidate that is no person to [`ACTIVE`].
fn presence(candidate: &Candidate) -> f32 {
    let Verdicts { kind, age, years_dead, .. } = candidate.verdicts.clone().unwrap_or_default();
    match age {
        _ if candidate.is_nil() || kind == Some(false) => 0.0,
        _ if years_dead.is_some_and(|years| years > 1) => 0.1,
        Some(..25) => 0.02,
        Some(25..90) => ACTIVE,
        Some(90..) => 0.1,
        None => 0.3,
    }
}

/// Whether the entity was found, without a misreading, under two words or a word and a regnal number.
fn is_full_name(evidence: &Evidence) -> bool {
    let Evidence { query, distance, form, role, .. } = evidence;
    let words = query.split([' ', '.']).filter(|word| word.len() > 2 || word.starts_with(['I', 'V', 'X']));
    *distance == 0.0 && *form <= QueryForm::Translated && *role != NameRole::Surname && words.count() > 1
}
