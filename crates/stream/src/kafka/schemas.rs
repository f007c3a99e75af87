//! The files in `schemas/`, made from the types.

use dateline_document::{Document, Entities, Schema};
use schemars::schema_for;
use serde_json::{Map, Value, json};

use super::{MAX_MESSAGE_BYTES, Report, Revision, Topic, issues::Contents, message::SCHEMA_HEADER};

const DOCUMENT: &str = "document.schema.json";
const ENTITIES: &str = "entities.schema.json";
const LETTER: &str = "dead-letter.schema.json";
const ISSUE: &str = "issue.schema.json";

/// Each file's name and content.
pub fn schemas() -> Vec<(&'static str, Value)> {
    let topics: Vec<_> = Topic::all().into_iter().map(contract).collect();
    let contract = json!({"schema": Schema::NAME, "max_message_bytes": MAX_MESSAGE_BYTES, "topics": topics});
    vec![
        (DOCUMENT, schema_for!(Document).into()),
        (ENTITIES, schema_for!(Entities).into()),
        (LETTER, schema_for!(Report).into()),
        (ISSUE, schema_for!(Contents).into()),
        ("topics.json", contract),
    ]
}

fn contract(topic: Topic) -> Value {
    let (value, headers) = match topic {
        Topic::Pages | Topic::Replayed => (
            "one document in any input format; null withdraws it",
            json!({"date": "optional", "language": "optional", "place": "optional", "collection": "optional"}),
        ),
        Topic::After(_) | Topic::Linked => {
            (DOCUMENT, json!({Revision::HEADER: "always", SCHEMA_HEADER: "with a value"}))
        }
        Topic::Entities => (ENTITIES, json!({Revision::HEADER: "always"})),
        Topic::Dead => ("the bytes of the message that failed", json!(LETTER)),
        Topic::Revisions => ("a revision: in partition 0 the newest published, in 1 the newest that failed", json!({})),
        Topic::Issues => (ISSUE, json!({})),
    };
    json!({
        "name": format!("PREFIX.{topic}"),
        "key": if topic == Topic::Issues { "the issue's id" } else { "the document's id" },
        "value": value,
        "headers": headers,
        "read_by": topic.reader().map(|stage| stage.as_str()),
        "partitions": topic.fixed_partitions().map_or(json!("--partitions"), Value::from),
        "config": topic.settings().into_iter().map(|(name, value)| (name.to_owned(), value.into())).collect::<Map<_, _>>(),
    })
}
