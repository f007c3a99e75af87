//! Topics outlive releases: what the first one left in them must stay readable.

use std::fs;

use dateline_stream::kafka::Message;
use serde::Deserialize;

use crate::{
    broker::{Topics, message, root, wait_for},
    records, security,
};

/// A line of `kcat -J`.
#[derive(Deserialize)]
struct Stored {
    topic: String,
    partition: i32,
    key: String,
    payload: String,
    /// Names and values in turn.
    #[serde(default)]
    headers: Vec<String>,
}

/// The file holds an issue of one article that is linked, a document that waits for `candidates`, and a dead letter.
/// It is never written again: a new version of the messages gets a file of its own.
#[test]
fn the_messages_of_version_1_are_exported_finished_replayed_and_withdrawn() {
    let topics = Topics { address: security::shared().broker.address.clone(), prefix: "dateline".to_owned() };
    topics.cluster(&[]).create_topics(1).unwrap();
    for line in fs::read_to_string(root().join("tests/stream/messages-1.jsonl")).unwrap().lines() {
        let Stored { topic, partition, key, payload, headers } = serde_json::from_str(line).unwrap();
        let headers = headers.chunks(2).map(|pair| (pair[0].clone(), pair[1].clone().into())).collect();
        let topic = topic.strip_prefix("dateline.").unwrap();
        topics.write(topic, &[Message { partition, headers, ..message(key, payload) }]);
    }
    let links = || -> Vec<_> {
        let link = |(id, record): (_, serde_json::Value)| format!("{id} {}", record["mentions"][0]["link"]["id"]);
        records(&topics.run(&["export"]).stdout).into_iter().map(link).collect()
    };

    assert_eq!(links(), [r#"gazette#art1 "Q90""#]);

    assert_eq!(topics.run(&["topics", "replay", "--at", "candidates"]).stdout, "1 dead letter replayed\n");
    let _worker = topics.worker(&[]);
    topics.drain();
    assert_eq!((topics.read("linked").len(), topics.read("dead").pop().unwrap().value), (4, None));

    topics.run(&["withdraw", "gazette"]);
    wait_for("the withdrawal to end", || topics.is_settled("linked"));
    assert_eq!(links(), [r#"refused "Q90""#, r#"waiting "Q90""#]);
}
