//! The Kafka subcommands as an operator runs them: real processes, the embedded model, and a real broker.

#[path = "../../crates/stream/tests/kafka/broker.rs"]
mod broker;
mod chaos;
mod commands;
mod contract;
mod outage;
mod packs;
mod process;
mod security;
mod stored;

use std::collections::BTreeMap;

use broker::Topics;
use serde_json::Value;

const EXAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/gazette.alto.xml");

fn topics() -> Topics {
    security::shared().broker.topics(2)
}

/// JSON lines by their ids, without the revision that `export` adds.
fn records(lines: &str) -> BTreeMap<String, Value> {
    let record = |line| {
        let mut record: Value = serde_json::from_str(line).unwrap();
        record["provenance"].as_object_mut().unwrap().remove("revision");
        (record["id"].as_str().unwrap().to_owned(), record)
    };
    lines.lines().map(record).collect()
}

fn line(id: &str, text: &str) -> String {
    format!("{}\n", serde_json::json!({"id": id, "language": "en", "date": "1858-12-07", "text": text}))
}
