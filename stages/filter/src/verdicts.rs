//! What an entity's facts say of it as a candidate for one mention.

use dateline_document::{Mention, Verdicts};
use dateline_kb::{Entity, Kind, normalize};

use crate::ratio::weighted_ratio;

/// A person may be born this many years after publication: dates of both kinds are often a little wrong.
const GRACE_YEARS: i32 = 10;
/// How many of an entity's names are compared.
const NAMES: usize = 6;

pub(crate) fn judge(
    entity: &Entity<&str>,
    query: &str,
    mention: &Mention,
    language: Option<&str>,
    year: Option<i32>,
) -> Verdicts {
    let literal = Kind::of_type(&mention.kind);
    let metonymic = mention.metonymic.as_ref().and_then(|metonymy| Kind::of_type(&metonymy.kind));
    let since = |then: Option<i32>| Some(year?.saturating_sub(then?));
    let age = since(entity.born);
    Verdicts {
        kind: entity.kind.zip(literal).map(|(kind, literal)| kind == literal || Some(kind) == metonymic),
        name: name_ratio(entity, query, language),
        born_too_late: entity.kind.or(literal) == Some(Kind::Person) && age.is_some_and(|age| age < -GRACE_YEARS),
        age,
        years_dead: since(entity.died),
    }
}

/// The best ratio over the entity's names in `language`, and its first name of all.
pub(crate) fn name_ratio(entity: &Entity<&str>, query: &str, language: Option<&str>) -> f32 {
    let query = normalize(query);
    let ours = entity.names.iter().filter(|&(tag, _)| Some(tag) == language).take(NAMES);
    let mut best: f64 = 0.0;
    for (_, name) in ours.chain(entity.names.iter().take(1)) {
        best = best.max(weighted_ratio(&query, &normalize(name)));
        if best == 1.0 {
            break;
        }
    }
    (best * 100.0).round() as f32 / 100.0
}
