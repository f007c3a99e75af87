//! What decides between candidates.

use dateline::{Document, Mention, Options, Pipeline, StageName, document::Span};
use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::json;

use super::{desk, id, last_links, lines, link, record};
use crate::Desk;

const KB: [&str; 2] = ["--kb", "kb"];

fn reason<'a>(document: &'a Document, id: &str) -> &'a str {
    let mention = document.mentions.last().unwrap();
    &mention.candidates.iter().chain(&mention.dropped).find(|candidate| candidate.id == id).unwrap().reason
}

#[test]
fn the_date_decides_between_namesakes_and_the_record_says_so() {
    let records =
        ["1760", "1800"].map(|date| record("[William Pitt:pers] spoke.", json!({"language": "en", "date": date})));
    let by_surname = record("[Pitt:pers] spoke.", json!({"language": "en", "date": "1800"}));

    let documents = link(&desk(), &[&records[..], &[by_surname]].concat(), &KB);

    assert_eq!(last_links(&documents[..2]), ["old-pitt", "young-pitt"]);
    assert_eq!(reason(&documents[0], "young-pitt"), "lost on lifetime");
    assert_eq!(reason(&documents[2], "actor-pitt"), "born too late");
}

#[test]
fn the_other_places_or_the_place_of_publication_decide_between_towns() {
    let records = [
        record("From [Boston:loc] the mail goes on to [Salem:loc].", json!({"language": "en"})),
        record("From [Seattle:loc] and [Tacoma:loc] the mail goes on to [Salem:loc].", json!({"language": "en"})),
        record("The mail goes on to [Salem:loc].", json!({"language": "en", "place": "Boston"})),
        record("The mail goes on to [Salem:loc].", json!({"language": "en", "place": "seattle"})),
    ];

    let documents = link(&desk(), &records, &KB);

    assert_eq!(last_links(&documents), ["salem-east", "salem-west", "salem-east", "salem-west"]);
}

#[test]
fn a_place_of_publication_that_cannot_help_is_named() {
    let desk = desk().with("note.txt", "The mail goes on to Salem.");
    let warnings = |place| desk.run(&["annotate", "note.txt", "--kb=kb", "--place", place]).succeeded().stderr;

    assert!(warnings("Bostn").contains("does not say where `Bostn` is"));
    assert!(!warnings("boston").contains("--place"));
}

#[test]
fn the_fine_type_decides_between_a_town_and_its_canton() {
    let records = ["[Bern:loc.adm.town]", "[Bern:loc.adm.reg]"].map(|text| record(text, json!({"language": "de"})));

    assert_eq!(last_links(&link(&desk(), &records, &KB)), ["bern", "bern-canton"]);
}

#[test]
fn a_candidate_that_was_merged_is_linked_as_the_survivor() {
    let mut given = record("in [Bern:loc]", json!({"language": "de"}));
    given["mentions"][0]["candidates"] = json!([{"id": "bern-old", "score": 1.0}]);

    let documents = link(&desk(), &[given], &["--kb", "kb", "--stages", "filter,rank"]);

    assert_eq!(last_links(&documents), ["bern"]);
}

#[test]
fn a_birth_before_christ_or_without_a_day_or_a_year_is_read_rightly() {
    let texts = ["[Julius Caesar:pers]", "[Adele Norden:pers]", "[Bruno Westen:pers]"];
    let records = texts.map(|text| record(text, json!({"language": "de", "date": "1890"})));

    let documents = link(&desk(), &records, &KB);

    let ages = documents.iter().map(|document| document.mentions[0].candidates[0].verdicts.as_ref().unwrap().age);
    assert_eq!(last_links(&documents), ["caesar", "zero-month", "no-year"]);
    assert_eq!(ages.collect::<Vec<_>>(), [Some(1990), Some(40), None]);
}

#[test]
fn a_higher_minimum_confidence_gives_up_the_doubtful_link_and_keeps_the_sure_one() {
    let (desk, records) =
        (desk(), ["[Salem:loc]", "[Frankreich:loc.adm.nat]"].map(|text| record(text, json!({"language": "de"}))));

    let [lax, strict] = ["0", "0.6"].map(|least| link(&desk, &records, &["--kb", "kb", "--min-confidence", least]));

    assert!(last_links(&lax)[0].starts_with("salem"));
    assert_eq!(last_links(&strict), ["NIL", "france"]);
    assert_eq!(reason(&strict[0], last_links(&lax)[0]), "below the minimum confidence");
    desk.run(&["annotate", "in.jsonl", "--gold-mentions", "--min-confidence", "60"]).failed_with("must be from 0 to 1");
}

#[test]
fn the_papers_order_puts_nil_between_the_right_type_and_the_others() {
    let desk = Desk::new().with("own.csv", "id,kind,names\ntown,place,Lincoln\nman,person,Abraham Lincoln\n");
    desk.run(&["kb", "build", "-o", "kb", "--table", "own.csv"]).succeeded();

    let documents = link(&desk, &[record("[Lincoln:pers]", json!({}))], &["--kb", "kb", "--ranker", "paper"]);

    let order: Vec<_> = documents[0].mentions[0].candidates.iter().map(|candidate| &candidate.id).collect();
    assert_eq!(order, ["man", "NIL", "town"]);
}

#[test]
fn a_town_that_stands_for_its_club_gets_a_second_link() {
    let linked = |id: &str| {
        let mut it =
            record("[Eckstadt:loc.adm.town] gewinnt das Spiel.", json!({"id": id, "language": "de", "date": "1960"}));
        it["mentions"][0]["link"] = json!({"id": "town"});
        it["mentions"][0]["metonymic"] = json!({"type": "org", "fine_type": "org.ent", "link": {"id": "club"}});
        it
    };
    let desk = Desk::new().with("corpus.jsonl", lines(&["a", "b", "c"].map(linked)));
    desk.run(&["kb", "build", "-o", "kb", "--corpus", "corpus.jsonl"]).succeeded();

    let documents = link(&desk, &[linked("d")], &KB);

    let mention = &documents[0].mentions[0];
    assert_eq!([id(mention), &mention.metonymic.as_ref().unwrap().link.link().unwrap().id], ["town", "club"]);
}

#[test]
fn candidates_from_another_knowledge_base_are_refused() {
    let desk = desk();
    link(&desk, &[record("[Bern:loc]", json!({}))], &KB);
    desk.run(&["annotate", "in.jsonl", "--gold-mentions", "--stages", "candidates", "--kb", "kb", "-o", "found.jsonl"])
        .succeeded();

    desk.run(&["annotate", "found.jsonl", "--stages", "rank"]).failed_with("give both stages the same --kb");
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_mentions_get_probabilities_and_a_second_run_changes_nothing(
        names in prop::collection::vec(("(Bern|Paris|M\\.|Napoléon|III|de|ſ|ß|𝔄|ff|[ ,.'(—-]|\\PC){0,6}", "pers|loc|org|ship"), 0..8),
        language in "de|fr|en",
    ) {
        let stages = vec![StageName::Candidates, StageName::Filter, StageName::Rank];
        let pipeline = Pipeline::new(&Options { stages, ..Options::default() }).unwrap();
        let mut document = Document { language: Some(language), date: "1850".parse().ok(), ..Document::default() };
        for (name, kind) in names {
            let start = document.text.chars().count();
            document.text.extend([&name, " und "]);
            document.mentions.push(Mention { span: Span::new(start, start + name.chars().count()), kind, ..Mention::default() });
        }
        document.anchor_mentions();

        let linked = pipeline.annotate(document).unwrap();

        for mention in &linked.mentions {
            let total: f32 = mention.candidates.iter().chain(&mention.dropped).map(|candidate| candidate.score).sum();
            prop_assert!((0.0..1.01).contains(&total) && mention.candidates.len() <= 5);
            prop_assert_eq!(id(mention), mention.candidates.first().map_or("NIL", |first| &first.id));
        }
        let ranking = Pipeline::new(&Options { stages: vec![StageName::Rank], ..Options::default() }).unwrap();
        let read_back: Document = serde_json::from_str(&serde_json::to_string(&linked).unwrap()).unwrap();
        prop_assert_eq!(&ranking.annotate(read_back.clone()).unwrap(), &linked);
        prop_assert_eq!(&pipeline.annotate(read_back).unwrap(), &linked);
    }
}
