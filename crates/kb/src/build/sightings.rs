//! What linked corpora teach: p(e|m), and a label and a kind for the entities that no table describes.

use std::{cmp::Reverse, collections::BTreeMap};

use dateline_document::NameRole;

use crate::{Entity, Kind, Names, name};

/// One mention of a linked corpus.
#[derive(Clone, Debug, Default)]
pub struct Sighting<'a> {
    /// `None` for NIL.
    pub id: Option<&'a str>,
    /// The texts under which it is counted, such as its surface and its surname.
    pub names: Vec<(&'a str, NameRole)>,
    /// Its name without titles: what the entity might be shown as.
    pub label: &'a str,
    pub kind: Option<Kind>,
    pub fine_type: Option<&'a str>,
    pub language: Option<&'a str>,
    pub year: Option<i32>,
    /// The words around it, which go into the entity's vector.
    pub context: &'a str,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Use {
    pub key: String,
    pub spelling: u16,
    pub id: Option<String>,
    pub role: NameRole,
    pub kind: Option<Kind>,
}

type Tally<T> = BTreeMap<T, u32>;

#[derive(Default)]
struct Sighted {
    facts: Entity,
    kinds: Tally<Kind>,
    fine_types: Tally<String>,
    labels: BTreeMap<String, Tally<String>>,
}

#[derive(Default)]
pub(super) struct Sightings {
    pub uses: Tally<Use>,
    pub mentions: usize,
    entities: BTreeMap<String, Sighted>,
}

impl Sightings {
    pub fn add(&mut self, sighting: &Sighting<'_>) {
        self.mentions += 1;
        let mut keys = Vec::new();
        for &(text, role) in &sighting.names {
            let key = name::key(text);
            if !key.is_empty() && !keys.contains(&key) {
                keys.push(key.clone());
                let id = sighting.id.map(str::to_owned);
                count(&mut self.uses, Use { key, spelling: name::fingerprint(text), id, role, kind: sighting.kind });
            }
        }
        let Some(id) = sighting.id else { return };
        let entity = self.entities.entry(id.to_owned()).or_default();
        let sighted = sighting.year.map(|year| (year, year));
        entity.facts.fill_from(Entity { links: 1, sighted, ..Entity::default() });
        sighting.kind.into_iter().for_each(|kind| count(&mut entity.kinds, kind));
        sighting.fine_type.into_iter().for_each(|fine_type| count(&mut entity.fine_types, fine_type.to_owned()));
        let language = sighting.language.unwrap_or(Names::UNTAGGED);
        let label = sighting.label.replace('ſ', "s").split_whitespace().collect::<Vec<_>>().join(" ");
        count(entity.labels.entry(language.to_owned()).or_default(), label);
    }

    /// The entities that were linked to, each with one label a language.
    pub fn entities(&self) -> impl Iterator<Item = Entity> {
        self.entities.iter().map(|(id, sighted)| {
            let kind = commonest(&sighted.kinds).copied();
            let subkind = commonest(&sighted.fine_types).cloned().unwrap_or_default();
            let mut entity = Entity { id: id.clone(), kind, subkind, ..sighted.facts.clone() };
            let labels =
                sighted.labels.iter().filter_map(|(language, tally)| Some((language, best_label(tally, kind)?)));
            let mut labels: Vec<_> = labels.collect();
            // The first stands in for the other languages, so it should be a clean one, and not in a Finnish case.
            labels.sort_by_key(|&(language, label)| (!is_clean(label), language == "fi"));
            labels.into_iter().for_each(|(language, label)| entity.names.push(language, label));
            entity
        })
    }
}

fn count<T: Ord>(tally: &mut Tally<T>, item: T) {
    *tally.entry(item).or_default() += 1;
}

fn commonest<T>(tally: &Tally<T>) -> Option<&T> {
    tally.iter().max_by_key(|&(_, count)| count).map(|(item, _)| item)
}

/// The commonest clean label; for a person, one with a given name if there is any; the shortest of equals.
fn best_label(tally: &Tally<String>, kind: Option<Kind>) -> Option<&str> {
    let is_full = |label: &str| kind == Some(Kind::Person) && label.contains(' ') && !label.contains('.');
    let is_genitive = |label: &str| label.strip_suffix('s').is_some_and(|stem| tally.contains_key(stem));
    let rank = |label: &str, count: u32| {
        (is_clean(label), is_full(label), count / (1 + u32::from(is_genitive(label))), Reverse(label.len()))
    };
    tally.iter().max_by_key(|&(label, &count)| rank(label, count)).map(|(label, _)| label.as_str())
}

/// Whether it starts with a capital, is not all capitals, and shows no trace of bad OCR.
fn is_clean(label: &str) -> bool {
    label.starts_with(char::is_uppercase)
        && label.contains(char::is_lowercase)
        && label.chars().all(|c| c.is_alphabetic() || " -'’.".contains(c))
}
