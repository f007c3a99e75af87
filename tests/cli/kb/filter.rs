//! The verdicts on the knowledge base's own facts.

use std::sync::LazyLock;

use dateline::document::{Document, Stage};
use dateline_filter::Filter;
use dateline_kb::KnowledgeBase;
use serde_json::{Value, json};

use super::{build, record, verdicts, world};

fn filtered(mut document: Document) -> Document {
    static KB: LazyLock<KnowledgeBase> =
        LazyLock::new(|| build(&world::desk(), &["--wikidata", "wikidata.json", "--merges", "merges.nt"]));
    let filter = Filter::new(KB.clone());
    assert_eq!(filter.process(std::slice::from_mut(&mut document)), [Ok(())]);
    let mut again = [document.clone()];
    filter.process(&mut again);
    assert_eq!(again, [document.clone()]);
    document
}

fn column(document: &Document, verdict: &str) -> Value {
    verdicts(document).as_array().unwrap().iter().map(|row| row[2][verdict].clone()).collect()
}

#[test]
fn cases_10_and_11_only_a_person_surely_born_after_publication_is_dropped() {
    let document = filtered(record("Lindach", &["Q9005", "Q9003", "Q9004", "Q9007", "Q1"], json!({"type": "pers"})));

    assert_eq!(
        verdicts(&document),
        json!([
            ["Q9003", "Lucius Lindach", {"type": true, "name": 0.9, "age": 1950}],
            ["Q9004", "Urs Lindach", {"type": true, "name": 0.9, "age": 49}],
            ["Q9007", "Lindach AG", {"type": false, "name": 0.95, "age": -50}],
            ["Q1", "", null],
            ["Q9005", "Kevin Lindach", {"type": true, "name": 0.9, "age": -141, "born_too_late": true}],
        ])
    );
    assert_eq!(document.mentions[0].dropped.len(), 1);
}

#[test]
fn a_birth_may_be_ten_years_after_publication_and_is_not_checked_without_a_date() {
    let dropped = |date: Option<&str>| {
        let document = Document {
            date: date.map(|date| date.parse().unwrap()),
            ..record("Anna", &["Q9002"], json!({"type": "pers"}))
        };
        filtered(document).mentions[0].dropped.len()
    };

    assert_eq!([Some("1800"), Some("1799-12-31"), None].map(dropped), [0, 1, 0]);
}

#[test]
fn both_the_literal_and_the_metonymic_type_count() {
    let fields = json!({"type": "loc", "metonymic": {"type": "org"}});

    assert_eq!(
        column(&filtered(record("Lindach", &["Q9001", "Q9007", "Q9002"], fields)), "type"),
        json!([true, true, false])
    );
}

#[test]
fn a_name_is_compared_in_the_documents_language() {
    let ratio = |language: &str| {
        let document =
            Document { language: Some(language.to_owned()), ..record("Lindache", &["Q9001"], json!({"type": "loc"})) };
        column(&filtered(document), "name")
    };

    assert_eq!(["fr", "en"].map(ratio), [json!([1.0]), json!([0.88])]);
}

#[test]
fn a_taught_type_is_judged_by_the_classes_that_it_names() {
    let judged = |classes| {
        column(&filtered(record("Lindach", &["Q9001", "Q9007"], json!({"type": "spa", "classes": classes}))), "type")
    };

    assert_eq!([["Q9102"], ["dbo:Spa"]].map(judged), [json!([true, false]), json!([null, null])]);
}

#[test]
fn case_9_a_merged_candidate_becomes_one_with_its_survivor() {
    let document = filtered(record("Lindach", &["Q9900", "Q9001"], json!({"type": "loc"})));

    let candidates: Vec<_> = document.mentions[0].candidates.iter().map(|it| (it.id.as_str(), it.score)).collect();
    assert_eq!(candidates, [("Q9001", 0.5)]);
}
