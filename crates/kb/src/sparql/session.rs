//! Asks the endpoints about items, and learns the classes above them on the way.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::{EndpointError, Remote, Vocabulary, client::Client, query, results::Row};
use crate::{
    Class,
    class::{Account, Lesson, Taxonomy},
    dbpedia::{self, Resource},
    time::{self, Years},
    wikidata::{self, CITIZENSHIP, COUNTRY, Claim, INSTANCE_OF, Item, Range, Rank, SUBCLASS_OF, Value},
};

/// The items in one query for facts. At some thirty rows each, they stay well below DBpedia's 10,000.
const BATCH: usize = 100;
/// An id is followed through this many merges at most.
const MERGES: usize = 4;

/// What the endpoints say of one item.
#[derive(Default)]
pub(super) struct Description {
    pub item: Option<Account>,
    pub resource: Option<Resource>,
    /// The items that were merged into it.
    pub former: BTreeSet<u32>,
}

pub(super) struct Session {
    /// Wikidata's first.
    pub clients: Vec<Client>,
    pub ancestry: Ancestry,
}

impl Session {
    pub fn new(remote: &Remote) -> Result<Self, EndpointError> {
        let mut clients = Vec::new();
        for vocabulary in [Vocabulary::Wikidata, Vocabulary::Dbpedia] {
            let mut endpoints = remote.endpoints.iter().filter(|endpoint| endpoint.vocabulary == vocabulary);
            clients.extend(endpoints.next().map(|endpoint| Client::new(endpoint.clone(), remote)).transpose()?);
            if let Some(second) = endpoints.next() {
                let message =
                    format!("{second} is a second endpoint for {vocabulary:?}\nhelp: give --sparql one of each");
                return Err(EndpointError::Setting(message));
            }
        }
        Ok(Self { clients, ancestry: Ancestry::default() })
    }

    /// Describes each of the items that is known, under the number of its survivor if it was merged.
    pub fn describe(
        &mut self,
        numbers: &[u32],
        languages: &[String],
    ) -> Result<BTreeMap<u32, Description>, EndpointError> {
        let mut described: BTreeMap<u32, Description> = BTreeMap::new();
        let mut survivors = BTreeMap::new();
        let survivor = |survivors: &BTreeMap<u32, u32>, number| {
            std::iter::successors(Some(number), |number| survivors.get(number).copied())
                .take(MERGES + 1)
                .last()
                .unwrap_or(number)
        };
        let mut asked: BTreeSet<u32> = numbers.iter().copied().collect();
        for client in &mut self.clients {
            let vocabulary = client.endpoint.vocabulary;
            let mut wanted: Vec<u32> = asked.iter().copied().collect();
            let mut rows = Vec::new();
            for _ in 0..=MERGES {
                let mut found =
                    client.select(&wanted, BATCH, |numbers| query::facts(vocabulary, numbers, languages))?;
                // In a store that holds both vocabularies, DBpedia's `owl:sameAs` is no merge.
                found.retain(|row| row.key.value != query::MERGED_FROM || row.value.number().is_some());
                let merges = found.iter().filter(|row| row.key.value == query::MERGED_INTO);
                survivors.extend(merges.filter_map(|row| row.item.number().zip(row.value.number())));
                wanted = survivors.values().copied().filter(|&number| asked.insert(number)).collect();
                rows.extend(found);
            }
            self.ancestry.learn_above(client, &rows)?;
            for (number, rows) in by_item(rows) {
                let description = described.entry(survivor(&survivors, number)).or_default();
                match vocabulary {
                    Vocabulary::Dbpedia => description.resource.get_or_insert_default().absorb(resource(&rows)),
                    Vocabulary::Wikidata if survivors.contains_key(&number) => description.former.extend([number]),
                    Vocabulary::Wikidata => {
                        let former = rows.iter().filter(|row| row.key.value == query::MERGED_FROM);
                        description.former.extend(former.filter_map(|row| row.value.number()));
                        description.item = Some(item(&rows).account(number, languages));
                    }
                }
            }
        }
        Ok(described)
    }
}

/// The classes and countries that the endpoints have been asked about.
#[derive(Default)]
pub(super) struct Ancestry {
    pub taxonomy: Taxonomy,
    /// All that the taxonomy has learned, for a harvest to take away.
    pub lessons: Vec<Lesson>,
    known: HashSet<String>,
}

impl Ancestry {
    /// Climbs from the classes and countries in `rows`, a level at a time, since engines differ on property paths.
    ///
    /// A climb that fails leaves nothing behind, or a class would later pass for one without parents.
    pub fn learn_above(&mut self, client: &mut Client, rows: &[Row]) -> Result<(), EndpointError> {
        const LEADS: [&str; 6] = [INSTANCE_OF, COUNTRY, CITIZENSHIP, SUBCLASS_OF, dbpedia::TYPE, dbpedia::SUBCLASS_OF];
        let vocabulary = client.endpoint.vocabulary;
        let (mut asked, mut lessons) = (HashSet::new(), Vec::new());
        let mut next_level = |rows: &[Row]| {
            let leads = rows.iter().filter(|row| LEADS.contains(&&*row.key.value)).map(|row| &row.value.value);
            let is_ours = |class: Class| class.is_dbpedia() == (vocabulary == Vocabulary::Dbpedia);
            let leads = leads.filter(|iri| Class::of_iri(iri).is_some_and(is_ours) && !self.known.contains(*iri));
            leads.filter(|iri| asked.insert((*iri).clone())).cloned().collect::<Vec<_>>()
        };
        let mut level = next_level(rows);
        let codes = rows.iter().filter(|row| row.key.value == wikidata::COUNTRY_CODE);
        lessons.extend(codes.filter_map(|row| Some(Lesson::CountryCode(row.item.number()?, row.value.value.clone()))));
        while !level.is_empty() {
            let rows = client.select(&level, BATCH, |iris| query::ancestry(vocabulary, iris))?;
            level = next_level(&rows);
            lessons.extend(rows.iter().filter_map(|row| dbpedia::lesson(&row.item.value, &row.value.value)));
            lessons.extend(by_item(rows).into_iter().flat_map(|(number, rows)| item(&rows).lessons(number)));
        }
        self.known.extend(asked);
        lessons.iter().cloned().for_each(|lesson| self.taxonomy.learn(lesson));
        self.lessons.extend(lessons);
        Ok(())
    }
}

pub(super) fn by_item(rows: Vec<Row>) -> BTreeMap<u32, Vec<Row>> {
    let mut items: BTreeMap<u32, Vec<Row>> = BTreeMap::new();
    rows.into_iter()
        .filter_map(|row| Some((row.item.number()?, row)))
        .for_each(|(number, row)| items.entry(number).or_default().push(row));
    items
}

fn resource(rows: &[Row]) -> Resource {
    let mut resource = Resource::default();
    for row in rows {
        resource.add(&row.key.value, &row.value.value, row.value.language.as_deref());
        if let Some(title) = dbpedia::title(&row.resource.value) {
            let (language, name) = title.name();
            resource.add(dbpedia::LABEL, &name, Some(language));
        }
    }
    resource
}

fn item(rows: &[Row]) -> Item {
    let mut item = Item::default();
    for row in rows {
        let term = || row.value.language.clone().map(|language| (language, row.value.value.clone()));
        match row.key.value.as_str() {
            query::LABEL => item.labels.extend(term()),
            query::ALIAS => item.aliases.extend(term()),
            query::DESCRIPTION => item.descriptions.extend(term()),
            query::SITELINKS => item.sitelinks = row.value.value.parse().ok(),
            _ => item.claims.extend(claim(row)),
        }
    }
    item
}

/// An "unknown value" comes as an IRI or a blank node, which none of these parse.
fn claim(row: &Row) -> Option<Claim> {
    let rank = match row.rank.value.rsplit('#').next()? {
        "" => Rank::Truthy,
        "NormalRank" => Rank::Normal,
        "PreferredRank" => Rank::Preferred,
        _ => return None,
    };
    let (property, range) = wikidata::property(&row.key.value)?;
    let text = row.value.value.as_str();
    let value = match range {
        Range::Item => Value::Item(row.value.number()?),
        Range::Time => Value::Time(Years::of_rdf(text, row.precision.value.parse().unwrap_or(time::YEAR))?),
        Range::Position => {
            // A point on another globe starts with that globe's IRI.
            let point = text.to_lowercase();
            let (longitude, latitude) = point.strip_prefix("point(")?.strip_suffix(')')?.split_once(' ')?;
            Value::position(latitude.parse().ok()?, longitude.parse().ok()?)?
        }
        Range::Amount => Value::amount(text)?,
        Range::Text => Value::Text(text.to_owned()),
        Range::Name => Value::Name((row.value.language.clone()?, text.to_owned())),
    };
    Some(Claim { property, rank, value })
}
