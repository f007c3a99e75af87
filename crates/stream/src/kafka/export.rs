//! Reads the finished records.

use std::{
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use dateline_document::Document;
use rdkafka::Offset;

use super::{Cluster, Revision, Topic, backlog::offsets, cluster::TIMEOUT, scan::Scanner};

impl Cluster {
    /// Returns once nothing has been written to any of the topics for `idle`.
    pub fn wait_until_idle(&self, idle: Duration) -> Result<()> {
        let (partitions, observer) = (self.connect(TIMEOUT)?, self.observer(Topic::Linked)?);
        let ends = || -> Result<Vec<_>> {
            partitions
                .iter()
                .map(|(&topic, &count)| offsets(&observer, &self.name(topic), count, Offset::End))
                .collect()
        };
        let (mut last, mut changed) = (ends()?, Instant::now());
        while changed.elapsed() < idle {
            thread::sleep(Duration::from_millis(250).min(idle));
            let now = ends()?;
            if now != last {
                (last, changed) = (now, Instant::now());
            }
        }
        Ok(())
    }

    /// Visits the current record of each document that is not withdrawn, with its revision in its provenance.
    pub fn export(&self, mut visit: impl FnMut(Result<Document>) -> Result<()>) -> Result<()> {
        let partitions = self.connect(TIMEOUT)?[&Topic::Linked];
        Scanner::new(self, Topic::Linked)?.latest(partitions, |message| {
            let read = || -> Result<Document> {
                let mut document: Document = serde_json::from_slice(message.value.as_deref().unwrap_or_default())?;
                document.validate()?;
                Revision::carried_by(&message).into_iter().for_each(|revision| revision.put_in(&mut document));
                Ok(document)
            };
            visit(read().with_context(|| format!("the record of `{}`", String::from_utf8_lossy(&message.key))))
        })
    }
}
