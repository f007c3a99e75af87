//! Builds from excerpts of the real dumps, in ../shared.

use std::path::{Path, PathBuf};

use dateline_kb::{Builder, Dumps, Kind, KnowledgeBase};

fn data(names: &[&str]) -> Vec<PathBuf> {
    names
        .iter()
        .map(|name| Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data/kb/samples").join(name))
        .collect()
}

fn build() -> KnowledgeBase {
    let dumps = Dumps {
        wikidata: data(&[
            "wikidata/dump-2015-excerpt.json",
            "wikidata/dump-opentapioca-100.json.bz2",
            "wikidata/wbgetentities-Q42.json",
        ]),
        wikipedia: data(&[
            "wikipedia/enwiki-pages-articles-excerpt.xml",
            "wikipedia/dewiki-minidump.xml",
            "wikipedia/frwiki-minidump.xml",
            "wikipedia/frwiki-20101103-pages-articles-sample.xml",
            "wikipedia/rmwiki-20240301-page_props.sql",
        ]),
        rdf: data(&[
            "dbpedia/entities-2015-10.nt",
            "dbpedia/instance-types-3.4-en.nt",
            "dbpedia/describe-elixir.nt",
            "dbpedia/ontology-classes.owl",
        ]),
    };
    let mut builder = Builder::default();
    builder.add_dumps(&dumps).unwrap();
    builder.write(tempfile::tempdir().unwrap().path()).unwrap()
}

#[test]
#[ignore = "needs ../shared"]
fn the_real_dumps_combine_into_one_knowledge_base() {
    let kb = build();
    let first = |name: &str| {
        let entity = kb.lookup(name).unwrap().into_iter().next()?.entity?;
        Some((entity.id, entity.kind, entity.born))
    };
    let (person, place) = (Some(Kind::Person), Some(Kind::Place));
    let cases = [
        ("Plato", Some(("Q859", person, Some(-427)))),
        ("Ramesses I", Some(("Q1526", person, Some(-1300)))),
        ("Kafka", Some(("Q905", person, Some(1883)))),
        ("Douglas Adams", Some(("Q42", person, Some(1952)))),
        ("Rhein", Some(("Q584", place, None))),
        ("Belgique", Some(("Q31", place, Some(1830)))),
        ("Kippis", Some(("enwiki:Andrew_Kippis", person, Some(1725)))),
        ("Arthur Schopenhauer", Some(("dewiki:Arthur_Schopenhauer", None, None))),
        // Disambiguation pages, of Wikidata and of Wikipedia.
        ("Top Gear", None),
        ("Alien", None),
    ];

    assert_eq!(cases.map(|(name, _)| (name, first(name))), cases);
    assert_eq!(kb.entity("Q586").unwrap().map(|bonn| (bonn.subkind, bonn.country)), Some(("city", "DE")));
    assert!(kb.lookup("Rhein").unwrap().iter().any(|hit| hit.anchors > 0));
}
