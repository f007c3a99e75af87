//! Knowledge bases from every source, and `filter` on their facts and on those of SPARQL endpoints.

mod dumps;
mod endpoints;
mod filter;
mod harvest;
mod outages;
mod servers;
mod stand_in;
mod stored;
mod wikipedia;
mod world;

use dateline::Document;
use dateline_kb::{Entity, KnowledgeBase};
use serde_json::{Value, json};

use crate::Desk;

/// Builds the knowledge base `kb` from sources on the desk.
fn build(desk: &Desk, sources: &[&str]) -> KnowledgeBase {
    desk.run(&[&["kb", "build", "-o", "kb"], sources].concat()).succeeded();
    KnowledgeBase::open(desk.path("kb")).unwrap()
}

fn entity<'a>(kb: &'a KnowledgeBase, id: &str) -> Entity<&'a str> {
    kb.entity(id).unwrap().unwrap_or_else(|| panic!("{id} is missing"))
}

/// The ids of the entities that have `name`, each with the number of Wikipedia's links under it.
fn named<'a>(kb: &'a KnowledgeBase, name: &str) -> Vec<(&'a str, u32)> {
    kb.lookup(name).unwrap().into_iter().map(|hit| (hit.entity.unwrap().id, hit.anchors)).collect()
}

/// A German record of 1850 that is one mention, with these candidates. `fields` go into the mention.
fn record(surface: &str, candidates: &[&str], fields: Value) -> Document {
    let candidates: Vec<_> = candidates.iter().map(|id| json!({"id": id, "score": 0.25})).collect();
    let mut mention = json!({"start": 0, "end": surface.chars().count(), "surface": surface, "candidates": candidates});
    mention.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    serde_json::from_value(
        json!({"id": surface, "language": "de", "date": "1850", "text": surface, "mentions": [mention]}),
    )
    .unwrap()
}

fn jsonl(documents: &[Document]) -> String {
    documents.iter().map(|document| format!("{}\n", json!(document))).collect()
}

/// Each candidate's id, label and verdicts, the dropped ones last.
fn verdicts(document: &Document) -> Value {
    let candidates = document.mentions.iter().flat_map(|mention| mention.candidates.iter().chain(&mention.dropped));
    let row = |candidate: &dateline::document::Candidate| {
        serde_json::from_str::<Value>(
            &serde_json::to_string(&(&candidate.id, &candidate.label, &candidate.verdicts)).unwrap(),
        )
        .unwrap()
    };
    candidates.map(row).collect()
}
