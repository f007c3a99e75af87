//! A knowledge base in each format that was ever released. Later releases must open these files: never rebuild them.

use dateline::document::{NameRole, Spelling};
use dateline_kb::KnowledgeBase;
use serde_json::json;

use super::{entity, named};

pub const FORMAT_1: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/kb/stored/format-1");

/// It was built from [`super::world`], a Wikipedia of two pages, and a corpus of one mention.
#[test]
fn a_knowledge_base_of_format_1_gives_its_facts_names_counts_classes_and_vectors() {
    let kb = KnowledgeBase::open(FORMAT_1).unwrap();

    assert_eq!(
        json!(entity(&kb, "Q9900")),
        json!({"id": "Q9001", "kind": "place", "subkind": "town",
               "names": "en:Lindach|de:Lindach|fr:Lindache|de:Altlindach|de:Lindach am See|de:Lindenstadt",
               "born": 1291, "died": null, "position": [47.25, 8.5], "country": "RR", "population": 800, "sitelinks": 1,
               "description": "town by a lake", "links": 1, "sighted": [1850, 1850]})
    );
    assert_eq!(named(&kb, "Heimatort"), [("Q9001", 1)]);
    let uses = |name| kb.lookup(name).unwrap().iter().map(|hit| (hit.spelling, hit.role, hit.count)).max();
    assert_eq!(
        ["LINDENSTADT", "Lyndenstatt"].map(uses),
        [Spelling::Same, Spelling::Variant].map(|spelling| Some((spelling, NameRole::Alias, 1)))
    );
    assert_eq!(kb.lookup_near("Altliudach").unwrap()[0].spelling, Spelling::Misread);
    assert!(kb.classes("Q9001").unwrap().contains(&"Q9102".parse().unwrap()));
    assert_eq!(kb.vector("Q9001").unwrap().map(<[i8]>::len), Some(64));
}
