//! A Wikidata item, whether it comes from a dump or an endpoint, and the facts that are taken from it.

use dateline_document::qid;

use crate::{
    Entity, Names,
    class::{Account, Class, Lesson},
    time::Years,
};

pub(crate) const ENTITY: &str = "http://www.wikidata.org/entity/";

pub(crate) const INSTANCE_OF: &str = "P31";
pub(crate) const SUBCLASS_OF: &str = "P279";
pub(crate) const COUNTRY: &str = "P17";
pub(crate) const CITIZENSHIP: &str = "P27";
pub(crate) const COUNTRY_CODE: &str = "P297";
const BIRTH: &str = "P569";
const DEATH: &str = "P570";
const INCEPTION: &str = "P571";
const DISSOLUTION: &str = "P576";
const COORDINATES: &str = "P625";
const POPULATION: &str = "P1082";
const OFFICIAL_NAME: &str = "P1448";
const SHORT_NAME: &str = "P1813";

/// The type of a property's values.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Range {
    Item,
    Time,
    Position,
    Amount,
    Text,
    Name,
}

/// The properties that are read.
pub(crate) const PROPERTIES: [(&str, Range); 13] = [
    (INSTANCE_OF, Range::Item),
    (SUBCLASS_OF, Range::Item),
    (COUNTRY, Range::Item),
    (CITIZENSHIP, Range::Item),
    (COUNTRY_CODE, Range::Text),
    (BIRTH, Range::Time),
    (DEATH, Range::Time),
    (INCEPTION, Range::Time),
    (DISSOLUTION, Range::Time),
    (COORDINATES, Range::Position),
    (POPULATION, Range::Amount),
    (OFFICIAL_NAME, Range::Name),
    (SHORT_NAME, Range::Name),
];

pub(crate) fn property(id: &str) -> Option<(&'static str, Range)> {
    PROPERTIES.into_iter().find(|(known, _)| *known == id)
}

/// The number of the item that an IRI names.
pub(crate) fn number(iri: &str) -> Option<u32> {
    qid(iri.strip_prefix(ENTITY)?)
}

/// A language and a text in it.
pub(crate) type Term = (String, String);

pub(crate) enum Value {
    Item(u32),
    Time(Years),
    Position(f32, f32),
    Amount(u64),
    Text(String),
    Name(Term),
}

impl Value {
    pub fn position(latitude: f64, longitude: f64) -> Option<Self> {
        (latitude.abs() <= 90.0 && longitude.abs() <= 180.0)
            .then_some(Self::Position(latitude as f32, longitude as f32))
    }

    pub fn amount(text: &str) -> Option<Self> {
        text.parse().ok().filter(|&amount: &f64| amount >= 0.0).map(|amount| Self::Amount(amount as u64))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Rank {
    /// A `wdt:` triple, which has no precision. It counts only where the endpoint has no full statements.
    Truthy,
    Normal,
    Preferred,
}

/// A statement that is not deprecated and has a known value.
pub(crate) struct Claim {
    pub property: &'static str,
    pub rank: Rank,
    pub value: Value,
}

/// Nothing depends on the order of its lists, since an endpoint gives none.
#[derive(Default)]
pub(crate) struct Item {
    pub labels: Vec<Term>,
    pub aliases: Vec<Term>,
    pub descriptions: Vec<Term>,
    pub claims: Vec<Claim>,
    pub sitelinks: Option<u32>,
}

/// Which statements of a property count.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Ranks {
    /// A preferred value of today must not hide the historical ones.
    All,
    Best,
}

impl Item {
    fn values(&self, property: &str, ranks: Ranks) -> impl Iterator<Item = &Value> {
        let claims = self.claims.iter().filter(move |claim| claim.property == property);
        let best = claims.clone().map(|claim| claim.rank).max().unwrap_or(Rank::Truthy);
        let least = if ranks == Ranks::All { best.min(Rank::Normal) } else { best };
        claims.filter(move |claim| claim.rank >= least).map(|claim| &claim.value)
    }

    fn items(&self, property: &str, ranks: Ranks) -> Vec<u32> {
        let number = |value: &Value| if let Value::Item(number) = value { Some(*number) } else { None };
        let mut items: Vec<_> = self.values(property, ranks).filter_map(number).collect();
        items.sort_unstable();
        items.dedup();
        items
    }

    /// The widest span that the dates allow. A decade or a century counts only where no year is stated.
    fn years(&self, property: &str, ranks: Ranks) -> Option<Years> {
        let dates = || {
            self.values(property, ranks)
                .filter_map(|value| if let Value::Time(years) = value { Some(*years) } else { None })
        };
        let widen = |a: Years, b: Years| Years { earliest: a.earliest.min(b.earliest), latest: a.latest.max(b.latest) };
        dates().filter(|years| years.earliest == years.latest).reduce(widen).or_else(|| dates().reduce(widen))
    }

    pub fn classes(&self) -> Vec<Class> {
        self.items(INSTANCE_OF, Ranks::All).into_iter().map(Class::item).collect()
    }

    /// What the item with this number teaches, if it is a class or a country.
    pub fn lessons(&self, number: u32) -> Vec<Lesson> {
        let parents = self.items(SUBCLASS_OF, Ranks::Best).into_iter();
        let codes = self.values(COUNTRY_CODE, Ranks::Best);
        let code = codes.filter_map(|value| if let Value::Text(code) = value { Some(code) } else { None }).min();
        let parents = parents.map(|parent| Lesson::Parent(Class::item(number), Class::item(parent)));
        parents.chain(code.map(|code| Lesson::CountryCode(number, code.clone()))).collect()
    }

    pub fn account(&self, number: u32, languages: &[String]) -> Account {
        let begun = self.years(BIRTH, Ranks::Best).or_else(|| self.years(INCEPTION, Ranks::All));
        let ended = self.years(DEATH, Ranks::Best).or_else(|| self.years(DISSOLUTION, Ranks::Best));
        let positions = self.values(COORDINATES, Ranks::Best);
        let positions =
            positions.filter_map(|value| if let Value::Position(lat, lon) = value { Some((*lat, *lon)) } else { None });
        let amounts = self.values(POPULATION, Ranks::Best);
        let description = in_order(languages).find_map(|language| text_in(&self.descriptions, language));
        let entity = Entity {
            names: self.names(languages),
            born: begun.map(|years| years.earliest),
            died: ended.map(|years| years.latest),
            position: positions.reduce(|a, b| if b < a { b } else { a }),
            population: amounts
                .filter_map(|value| if let Value::Amount(amount) = value { Some(*amount) } else { None })
                .max(),
            sitelinks: self.sitelinks,
            description: description.unwrap_or_default().to_owned(),
            ..Entity::default()
        };
        let countries = [vec![number], self.items(COUNTRY, Ranks::Best), self.items(CITIZENSHIP, Ranks::Best)].concat();
        let is_class = self.values(SUBCLASS_OF, Ranks::Best).next().is_some();
        Account { entity, classes: self.classes(), countries, is_class }
    }

    /// The labels, then the other names. A language that has only other names gets the common label before them.
    fn names(&self, languages: &[String]) -> Names<String> {
        let stated = [OFFICIAL_NAME, SHORT_NAME].into_iter().flat_map(|property| self.values(property, Ranks::All));
        let stated = stated.filter_map(|value| if let Value::Name(term) = value { Some(term) } else { None });
        let mut others: Vec<&Term> = self.aliases.iter().chain(stated).collect();
        others.retain(|(tag, _)| in_order(languages).any(|language| language == tag));
        others.sort_unstable();

        let mut names = Names::default();
        let common = in_order(languages).find_map(|language| text_in(&self.labels, language));
        for language in in_order(languages) {
            let stand_in = common.filter(|_| others.iter().any(|(tag, _)| tag == language));
            text_in(&self.labels, language).or(stand_in).into_iter().for_each(|label| names.push(language, label));
        }
        others.iter().for_each(|(language, name)| names.push(language, name));
        names
    }
}

/// `mul` and English, which stand in for any language, and then the others.
pub(crate) fn in_order(languages: &[String]) -> impl Iterator<Item = &str> + Clone {
    const COMMON: [&str; 2] = [Names::UNTAGGED, "en"];
    COMMON.into_iter().chain(languages.iter().map(String::as_str).filter(|language| !COMMON.contains(language)))
}

fn text_in<'a>(terms: &'a [Term], language: &str) -> Option<&'a str> {
    terms.iter().filter(|(tag, _)| tag == language).map(|(_, text)| text.as_str()).min()
}
