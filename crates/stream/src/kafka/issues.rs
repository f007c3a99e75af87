//! Which documents each newspaper issue was last cut into, so that sending it again can withdraw the others.

use std::{
    collections::{BTreeSet, HashMap},
    ops::ControlFlow,
};

use anyhow::{Context, Result};
use dateline_document::Schema;
use rdkafka::{Message as _, Offset};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Cluster, Topic,
    message::Record,
    scan::{Digest, Digests, Scanner},
    sender::Sender,
};

/// The documents of a newspaper issue. The message's key is the issue's id.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(super) struct Contents {
    schema: Schema,
    documents: BTreeSet<String>,
}

/// An index of the topic `issues`, which has one partition. It holds offsets, and fetches a list when asked for it.
pub(super) struct Issues {
    scanner: Scanner,
    digests: Digests,
    offsets: HashMap<Digest, i64>,
    /// Where the index ends.
    next: Offset,
    /// The issues that have been set since the index was last brought up to date.
    changed: BTreeSet<Digest>,
}

impl Issues {
    pub fn load(cluster: &Cluster) -> Result<Self> {
        let mut issues = Self {
            scanner: Scanner::new(cluster, Topic::Issues)?,
            digests: Digests::default(),
            offsets: HashMap::new(),
            next: Offset::Beginning,
            changed: BTreeSet::new(),
        };
        issues.update()?;
        Ok(issues)
    }

    fn update(&mut self) -> Result<()> {
        self.changed.clear();
        self.scanner.scan(0, self.next, |message| {
            let key = self.digests.of(message.key().unwrap_or_default());
            match message.payload() {
                Some(_) => self.offsets.insert(key, message.offset()),
                None => self.offsets.remove(&key),
            };
            self.next = Offset::Offset(message.offset() + 1);
            Ok(ControlFlow::Continue(()))
        })
    }

    /// Empty for an id that is no issue's.
    pub fn members(&mut self, issue: &str) -> Result<BTreeSet<String>> {
        let key = self.digests.of(issue.as_bytes());
        if self.changed.contains(&key) {
            self.update()?;
        }
        let mut members = BTreeSet::new();
        let Some(&offset) = self.offsets.get(&key) else { return Ok(members) };
        self.scanner.scan(0, Offset::Offset(offset), |message| {
            // Compaction may have left only a later list.
            if message.key() != Some(issue.as_bytes()) {
                return Ok(ControlFlow::Continue(()));
            }
            if let Some(value) = message.payload() {
                let contents = serde_json::from_slice::<Contents>(value);
                members =
                    contents.with_context(|| format!("cannot read the contents of the issue `{issue}`"))?.documents;
            }
            Ok(ControlFlow::Break(()))
        })?;
        Ok(members)
    }

    /// Returns once the list, and all else that `sender` holds, has been delivered.
    pub fn set(&mut self, issue: &str, documents: BTreeSet<String>, sender: &Sender) -> Result<()> {
        let record = match documents.is_empty() {
            true => Record::new(Topic::Issues, None),
            false => Record::json(Topic::Issues, &Contents { schema: Schema, documents }),
        };
        sender.send(issue, &Record { partition: Some(0), ..record })?;
        sender.flush()?;
        self.changed.insert(self.digests.of(issue.as_bytes()));
        Ok(())
    }
}
