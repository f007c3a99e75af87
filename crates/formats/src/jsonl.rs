//! JSON Lines: dateline's own records, and any object with a `text`.

use std::io::{self, BufRead, Read, Write};

use dateline_document::Document;
use serde_json::{Deserializer, Map, Value};

use crate::{ReadError, impresso, limits, lines::lines, text};

const HELP: &str = r#"each line is a JSON object such as {"id": "a1", "date": "1858-12-07", "text": "…"}"#;
/// The fields that people write by hand or export from a table.
const PLAIN_FIELDS: [&str; 10] =
    ["id", "text", "date", "language", "collection", "issue_id", "newspaper", "place", "headline", "genre"];

/// Gives each record with its line. A bad line is an error in its place, and the others are read.
pub(crate) fn read(input: impl BufRead) -> impl Iterator<Item = (usize, Result<Document, ReadError>)> {
    let lines = lines(input).filter(|line| !line.as_ref().is_ok_and(|line| line.text.trim().is_empty()));
    lines.map(|line| match line {
        Ok(line) => (line.number, record(&line.text).map_err(|error| error.at(line.number))),
        Err(error) => (0, Err(error)),
    })
}

/// Reads an array of objects, or objects that are spread over several lines.
pub(crate) fn read_whole(input: impl Read) -> Result<Vec<Result<Document, ReadError>>, ReadError> {
    let text = text::from_utf8(limits::read_whole(input, limits::TEXT_BYTES)?)?;
    let mut documents = Vec::new();
    for value in Deserializer::from_str(&text).into_iter() {
        match value.map_err(|error| invalid(&error).at(error.line()))? {
            Value::Array(values) => documents.extend(values.into_iter().map(|value| checked(from_value(value)?))),
            value => documents.push(from_value(value).and_then(checked)),
        }
    }
    Ok(documents)
}

fn record(line: &str) -> Result<Document, ReadError> {
    // Nearly every line is a record as it stands, and is read without building a tree of values.
    let plain = serde_json::from_str(line).ok().filter(|document: &Document| {
        !document.extra.keys().any(|key| PLAIN_FIELDS.iter().any(|field| field.eq_ignore_ascii_case(key.trim())))
    });
    checked(match plain {
        Some(document) => document,
        None => from_value(serde_json::from_str(line).map_err(|error| invalid(&error))?)?,
    })
}

/// Takes the plain fields in any letter case, as numbers, or as null or blank for unknown.
fn from_value(value: Value) -> Result<Document, ReadError> {
    let Value::Object(fields) = value else { return Err(ReadError::new("the record is not a JSON object", HELP)) };
    if impresso::is_item(&fields) {
        return impresso::read(fields);
    }
    let mut tidy = Map::new();
    for (key, value) in fields {
        let field = PLAIN_FIELDS.into_iter().find(|field| field.eq_ignore_ascii_case(key.trim()));
        match (field, value) {
            (_, Value::Null) => None,
            (Some("date"), Value::String(date)) if date.trim().is_empty() => None,
            (Some(field), Value::Number(number)) => tidy.insert(field.into(), number.to_string().into()),
            (Some(field), value) => tidy.insert(field.into(), value),
            // In an export, this is the newspaper's title. A record's own `source` holds its tokens.
            (None, Value::String(title)) if key == "source" => tidy.insert("input_source".into(), title.into()),
            (None, value) => tidy.insert(key, value),
        };
    }
    serde_json::from_value(tidy.into()).map_err(|error| invalid(&error))
}

fn checked(mut document: Document) -> Result<Document, ReadError> {
    if document.text.len() > limits::TEXT_BYTES {
        return Err(limits::too_large("the text", limits::TEXT_BYTES));
    }
    if !document.mentions.is_empty() || !document.sentences.is_empty() || document.source.is_some() {
        document.validate().map_err(|error| ReadError::new(error, "correct the offsets, or leave them out"))?;
        document.anchor_mentions();
    }
    Ok(document)
}

pub(crate) fn invalid(error: &serde_json::Error) -> ReadError {
    let message = error.to_string();
    match message.rsplit_once(" at line ") {
        Some((cause, _)) if error.line() > 0 => {
            ReadError::new(format!("the JSON is not valid at column {}: {cause}", error.column()), HELP)
        }
        _ => ReadError::new(message, HELP),
    }
}

pub(crate) fn write(record: &impl serde::Serialize, out: &mut dyn Write) -> io::Result<()> {
    let mut line = serde_json::to_vec(record)?;
    line.push(b'\n');
    out.write_all(&line)
}
