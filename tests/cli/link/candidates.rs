//! The names under which an entity is found.

use dateline::document::QueryForm::{self, *};
use serde_json::json;

use super::{desk, last_links, link, record};

#[test]
fn an_entity_is_found_however_a_paper_prints_its_name() {
    let cases: [(&str, &str, &str, QueryForm); 15] = [
        ("de", "[FRANK-REICH:loc]", "france", Whole),
        ("de", "[Frankreichs:loc]", "france", Uninflected),
        ("de", "[Oeſterreich:loc]", "austria", Whole),
        ("de", "[Frankrcich:loc]", "france", Whole),
        ("de", "[Ocstcrrcich:loc]", "austria", Translated),
        ("en", "[Tacotna:loc]", "tacoma", Whole),
        ("de", "[Cöln:loc]", "cologne", Translated),
        ("de", "[Südrhodesien:loc]", "rhodesia", Translated),
        ("fr", "[lac de Genève:loc]", "leman", Translated),
        ("en", "[Salem, Ore.:loc]", "salem-west", Name),
        ("de", "[Neuen Rheinischen Zeitung:prod]", "zeitung", Whole),
        ("fr", "[l'empereur Frédéric III:pers]", "frederick", Translated),
        ("de", "[Reichskanzler Fürst Bismarck:pers]", "bismarck", Name),
        ("de", "[Graf Herbert Bismarck:pers] kam. [Bismarck:pers]", "herbert", SurnameAndGivenName),
        ("de", "[Neue Rheinische Zeitung:prod]. Die [N. R. Z.:prod]", "zeitung", Neighbour),
    ];
    let records = cases.map(|(language, text, ..)| record(text, json!({"language": language, "date": "1888"})));

    let documents = link(&desk(), &records, &["--kb", "kb", "--stages", "candidates"]);

    let first = documents.iter().zip(cases).map(|(document, (_, text, ..))| {
        let first = document.mentions.last().unwrap().candidates.first();
        (text, first.map(|first| (first.id.as_str(), first.evidence.as_ref().unwrap().form)))
    });
    assert_eq!(first.collect::<Vec<_>>(), cases.map(|(_, text, id, form)| (text, Some((id, form)))));
}

#[test]
fn a_stranger_with_a_famous_surname_is_nobody_and_so_is_his_surname_later() {
    let text = "[Mr. Zebulon Pitt:pers] sells hats. Ask [Mr. Pitt:pers]";

    let documents = link(&desk(), &[record(text, json!({"language": "en", "date": "1800"}))], &["--kb", "kb"]);

    assert_eq!(documents[0].mentions.iter().map(super::id).collect::<Vec<_>>(), ["NIL", "NIL"]);
}

#[test]
fn a_mention_of_a_taught_type_is_linked_and_a_date_never() {
    let records = ["the [Golden Hind:ship]", "[Boston:time]"].map(|text| record(text, json!({"language": "en"})));

    assert_eq!(last_links(&link(&desk(), &records, &["--kb", "kb"])), ["victory", "NIL"]);
}

#[test]
fn an_entity_with_only_a_mul_label_is_found_and_shown_under_it() {
    let documents = link(&desk(), &[record("in [Vaduz:loc]", json!({"language": "de"}))], &["--kb", "kb"]);

    let link = documents[0].mentions[0].link.link().unwrap();
    assert_eq!([&link.id, &link.label], ["mul-only", "Vaduz"]);
}

#[test]
fn an_authority_file_of_nothing_but_ids_and_names_links() {
    let desk =
        crate::Desk::new().with("own.csv", "id,names\np1,Anna Brodbeck\no1,Lesegesellschaft Wald\nl1,Hinterwald\n");
    desk.run(&["kb", "build", "-o", "kb", "--table", "own.csv"]).succeeded();
    let texts = ["[Frau Anna Brodbeck:pers]", "[Lesegesellschaft Wald:org]", "[Hinterwald:loc]", "[Paris:loc]"];

    let documents = link(&desk, &texts.map(|text| record(text, json!({"language": "de"}))), &["--kb", "kb"]);

    assert_eq!(last_links(&documents), ["p1", "o1", "l1", "NIL"]);
}
