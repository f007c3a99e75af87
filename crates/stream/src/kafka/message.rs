//! Messages as they are read and written.

use dateline_document::{Document, Schema};
use rdkafka::message::{BorrowedMessage, Headers as _, Message as _};

use super::{Revision, Topic};
use crate::stages::catch_panic;

/// The most that a message may hold before compression.
pub const MAX_MESSAGE_BYTES: usize = 32 << 20;
const MAX_ID_BYTES: usize = 4096;

/// Marks a value as a record that dateline wrote, and not a file to be read.
pub(super) const SCHEMA_HEADER: &str = "dateline.schema";
/// Marks a tombstone in `pages` that `withdraw` has already taken to the other topics.
pub(super) const WITHDRAWN_HEADER: &str = "dateline.withdrawn";
/// Marks a message that has been a dead letter.
pub(super) const REPLAYED_HEADER: &str = "dateline.replayed";

pub(super) type Headers = Vec<(String, Vec<u8>)>;

/// A message that was read.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Message {
    pub key: Vec<u8>,
    /// `None` in a tombstone.
    pub value: Option<Vec<u8>>,
    pub headers: Vec<(String, Vec<u8>)>,
    pub partition: i32,
    pub offset: i64,
    /// Milliseconds since 1970.
    pub time: i64,
}

impl From<&BorrowedMessage<'_>> for Message {
    fn from(message: &BorrowedMessage) -> Self {
        let headers = message.headers().into_iter().flat_map(|headers| {
            // rdkafka panics on a name that is not UTF-8. No such header is one of ours.
            let header = move |index| catch_panic(|| headers.get(index)).ok();
            (0..headers.count()).filter_map(header)
        });
        Self {
            key: message.key().unwrap_or_default().to_vec(),
            value: message.payload().map(<[u8]>::to_vec),
            headers: headers.map(|header| (header.key.to_owned(), header.value.unwrap_or_default().to_vec())).collect(),
            partition: message.partition(),
            offset: message.offset(),
            time: message.timestamp().to_millis().unwrap_or_default(),
        }
    }
}

impl Message {
    /// The last header of that name, in any letter case.
    pub fn header(&self, name: &str) -> Option<&[u8]> {
        self.headers.iter().rfind(|(other, _)| other.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_slice())
    }

    pub(super) fn size(&self) -> usize {
        size(&self.value, &self.headers)
    }

    /// The key, if it can be a document's id.
    pub(super) fn id(&self) -> Result<&str, String> {
        let id = str::from_utf8(&self.key).map_err(|_| "the message's key is not UTF-8")?;
        check_id(id).map(|()| id)
    }
}

pub(super) fn check_id(id: &str) -> Result<(), String> {
    match id.len() {
        0 => Err("the message has no key\nhelp: send the document's id as the key".to_owned()),
        1..=MAX_ID_BYTES => Ok(()),
        length => Err(format!("the id has {length} bytes, and the limit is {MAX_ID_BYTES}")),
    }
}

/// Says by how much `bytes` exceed the limit, if they do.
pub(super) fn check_size(bytes: usize) -> Result<(), String> {
    if bytes <= MAX_MESSAGE_BYTES {
        return Ok(());
    }
    Err(format!(
        "its message has {bytes} bytes, and the limit is {} MiB\nhelp: send it as several documents, such as one a page",
        MAX_MESSAGE_BYTES >> 20
    ))
}

/// A message to be written. Its key is a document's id.
#[derive(Clone, Debug)]
pub(super) struct Record {
    pub topic: Topic,
    /// `None` leaves it to the key.
    pub partition: Option<i32>,
    pub value: Option<Vec<u8>>,
    pub headers: Headers,
}

impl Record {
    pub fn new(topic: Topic, value: Option<Vec<u8>>) -> Self {
        Self { topic, partition: None, value, headers: Vec::new() }
    }

    pub fn json(topic: Topic, value: &impl serde::Serialize) -> Self {
        Self::new(topic, Some(serde_json::to_vec(value).expect("records have only text keys")))
    }

    pub fn document(topic: Topic, document: &Document) -> Self {
        Self::json(topic, document).with_header(SCHEMA_HEADER, Schema::NAME)
    }

    /// Replaces any header of that name.
    pub fn with_header(mut self, name: &str, value: impl Into<Vec<u8>>) -> Self {
        self.headers.retain(|(other, _)| other != name);
        self.headers.push((name.to_owned(), value.into()));
        self
    }

    pub fn with_revision(self, revision: Revision) -> Self {
        self.with_header(Revision::HEADER, revision.to_string())
    }

    pub fn size(&self) -> usize {
        size(&self.value, &self.headers)
    }
}

fn size(value: &Option<Vec<u8>>, headers: &Headers) -> usize {
    value.as_ref().map_or(0, Vec::len) + headers.iter().map(|(name, value)| name.len() + value.len()).sum::<usize>()
}
