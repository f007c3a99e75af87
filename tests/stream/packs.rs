//! The stages that apply packs, as a worker.

use serde_json::{Value, json};

use crate::{broker::root, process::annotate, records, topics};

#[test]
fn one_worker_serves_a_type_pack_and_a_collections_adapter_as_annotate_does() {
    let path = |path: &str| root().join(path).display().to_string();
    let flags = [
        "--stages=fewshot,adapt,candidates,filter,rank".to_owned(),
        format!("--model={}", path("crates/neural/tests/data/tiny-bert")),
        format!("--types={}", path("crates/packs/tests/data/types")),
        format!("--adapter=sea={}", path("crates/packs/tests/data/adapter")),
    ];
    let flags = flags.each_ref().map(String::as_str);
    let line = |name| format!("{}\n", json!({"id": name, "collection": name, "text": "we met Anna in York ."}));
    let (topics, segmented) = (topics(), annotate(&["-", "--stages=segment"], &["sea", "land"].map(line).concat()));

    topics.pipe(&segmented, &["ingest", "-", "--at", "fewshot"]);
    let _worker = topics.worker(&flags);
    topics.drain();

    let exported = records(&topics.run(&["export"]).stdout);
    assert_eq!(exported, records(&annotate(&[&["-"], &flags[..]].concat(), &segmented)));
    let is_adapted = |record: &Value| record["mentions"].as_array().unwrap().iter().any(|it| it["stage"] == "adapt");
    assert_eq!([&exported["sea"], &exported["land"]].map(is_adapted), [true, false]);
}
