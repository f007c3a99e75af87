//! What other programs rely on: `schemas/`, raw pages from any client, and the example consumer.

use std::{fs, process::Command};

use dateline::StageName;
use dateline_stream::kafka::schemas;
use serde_json::{Map, Value, json};

use crate::{
    EXAMPLE,
    broker::{Topics, root, wait_for},
    line,
    process::{Run, annotate},
    topics,
};

#[test]
fn the_schemas_are_those_of_the_types() {
    for (name, schema) in schemas() {
        let (path, text) = (root().join("schemas").join(name), format!("{schema:#}\n"));
        if std::env::var_os("WRITE_SCHEMAS").is_some() {
            fs::write(&path, &text).unwrap();
        }
        assert!(fs::read_to_string(path).unwrap() == text, "schemas/{name} is out of date: run `make schemas`");
    }
}

pub fn check(schema: &str, value: &Value) -> Result<(), String> {
    let mut compiled = boon::Schemas::new();
    let path = root().join("schemas").join(schema);
    let index = boon::Compiler::new().compile(path.to_str().unwrap(), &mut compiled).unwrap();
    compiled.validate(value, index).map_err(|error| format!("{error:#}"))
}

fn kcat(topics: &Topics, topic: &str, arguments: &[&str]) -> String {
    let mut kcat = Command::new("kcat");
    Run::of(kcat.args(["-b", &topics.address, "-t", &topics.name(topic)]).args(arguments), b"").succeeded().stdout
}

#[test]
fn kcat_sends_raw_alto_and_reads_messages_that_fit_the_schemas() {
    let topics = topics();
    let _workers =
        ["segment,recognize,fewshot,adapt,candidates", "filter,rank"].map(|run| topics.worker(&["--stages", run]));
    let latin1 = tempfile::NamedTempFile::new().unwrap();
    fs::write(&latin1, b"<?xml version=\"1.0\" encoding=\"UTF-8\"?><alto><String CONTENT=\"Z\xfcrich\"/></alto>")
        .unwrap();

    kcat(&topics, "pages", &["-P", "-k", "gazette/1", "-H", "date=1859-01-02", "-H", "language=en", EXAMPLE]);
    kcat(&topics, "pages", &["-P", "-k", "gazette/2", latin1.path().to_str().unwrap()]);
    topics.drain();

    let read = |topic| -> Value { serde_json::from_str(&kcat(&topics, topic, &["-C", "-e", "-q"])).unwrap() };
    let (linked, entities) = (read("linked"), read("entities"));
    let expected: Value =
        serde_json::from_str(&annotate(&[EXAMPLE, "--date", "1859-01-02", "--language", "en"], "")).unwrap();
    for field in ["/text", "/mentions", "/date", "/language", "/source/tokens"] {
        assert_eq!(linked.pointer(field).unwrap(), expected.pointer(field).unwrap(), "{field}");
    }
    let counted: u64 = entities["entities"].as_array().unwrap().iter().map(|it| it["count"].as_u64().unwrap()).sum();
    assert_eq!(
        (&entities["id"], counted),
        (&json!("gazette/1"), expected["mentions"].as_array().unwrap().len() as u64)
    );
    assert!(counted > 0 && entities.get("text").is_none());

    let [letter] = topics.read("dead").try_into().unwrap();
    let headers: Map<_, _> =
        letter.headers.into_iter().map(|(name, it)| (name, String::from_utf8(it).unwrap().into())).collect();
    assert_eq!((letter.value, &headers["dateline.cause"]), (fs::read(latin1).ok(), &json!("malformed")));
    for (schema, value) in [("document", linked), ("entities", entities), ("dead-letter", headers.into())] {
        let schema = format!("{schema}.schema.json");
        assert_eq!(check(&schema, &value), Ok(()));
        assert!(check(&schema, &json!({"id": 7})).is_err());
    }
}

#[test]
fn the_headers_of_a_raw_page_mean_what_the_flags_of_annotate_mean() {
    let topics = topics();
    let _worker = topics.worker(&["--stages", "segment"]);
    let headers = ["-Hlanguage=French", "-Hplace=Genève", "-Hcollection=gazette"];
    kcat(&topics, "pages", &[&["-P", "-k", "good", EXAMPLE], &headers[..]].concat());
    kcat(&topics, "pages", &["-P", "-k", "bad", "-Hlanguage=Frenhc", EXAMPLE]);
    wait_for("both", || topics.cluster(&[]).lag().unwrap()[&StageName::Segment] == 0);

    let record: Value = serde_json::from_str(&kcat(&topics, "after-segment", &["-C", "-e", "-q"])).unwrap();
    assert_eq!(["language", "place", "collection"].map(|name| &record[name]), ["fr", "Genève", "gazette"]);
    assert_eq!(check("document.schema.json", &record), Ok(()));
    assert!(topics.run(&["topics", "status"]).stdout.contains("such as bad: the header `language`: give an ISO"));
}

#[test]
fn the_example_consumer_follows_replacements_and_withdrawals() {
    let (topics, folder) = (topics(), tempfile::tempdir().unwrap());
    let _worker = topics.worker(&[]);
    let (python, database) = (root().join(".deps/examples/bin/python"), folder.path().join("entities.db"));
    let table = || {
        topics.drain();
        let mut archive = Command::new(&python);
        archive.arg(root().join("examples/archive.py")).arg(&database).arg("--once");
        Run::of(archive.args(["--brokers", &topics.address, "--prefix", &topics.prefix]), b"").succeeded();
        let query = "SELECT document, entity, count FROM entities ORDER BY 1, 2";
        Run::of(Command::new(&python).args(["-m", "sqlite3"]).arg(&database).arg(query), b"").succeeded().stdout
    };

    let first =
        line("a", "The mail left Paris on time, and the news from Paris is good.") + &line("b", "He lives in London.");
    topics.pipe(&first, &["ingest", "-"]);
    assert_eq!(table(), "('a', 'Q90', 2)\n('b', 'Q84', 1)\n");

    topics.pipe(&line("a", "He lives in London."), &["ingest", "-"]);
    topics.run(&["withdraw", "b"]);
    assert_eq!(table(), "('a', 'Q84', 1)\n");
}
