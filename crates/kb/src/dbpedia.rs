//! A DBpedia resource, whether it comes from a dump or an endpoint, and the facts that are taken from it.

use std::collections::BTreeSet;

use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};

use crate::{
    Entity,
    class::{Account, Class, Lesson},
    time::dbpedia_year,
    title::Title,
    wikidata::Term,
};

pub(crate) const ONTOLOGY: &str = "http://dbpedia.org/ontology/";
pub(crate) const TYPE: &str = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type";
pub(crate) const LABEL: &str = "http://www.w3.org/2000/01/rdf-schema#label";
pub(crate) const SUBCLASS_OF: &str = "http://www.w3.org/2000/01/rdf-schema#subClassOf";
pub(crate) const SAME_AS: &str = "http://www.w3.org/2002/07/owl#sameAs";
pub(crate) const LATITUDE: &str = "http://www.w3.org/2003/01/geo/wgs84_pos#lat";
pub(crate) const LONGITUDE: &str = "http://www.w3.org/2003/01/geo/wgs84_pos#long";
const THING: &str = "http://www.w3.org/2002/07/owl#Thing";
/// Properties of the ontology, the most trusted first: a year is often parsed from the wrong part of a date.
pub(crate) const BEGINNINGS: [&str; 4] = ["birthDate", "birthYear", "foundingDate", "foundingYear"];
pub(crate) const ENDS: [&str; 4] = ["deathDate", "deathYear", "dissolutionDate", "dissolutionYear"];
pub(crate) const POPULATION: &str = "populationTotal";

/// Nothing depends on the order in which statements are added.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Resource {
    classes: BTreeSet<Class>,
    labels: BTreeSet<Term>,
    /// The place of a property in [`BEGINNINGS`], and a year that it gives.
    beginnings: BTreeSet<(usize, i32)>,
    ends: BTreeSet<(usize, i32)>,
    latitude: Option<f32>,
    longitude: Option<f32>,
    population: Option<u64>,
}

impl Resource {
    /// Takes in a statement whose object is an IRI, or a literal in `language`. One of no use changes nothing.
    pub fn add(&mut self, predicate: &str, object: &str, language: Option<&str>) {
        let property = predicate.strip_prefix(ONTOLOGY).unwrap_or_default();
        let dated =
            |properties: [&str; 4]| properties.iter().position(|&known| known == property).zip(dbpedia_year(object));
        let degrees = |limit: f32| object.parse().ok().filter(|degrees: &f32| degrees.abs() <= limit);
        match predicate {
            TYPE => self.classes.extend(Class::of_iri(object).filter(|class| class.is_dbpedia())),
            LABEL => {
                self.labels.extend(language.map(|language| (language.to_owned(), Title::plain(object).to_owned())))
            }
            LATITUDE => self.latitude = least(self.latitude, degrees(90.0)),
            LONGITUDE => self.longitude = least(self.longitude, degrees(180.0)),
            _ if property == POPULATION => self.population = self.population.max(object.parse().ok()),
            _ => {
                self.beginnings.extend(dated(BEGINNINGS));
                self.ends.extend(dated(ENDS));
            }
        }
    }

    pub fn absorb(&mut self, other: Self) {
        self.classes.extend(other.classes);
        self.labels.extend(other.labels);
        self.beginnings.extend(other.beginnings);
        self.ends.extend(other.ends);
        self.latitude = least(self.latitude, other.latitude);
        self.longitude = least(self.longitude, other.longitude);
        self.population = self.population.max(other.population);
    }

    pub fn account(self) -> Account {
        let trusted_end = self.ends.first().map(|&(property, _)| property);
        let mut entity = Entity::<String> {
            born: self.beginnings.first().map(|&(_, year)| year),
            died: self.ends.iter().rfind(|&&(property, _)| Some(property) == trusted_end).map(|&(_, year)| year),
            position: self.latitude.zip(self.longitude),
            population: self.population,
            ..Entity::default()
        };
        let (english, others): (Vec<_>, Vec<_>) = self.labels.iter().partition(|(language, _)| language == "en");
        english.into_iter().chain(others).for_each(|(language, label)| entity.names.push(language, label));
        Account { entity, classes: self.classes.into_iter().collect(), ..Account::default() }
    }
}

fn least(a: Option<f32>, b: Option<f32>) -> Option<f32> {
    a.into_iter().chain(b).reduce(f32::min)
}

/// What `class rdfs:subClassOf parent` teaches, if both belong to the ontology.
pub(crate) fn lesson(class: &str, parent: &str) -> Option<Lesson> {
    let own = |iri| Class::of_iri(iri).filter(|class| class.is_dbpedia());
    Some(Lesson::Parent(own(class)?, if parent == THING { Class::dbpedia("Thing") } else { own(parent)? }))
}

/// The article behind a resource of any language's DBpedia. Nodes such as `Name__CareerStation__1` have none.
pub(crate) fn title(iri: &str) -> Option<Title> {
    let (host, name) = iri.split_once("://")?.1.split_once("dbpedia.org/resource/")?;
    let language = if host.is_empty() { "en" } else { host.strip_suffix('.').filter(|code| code.len() <= 3)? };
    Title::new(language, &percent_decode_str(name).decode_utf8().ok().filter(|name| !name.contains("__"))?)
}
