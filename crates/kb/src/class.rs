//! The classes of Wikidata and DBpedia, and what they make of an entity.
//!
//! Dumps and endpoints both go through [`Taxonomy::facts`], so the same statements give the same verdicts.

mod roots;

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    str::FromStr,
    sync::Arc,
};

use dateline_document::qid;
use serde::{Deserialize, Serialize};

use self::roots::{ROOTS, Root};
use crate::{Entity, Kind, dbpedia, wikidata};

/// A Wikidata item's number, or a hash of a DBpedia class's name with the top bit set. Knowledge bases store it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Class(u64);

impl Class {
    const DBPEDIA: u64 = 1 << 63;

    pub(crate) fn item(number: u32) -> Self {
        Self(number.into())
    }

    pub(crate) fn dbpedia(name: &str) -> Self {
        let hash = name
            .bytes()
            .fold(0xcbf2_9ce4_8422_2325, |hash, byte| u64::wrapping_mul(hash ^ u64::from(byte), 0x0100_0000_01b3));
        Self(hash | Self::DBPEDIA)
    }

    /// Such an IRI holds nothing that a query would have to escape.
    pub(crate) fn of_iri(iri: &str) -> Option<Self> {
        let is_name = |name: &&str| !name.is_empty() && name.bytes().all(|c| c.is_ascii_alphanumeric() || c == b'_');
        let name = iri.strip_prefix(dbpedia::ONTOLOGY).filter(is_name);
        name.map(Self::dbpedia).or_else(|| wikidata::number(iri).map(Self::item))
    }

    pub(crate) fn is_dbpedia(self) -> bool {
        self.0 & Self::DBPEDIA != 0
    }

    /// Whether one of `classes` is `wanted`; `None` if none of them is in the same vocabulary.
    pub fn matches(classes: &[Self], wanted: &[Self]) -> Option<bool> {
        let comparable = classes.iter().any(|ours| wanted.iter().any(|class| class.is_dbpedia() == ours.is_dbpedia()));
        comparable.then(|| wanted.iter().any(|class| classes.contains(class)))
    }
}

impl FromStr for Class {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let iri = name.trim().strip_prefix("dbo:").map(|name| format!("{}{name}", dbpedia::ONTOLOGY));
        let class = qid(name.trim()).map(Self::item).or_else(|| Self::of_iri(iri.as_deref().unwrap_or(name)));
        class.ok_or_else(|| format!("`{name}` is not a class; write one as Q11446 or dbo:Ship"))
    }
}

/// Something that a source says of a class or a country, which bears on other entities.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Lesson {
    Parent(Class, Class),
    CountryCode(u32, String),
}

/// What one source says of an entity, before its classes and countries have been looked up.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Account {
    pub entity: Entity,
    pub classes: Vec<Class>,
    /// The items of its countries, the likeliest first.
    pub countries: Vec<u32>,
    /// Whether it is itself a class.
    pub is_class: bool,
}

/// What Wikidata and DBpedia say of an entity.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Facts {
    pub entity: Entity,
    /// Its classes with all their ancestors, sorted.
    pub classes: Vec<Class>,
}

/// A class and all that lies above it.
pub(crate) struct Lineage {
    /// The class first, then the nearest.
    pub ancestors: Vec<Class>,
    /// The place in [`ROOTS`] of the nearest root.
    root: Option<usize>,
}

#[derive(Default)]
pub(crate) struct Taxonomy {
    parents: BTreeSet<(Class, Class)>,
    country_codes: HashMap<u32, String>,
    lineages: HashMap<Class, Arc<Lineage>>,
}

impl Taxonomy {
    pub fn learn(&mut self, lesson: Lesson) {
        match lesson {
            Lesson::Parent(class, parent) => {
                if self.parents.insert((class, parent)) && !self.lineages.is_empty() {
                    self.lineages.clear();
                }
            }
            Lesson::CountryCode(country, code) => drop(self.country_codes.insert(country, code)),
        }
    }

    /// The nearest root counts, since far up in Wikidata nearly everything is a subclass of everything.
    pub fn lineage(&mut self, class: Class) -> Arc<Lineage> {
        let parents = |class| self.parents.range((class, Class(0))..=(class, Class(u64::MAX))).map(|pair| pair.1);
        let trace = || {
            let (mut ancestors, mut seen, mut root) = (Vec::new(), HashSet::from([class]), None);
            let mut level = vec![class];
            while !level.is_empty() {
                root = root.or_else(|| level.iter().copied().filter_map(roots::position).min());
                ancestors.extend(&level);
                level = level.into_iter().flat_map(parents).filter(|&parent| seen.insert(parent)).collect();
            }
            Arc::new(Lineage { ancestors, root })
        };
        self.lineages.entry(class).or_insert_with(trace).clone()
    }

    fn root(&mut self, classes: &[Class]) -> Option<&'static Root> {
        classes.iter().filter_map(|&class| self.lineage(class).root).min().map(|position| &ROOTS[position])
    }

    /// Whether the instances of these classes belong in a knowledge base; `None` if their ancestry is unknown.
    pub fn wants(&mut self, classes: &[Class], keep: &[Class]) -> Option<bool> {
        let lineages: Vec<_> = classes.iter().map(|&class| self.lineage(class)).collect();
        if lineages.iter().any(|lineage| keep.iter().any(|class| lineage.ancestors.contains(class))) {
            return Some(true);
        }
        let is_placed = !classes.is_empty() && lineages.iter().all(|lineage| lineage.ancestors.len() > 1);
        self.root(classes).map(|root| root.is_wanted).or(is_placed.then_some(false))
    }

    /// Whether an entity belongs in a knowledge base: unless a source rules it out and none speaks for it.
    pub fn admits<'a>(&mut self, accounts: impl IntoIterator<Item = &'a Account>, keep: &[Class]) -> bool {
        let verdict = |account: &Account| {
            let is_place = account.entity.position.is_some() && self.root(&account.classes).is_none();
            if is_place { Some(true) } else { self.wants(&account.classes, keep).or(account.is_class.then_some(false)) }
        };
        accounts.into_iter().filter_map(verdict).max().unwrap_or(true)
    }

    /// DBpedia's facts come first and Wikidata's fill the gaps; for names it is the other way round.
    pub fn describe(&mut self, dbpedia: Option<Account>, wikidata: Option<Account>) -> Entity {
        let mut entity = Entity::<String>::default();
        [&wikidata, &dbpedia].into_iter().flatten().for_each(|account| entity.names.append(&account.entity.names));
        for Account { entity: mut stated, classes, countries, .. } in [dbpedia, wikidata].into_iter().flatten() {
            if let Some(root) = self.root(&classes).filter(|root| entity.kind.is_none_or(|kind| kind == root.kind)) {
                (stated.kind, stated.subkind) = (Some(root.kind), root.subkind.to_owned());
            }
            let code = countries.iter().find_map(|country| self.country_codes.get(country));
            stated.country = code.cloned().unwrap_or_default();
            entity.fill_from(stated);
        }
        entity.kind = entity.kind.or(entity.position.map(|_| Kind::Place));
        entity
    }

    pub fn facts(&mut self, dbpedia: Option<Account>, wikidata: Option<Account>) -> Facts {
        let direct = dbpedia.iter().chain(&wikidata).flat_map(|account| &account.classes);
        let classes: BTreeSet<_> = direct.flat_map(|&class| self.lineage(class).ancestors.clone()).collect();
        Facts { entity: self.describe(dbpedia, wikidata), classes: classes.into_iter().collect() }
    }
}

/// Whether these classes rule an entity out whatever their ancestry, as for the scholarly articles that fill Wikidata.
pub(crate) fn is_plainly_unwanted(classes: &[Class]) -> bool {
    !classes.is_empty() && classes.iter().all(|&class| roots::position(class).is_some_and(|at| !ROOTS[at].is_wanted))
}
