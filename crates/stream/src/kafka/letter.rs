//! Dead letters: the bytes and headers of a message that failed, with more headers that say where and why.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{MAX_MESSAGE_BYTES, Message, Topic, message::Record};

/// A letter keeps this much of an oversized message.
pub(super) const MAX_LETTER_BYTES: usize = 2 * MAX_MESSAGE_BYTES;
const MAX_ERROR_BYTES: usize = 2000;

/// Why a message became a dead letter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Fault {
    /// Its key is missing, or cannot be an id.
    Keyless,
    /// It, or the record made of it, is over the size limit.
    Oversized,
    /// It cannot be read: its syntax, its encoding, a header or its schema version is wrong.
    Malformed,
    /// A stage refused the document.
    Rejected,
    /// A stage or a reader panicked on it, which is a bug.
    Panic,
}

impl Fault {
    pub const ALL: [Self; 5] = [Self::Keyless, Self::Oversized, Self::Malformed, Self::Rejected, Self::Panic];
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

/// The headers that a dead letter has besides the original message's. All are UTF-8 text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Report {
    /// The stage that it failed in.
    #[serde(rename = "dateline.stage")]
    pub stage: String,
    #[serde(rename = "dateline.cause")]
    pub cause: Fault,
    /// What went wrong, and what to do about it.
    #[serde(rename = "dateline.error")]
    pub error: String,
    /// The original message, as `TOPIC/PARTITION/OFFSET`.
    #[serde(rename = "dateline.origin")]
    pub origin: String,
    /// The original's size in bytes, where the letter holds only the start of its value.
    #[serde(rename = "dateline.truncated", default, skip_serializing_if = "Option::is_none")]
    pub truncated: Option<String>,
}

/// A dead letter that was read back. Its key is the document's id or, for a keyless message, its origin.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DeadLetter {
    pub id: String,
    pub report: Report,
    /// With the original's value and headers.
    pub message: Message,
}

impl Report {
    /// The letter for `original`.
    pub(super) fn attach(mut self, original: Message) -> Record {
        let size = original.size();
        // Without a value the letter would be a tombstone.
        let (mut value, mut headers) = (original.value.unwrap_or_default(), original.headers);
        if size > MAX_LETTER_BYTES {
            value.truncate(MAX_LETTER_BYTES);
            headers.clear();
            self.truncated = Some(size.to_string());
        }
        self.error.truncate(self.error.floor_char_boundary(MAX_ERROR_BYTES));
        let letter = Record { headers, ..Record::new(Topic::Dead, Some(value)) };
        self.headers().into_iter().fold(letter, |letter, (name, value)| letter.with_header(&name, value))
    }

    fn headers(&self) -> Vec<(String, String)> {
        let Ok(Value::Object(fields)) = serde_json::to_value(self) else { unreachable!("a report is a struct") };
        fields.into_iter().map(|(name, value)| (name, value.as_str().unwrap_or_default().to_owned())).collect()
    }
}

impl DeadLetter {
    /// Returns `None` for a message that no worker wrote.
    pub(super) fn read(mut message: Message) -> Option<Self> {
        let text = |(name, value): &(String, Vec<u8>)| (name.clone(), String::from_utf8_lossy(value).into());
        let report: Report = Report::deserialize(message.headers.iter().map(text).collect::<Map<_, _>>()).ok()?;
        let added = report.headers();
        message.headers.retain(|(name, _)| added.iter().all(|(other, _)| other != name));
        Some(Self { id: message.id().ok()?.to_owned(), report, message })
    }
}
