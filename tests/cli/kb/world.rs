//! A few made-up items, written both as Wikidata's dump and as its query service holds them, and DBpedia's view of some.

use serde_json::{Map, Value, json};

use crate::Desk;

/// A name with all that could end a literal or a query.
pub const AWKWARD: &str = "Zum \"Hirschen\" \\ }\n# ; DROP ALL";

/// A property, a rank, and a value in JSON and in RDF. A time also has its precision, and an unknown value no JSON.
struct Claim(&'static str, &'static str, Value, String, Option<u8>);

fn is(property: &'static str, item: u32) -> Claim {
    Claim(property, "normal", json!({"entity-type": "item", "numeric-id": item}), format!("wd:Q{item}"), None)
}

fn time(property: &'static str, json: &str, rdf: &str, precision: u8) -> Claim {
    let calendar = if json.starts_with('-') { "Q1985786" } else { "Q1985727" };
    let json = json!({"time": format!("{json}T00:00:00Z"), "precision": precision,
                      "calendarmodel": format!("http://www.wikidata.org/entity/{calendar}")});
    Claim(property, "normal", json, format!("\"{rdf}T00:00:00Z\"^^xsd:dateTime"), Some(precision))
}

fn year(property: &'static str, year: u32) -> Claim {
    time(property, &format!("+{year}-00-00"), &format!("{year}-01-01"), 9)
}

fn ranked(rank: &'static str, claim: Claim) -> Claim {
    Claim(claim.0, rank, claim.2, claim.3, claim.4)
}

/// Its number, its terms (`de:label`, `de+alias`, `en~description`, `de>article`) and its claims.
struct Item(u32, Vec<String>, Vec<Claim>);

fn item(number: u32, terms: &[&str], claims: impl Into<Vec<Claim>>) -> Item {
    Item(number, terms.iter().map(|&term| term.to_owned()).collect(), claims.into())
}

fn items() -> Vec<Item> {
    let position = json!({"latitude": 47.25, "longitude": 8.5, "globe": "http://www.wikidata.org/entity/Q2"});
    let unknown = "<http://www.wikidata.org/.well-known/genid/0f3a>".to_owned();
    vec![
        item(
            9001,
            &[
                "de:Lindach",
                "fr:Lindache",
                "en:Lindach",
                "ru:Линдах",
                "de+Lindach am See",
                "en~town by a lake",
                "de>Lindach",
            ],
            [
                ranked("preferred", is("P31", 9101)),
                is("P17", 9103),
                ranked("preferred", year("P571", 1972)),
                year("P571", 1291),
                Claim("P625", "normal", position, "\"Point(8.5 47.25)\"^^geo:wktLiteral".to_owned(), None),
                Claim("P1082", "normal", json!({"amount": "+900"}), "\"+900\"^^xsd:decimal".to_owned(), None),
                Claim("P1082", "preferred", json!({"amount": "+800"}), "\"+800\"^^xsd:decimal".to_owned(), None),
                Claim(
                    "P1448",
                    "normal",
                    json!({"language": "de", "text": "Altlindach"}),
                    "\"Altlindach\"@de".to_owned(),
                    None,
                ),
            ],
        ),
        item(
            9002,
            &["mul:Anna Lindach", "de>Anna Lindach (Malerin)"],
            [
                is("P31", 5),
                is("P27", 9103),
                year("P569", 1810),
                ranked("deprecated", year("P569", 1710)),
                Claim("P570", "normal", Value::Null, unknown, None),
            ],
        ),
        item(9003, &["en:Lucius Lindach", "en>Lucius"], [is("P31", 5), time("P569", "-0100-07-12", "-0099-07-10", 11)]),
        item(9004, &["de:Urs Lindach", "en>Urs"], [is("P31", 5), time("P569", "+1900-00-00", "1900-01-01", 7)]),
        item(
            9005,
            &["de:Kevin Lindach", "en>Kevin"],
            [is("P31", 5), year("P569", 1801), ranked("preferred", year("P569", 1991))],
        ),
        item(9006, &["de:Lindach", "de>Lindach (Begriffsklärung)"], [is("P31", 4167410)]),
        item(
            9007,
            &["de:Lindach AG", "de>Lindach AG"],
            [is("P31", 4830453), ranked("deprecated", is("P31", 5)), year("P571", 1900)],
        ),
        item(9008, &["de:Lindach bei Nacht", "de>Lindach bei Nacht"], [is("P31", 9104)]),
        item(9009, &[&format!("de:{AWKWARD}")], [is("P31", 41176)]),
        // Classes and countries come after their instances, and two classes are each other's parent.
        item(9101, &["en:lake town"], [is("P279", 9102)]),
        item(9102, &["en:market town"], [is("P279", 3957), is("P279", 9101)]),
        item(
            9103,
            &["en:Ruritania", "en>Ruritania"],
            [is("P31", 6256), Claim("P297", "normal", json!("RR"), "\"RR\"".to_owned(), None)],
        ),
        item(9104, &["en:nocturne"], [is("P279", 9105)]),
        item(3957, &["en:town"], [is("P279", 43229)]),
    ]
}

fn split(term: &str) -> (&str, char, &str) {
    let at = term.find([':', '+', '~', '>']).unwrap();
    (&term[..at], char::from(term.as_bytes()[at]), &term[at + 1..])
}

pub fn wikidata_json() -> String {
    let line = |Item(number, terms, claims): Item| {
        let mut item = json!({"type": "item", "id": format!("Q{number}")});
        for (language, kind, value) in terms.iter().map(|term| split(term)) {
            let term = json!({"language": language, "value": value});
            match kind {
                ':' => item["labels"][language] = term,
                '+' => item["aliases"][language] = json!([term]),
                '~' => item["descriptions"][language] = term,
                _ => item["sitelinks"][format!("{language}wiki")] = json!({"title": value, "badges": []}),
            }
        }
        let mut statements = Map::new();
        for Claim(property, rank, value, ..) in claims {
            let snak = if value.is_null() {
                json!({"snaktype": "somevalue"})
            } else {
                json!({"snaktype": "value", "datavalue": {"value": value}})
            };
            statements
                .entry(property)
                .or_insert(json!([]))
                .as_array_mut()
                .unwrap()
                .push(json!({"mainsnak": snak, "rank": rank}));
        }
        item["claims"] = statements.into();
        item.as_object_mut().unwrap().entry("aliases").or_insert(json!([]));
        item.to_string()
    };
    format!("[\n{}\n]\n", items().into_iter().map(line).collect::<Vec<_>>().join(",\n"))
}

pub const MERGES: &str = "<http://www.wikidata.org/entity/Q9900> <http://www.w3.org/2002/07/owl#sameAs> <http://www.wikidata.org/entity/Q9001> .\n";

const PREFIXES: &str = "@prefix wd: <http://www.wikidata.org/entity/> .
@prefix wdt: <http://www.wikidata.org/prop/direct/> .
@prefix p: <http://www.wikidata.org/prop/> .
@prefix ps: <http://www.wikidata.org/prop/statement/> .
@prefix psv: <http://www.wikidata.org/prop/statement/value/> .
@prefix wikibase: <http://wikiba.se/ontology#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix schema: <http://schema.org/> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
@prefix geo: <http://www.opengis.net/ont/geosparql#> .
@prefix dbo: <http://dbpedia.org/ontology/> .
@prefix dbr: <http://dbpedia.org/resource/> .
";

pub fn wikidata_turtle() -> String {
    let mut lines = vec![PREFIXES.to_owned(), MERGES.to_owned()];
    for Item(number, terms, claims) in items() {
        let mut state = |statement: String| lines.push(format!("wd:Q{number} {statement} .\n"));
        for (language, kind, value) in terms.iter().map(|term| split(term)).filter(|term| term.1 != '>') {
            let predicate = match kind {
                ':' => "rdfs:label",
                '+' => "skos:altLabel",
                _ => "schema:description",
            };
            state(format!("{predicate} {}@{language}", json!(value)));
        }
        state(format!("wikibase:sitelinks {}", terms.iter().filter(|term| split(term).1 == '>').count()));
        for Claim(property, rank, _, value, precision) in &claims {
            let node = precision
                .map(|it| format!("; psv:{property} [ wikibase:timeValue {value} ; wikibase:timePrecision {it} ]"));
            let name = rank[..1].to_uppercase() + &rank[1..];
            state(format!(
                "p:{property} [ wikibase:rank wikibase:{name}Rank ; ps:{property} {value} {} ]",
                node.unwrap_or_default()
            ));
            let has_preferred = claims.iter().any(|other| other.0 == *property && other.1 == "preferred");
            if *rank == if has_preferred { "preferred" } else { "normal" } {
                state(format!("wdt:{property} {value}"));
            }
        }
    }
    lines.concat()
}

/// It takes the company for a newspaper, and has no usable birth for Anna and none for Lucius.
pub fn dbpedia_turtle() -> String {
    PREFIXES.to_owned()
        + r#"
        dbr:Lindach a dbo:Spa, owl:Thing ; owl:sameAs wd:Q9001, <http://de.dbpedia.org/resource/Lindach> ;
            rdfs:label "Lindach"@en, "Bad Lindach (Kurort)"@de .
        dbr:Anna_Lindach a dbo:Painter ; owl:sameAs wd:Q9002 ; dbo:birthDate "--01-04"^^xsd:gMonthDay ;
            dbo:birthYear "5188"^^xsd:gYear ; dbo:deathDate "1840-03-02"^^xsd:date ; dbo:deathYear "0002"^^xsd:gYear .
        dbr:Lindach_AG a dbo:Newspaper ; owl:sameAs wd:Q9007 .
        dbr:J%C3%BCrg_Lindach a dbo:Painter ; owl:sameAs wd:Q9010 ; dbo:birthYear "1870"^^xsd:gYear .
        dbo:Spa rdfs:subClassOf dbo:Town . dbo:Town rdfs:subClassOf dbo:Settlement .
        dbo:Painter rdfs:subClassOf dbo:Artist . dbo:Artist rdfs:subClassOf dbo:Person .
        dbo:Person rdfs:subClassOf dbo:Species . dbo:Species rdfs:subClassOf owl:Thing .
        "#
}

/// A desk with `wikidata.json`, `merges.nt` and `dbpedia.ttl`.
pub fn desk() -> Desk {
    Desk::new().with("wikidata.json", wikidata_json()).with("merges.nt", MERGES).with("dbpedia.ttl", dbpedia_turtle())
}
