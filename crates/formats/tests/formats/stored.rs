//! Records as each release wrote them. Every later release must read them: add a file, and never change one.

use dateline_formats::read_bytes;
use serde_json::Value;

use crate::{options, records};

/// Whether `now` has all that `then` had. It may have more fields.
fn keeps(now: &Value, then: &Value) -> bool {
    match (now, then) {
        (Value::Object(now), Value::Object(then)) => {
            then.iter().all(|(key, then)| now.get(key).is_some_and(|now| keeps(now, then)))
        }
        (Value::Array(now), Value::Array(then)) => {
            now.len() == then.len() && now.iter().zip(then).all(|(now, then)| keeps(now, then))
        }
        _ => now == then,
    }
}

#[test]
fn records_of_version_1_are_read_with_every_field() {
    for line in include_str!("stored/records-1.jsonl").lines() {
        let documents = [read_bytes("in", line.as_bytes(), &options()).remove(0).unwrap()];

        let [now, then] = [&records(&documents), line].map(|text| serde_json::from_str(text).unwrap());
        assert!(keeps(&now, &then), "{now}");
        // A field that had lost its meaning would be passed on as unknown.
        assert!(documents[0].extra.is_empty() && documents[0].mentions.iter().all(|it| it.extra.is_empty()));
    }
}
