//! Retraining the ranker.

use serde_json::{Value, json};

use super::{desk, last_links, lines, link, record};

const RECIPE: &str = "stage = 'rank'\nknowledge_bases = ['kb']\ntrain = ['corpus.jsonl']\ndev = ['corpus.jsonl']\n";

/// An archive that files every `Bern` under the canton.
fn corpus() -> Vec<Value> {
    let document = |number: usize| {
        let mut it =
            record("Aus [Bern:loc.adm.town] wird berichtet.", json!({"id": number.to_string(), "language": "de"}));
        it["mentions"][0]["link"] = json!({"id": "bern-canton"});
        it
    };
    (0..12).map(document).collect()
}

#[test]
fn a_retrained_ranker_follows_its_corpus_and_is_the_same_each_time() {
    let desk = desk().with("rank.toml", RECIPE).with("corpus.jsonl", lines(&corpus()));

    let [run, _] = ["one", "two"].map(|folder| desk.run(&["train", "rank.toml", "-o", folder]).succeeded());

    assert!(run.stderr.contains("corpus.jsonl with kb: accuracy 1.000"), "{}", run.stderr);
    assert_eq!(desk.read("one/ranker.json"), desk.read("two/ranker.json"));
    assert_eq!(last_links(&link(&desk, &corpus()[..1], &["--kb", "kb"])), ["bern"]);
    assert_eq!(last_links(&link(&desk, &corpus()[..1], &["--kb", "kb", "--ranker", "one"])), ["bern-canton"]);
}

#[test]
fn training_on_a_knowledge_base_that_has_counted_a_corpus_is_refused() {
    let desk = desk().with("rank.toml", RECIPE).with("corpus.jsonl", lines(&corpus()));
    desk.run(&["kb", "build", "-o", "kb", "--table", "entities.csv", "--corpus", "corpus.jsonl"]).succeeded();

    desk.run(&["train", "rank.toml", "-o", "out"]).failed_with("build it without --corpus");
}

/// The file prefers the least popular entity. Later releases must open it: never rewrite it.
#[test]
fn a_ranker_of_format_1_still_ranks() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/link/stored/format-1");

    let documents = link(&desk(), &corpus()[..1], &["--kb", "kb", "--ranker", folder]);

    assert_eq!(last_links(&documents), ["bern-canton"]);
}

#[test]
fn a_damaged_or_foreign_ranker_is_named() {
    let mut desk = desk().with("in.jsonl", lines(&corpus()));
    let header = r#""format": 1, "vectors": "minilm-64/1", "metonymic": {}"#;
    for (content, message) in [
        (format!("{{{header}"), "ranker.json: EOF"),
        (format!(r#"{{{header}, "literal": {{"output": [1]}}}}"#), "`output` does not have 48 weights"),
        (format!(r#"{{{header}, "literal": {{"Luck": [1]}}}}"#), "`Luck` is not a feature"),
        (r#"{"format": 2, "vectors": "other"}"#.to_owned(), "it has format 2"),
    ] {
        desk = desk.with("bad/ranker.json", content);
        desk.run(&["annotate", "in.jsonl", "--gold-mentions", "--ranker", "bad"]).failed_with(message);
    }
}
