//! The text of each query. Only item numbers, checked IRIs and escaped literals go into one.
//!
//! Each branch of a union repeats its `VALUES` and names its predicate: engines differ in what they can push into a
//! union, and one that cannot would scan a whole index.

use oxrdf::Literal;

use super::Vocabulary;
use crate::{
    dbpedia,
    wikidata::{self, COUNTRY_CODE, INSTANCE_OF, PROPERTIES, Range, SUBCLASS_OF, in_order},
};

const PREFIXES: &str = "PREFIX wd: <http://www.wikidata.org/entity/>
PREFIX wdt: <http://www.wikidata.org/prop/direct/>
PREFIX p: <http://www.wikidata.org/prop/>
PREFIX ps: <http://www.wikidata.org/prop/statement/>
PREFIX psv: <http://www.wikidata.org/prop/statement/value/>
PREFIX wikibase: <http://wikiba.se/ontology#>
PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#>
PREFIX owl: <http://www.w3.org/2002/07/owl#>
PREFIX skos: <http://www.w3.org/2004/02/skos/core#>
PREFIX schema: <http://schema.org/>
";

/// Any endpoint answers it at once.
pub(super) const NOTHING: &str =
    "SELECT ?item WHERE { ?item <http://www.w3.org/2002/07/owl#sameAs> <urn:nothing> } LIMIT 1";

/// The keys of rows that are not a property's.
pub(super) const LABEL: &str = "label";
pub(super) const ALIAS: &str = "alias";
pub(super) const DESCRIPTION: &str = "description";
pub(super) const SITELINKS: &str = "sitelinks";
pub(super) const MERGED_INTO: &str = "into";
pub(super) const MERGED_FROM: &str = "from";

/// Graph patterns that bind `?value`, each with the key that its rows get.
type Branches = Vec<(String, String)>;

fn branch(key: &str, pattern: String) -> (String, String) {
    (key.to_owned(), pattern)
}

fn union(variables: &str, items: &str, branches: Branches) -> String {
    let branches: Vec<_> = branches
        .iter()
        .map(|(key, pattern)| format!("{{ VALUES ?item {{ {items} }} {pattern} BIND(\"{key}\" AS ?key) }}"))
        .collect();
    format!("{PREFIXES}SELECT {variables} WHERE {{\n{}\n}}", branches.join("\nUNION "))
}

fn items(numbers: &[u32]) -> String {
    numbers.iter().map(|number| format!("wd:Q{number}")).collect::<Vec<_>>().join(" ")
}

fn in_languages(languages: &[String]) -> String {
    let tags: Vec<_> = in_order(languages).map(|language| Literal::from(language).to_string()).collect();
    format!("FILTER(LANG(?value) IN ({}))", tags.join(", "))
}

fn truthy(property: &str) -> (String, String) {
    branch(property, format!("?item wdt:{property} ?value ."))
}

fn sitelinks() -> (String, String) {
    branch(SITELINKS, "?item wikibase:sitelinks ?value .".to_owned())
}

fn of_resource(predicate: &str, filter: &str) -> (String, String) {
    branch(predicate, format!("?resource owl:sameAs ?item . ?resource <{predicate}> ?value . {filter}"))
}

fn resource_classes() -> (String, String) {
    of_resource(dbpedia::TYPE, &format!("FILTER(STRSTARTS(STR(?value), \"{}\"))", dbpedia::ONTOLOGY))
}

/// All that a knowledge base keeps of these items.
pub(super) fn facts(vocabulary: Vocabulary, numbers: &[u32], languages: &[String]) -> String {
    let in_languages = in_languages(languages);
    match vocabulary {
        Vocabulary::Wikidata => union("?item ?key ?value ?rank ?precision", &items(numbers), item_facts(&in_languages)),
        Vocabulary::Dbpedia => {
            let properties = dbpedia::BEGINNINGS.into_iter().chain(dbpedia::ENDS).chain([dbpedia::POPULATION]);
            let mut branches: Branches =
                properties.map(|name| of_resource(&format!("{}{name}", dbpedia::ONTOLOGY), "")).collect();
            branches.extend([dbpedia::LATITUDE, dbpedia::LONGITUDE].map(|predicate| of_resource(predicate, "")));
            branches.extend([resource_classes(), of_resource(dbpedia::LABEL, &in_languages)]);
            union("?item ?resource ?key ?value", &items(numbers), branches)
        }
    }
}

fn item_facts(in_languages: &str) -> Branches {
    let mut branches = vec![
        branch(LABEL, format!("?item rdfs:label ?value . {in_languages}")),
        branch(ALIAS, format!("?item skos:altLabel ?value . {in_languages}")),
        branch(DESCRIPTION, format!("?item schema:description ?value . {in_languages}")),
        branch(MERGED_INTO, "?item owl:sameAs ?value .".to_owned()),
        branch(MERGED_FROM, "?value owl:sameAs ?item .".to_owned()),
        sitelinks(),
    ];
    for (id, range) in PROPERTIES {
        // `wdt:` gives only the best rank and no precision, but is all that a mirror of the truthy dump has.
        branches.push(truthy(id));
        let value = match range {
            Range::Time => {
                format!("psv:{id} ?time . ?time wikibase:timeValue ?value ; wikibase:timePrecision ?precision")
            }
            Range::Name => format!("ps:{id} ?value"),
            Range::Item if id == INSTANCE_OF => format!("ps:{id} ?value"),
            _ => continue,
        };
        branches.push(branch(id, format!("?item p:{id} ?statement . ?statement wikibase:rank ?rank ; {value} .")));
    }
    branches
}

/// The classes and sitelinks of these items: enough to choose among them.
pub(super) fn survey(vocabulary: Vocabulary, numbers: &[u32]) -> String {
    let branches = match vocabulary {
        Vocabulary::Wikidata => vec![truthy(INSTANCE_OF), sitelinks()],
        Vocabulary::Dbpedia => vec![resource_classes()],
    };
    union("?item ?key ?value", &items(numbers), branches)
}

/// The parents of classes and the codes of countries. [`crate::Class::of_iri`] must have accepted each IRI.
pub(super) fn ancestry(vocabulary: Vocabulary, iris: &[String]) -> String {
    let branches = match vocabulary {
        Vocabulary::Wikidata => vec![truthy(SUBCLASS_OF), truthy(COUNTRY_CODE)],
        Vocabulary::Dbpedia => vec![branch(dbpedia::SUBCLASS_OF, "?item rdfs:subClassOf ?value .".to_owned())],
    };
    union("?item ?key ?value", &iris.iter().map(|iri| format!("<{iri}>")).collect::<Vec<_>>().join(" "), branches)
}

/// Up to `limit` items, in no order.
pub(super) fn listing(vocabulary: Vocabulary, limit: usize) -> String {
    let pattern = match vocabulary {
        Vocabulary::Wikidata => format!("?item wdt:{INSTANCE_OF} ?class"),
        Vocabulary::Dbpedia => {
            format!("?resource owl:sameAs ?item . FILTER(STRSTARTS(STR(?item), \"{}\"))", wikidata::ENTITY)
        }
    };
    format!("{PREFIXES}SELECT DISTINCT ?item WHERE {{ {pattern} }} LIMIT {limit}")
}

/// The items that have exactly this name.
pub(super) fn named(vocabulary: Vocabulary, name: &str, languages: &[String], limit: usize) -> String {
    let literals = in_order(languages).filter_map(|language| Literal::new_language_tagged_literal(name, language).ok());
    let pattern = |literal: Literal| match vocabulary {
        Vocabulary::Wikidata => format!("{{ ?item rdfs:label {literal} }} UNION {{ ?item skos:altLabel {literal} }}"),
        Vocabulary::Dbpedia => format!("{{ ?resource rdfs:label {literal} ; owl:sameAs ?item }}"),
    };
    let patterns = literals.map(pattern).collect::<Vec<_>>().join(" UNION ");
    let is_item = format!("FILTER(STRSTARTS(STR(?item), \"{}\"))", wikidata::ENTITY);
    format!("{PREFIXES}SELECT DISTINCT ?item WHERE {{ {patterns} {is_item} }} LIMIT {limit}")
}
