//! Sends documents into the pipeline, no faster than the workers take them.

use std::{collections::BTreeSet, num::NonZero, thread, time::Duration};

use anyhow::Result;
use dateline_document::{Document, StageName};

use super::{
    Cluster, Revision, Topic,
    backlog::Backlog,
    cluster::{Partitions, TIMEOUT, patiently},
    issues::Issues,
    message::{Record, check_id, check_size},
    sender::Sender,
    withdraw::Withdrawals,
};

const LOOK_AGAIN: Duration = Duration::from_millis(500);
/// How long the brokers may be away. A message waits as long to be delivered.
const OUTAGE: Duration = Duration::from_mins(5);

pub struct IngestOptions {
    /// The first stage that the documents go through. Past the first of all, an exported record keeps its revision,
    /// so that it cannot replace a newer version or undo a withdrawal.
    pub at: StageName,
    /// Sending stops while this many documents wait for `at` and the stages after it.
    pub max_lag: NonZero<u64>,
    /// Told the lag when sending stops for it, and about once a minute while that lasts.
    pub on_hold: Box<dyn Fn(u64)>,
}

#[derive(Debug, thiserror::Error)]
pub enum IngestError {
    /// This document cannot be sent. Others can.
    #[error("document `{id}`: {cause}")]
    Refused { id: String, cause: String },
    #[error(transparent)]
    Failed(#[from] anyhow::Error),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Ingested {
    pub documents: u64,
    /// Those that an issue no longer has.
    pub withdrawn: u64,
}

/// Nothing is sure to have arrived until [`finish`](Self::finish) returns.
pub struct Ingest {
    cluster: Cluster,
    partitions: Partitions,
    options: IngestOptions,
    sender: Sender,
    backlog: Backlog,
    /// How many more may be sent before the lag is measured again.
    room: u64,
    issues: Option<Issues>,
    withdrawals: Option<Withdrawals>,
    totals: Ingested,
}

impl Ingest {
    pub fn new(cluster: &Cluster, options: IngestOptions) -> Result<Self> {
        let partitions = cluster.connect(TIMEOUT)?;
        let stages: Vec<_> = StageName::ALL.into_iter().filter(|&stage| stage >= options.at).collect();
        Ok(Self {
            cluster: cluster.clone(),
            sender: Sender::new(cluster, &[])?,
            backlog: Backlog::new(cluster, &partitions, &stages)?,
            partitions,
            options,
            room: 0,
            issues: None,
            withdrawals: None,
            totals: Ingested::default(),
        })
    }

    pub fn send(&mut self, mut document: Document) -> Result<(), IngestError> {
        let topic = Topic::before(self.options.at);
        let revision = Revision::take_from(&mut document).filter(|_| topic != Topic::Pages);
        let record = revision.into_iter().fold(Record::document(topic, &document), Record::with_revision);
        let checked = check_id(&document.id).and_then(|()| check_size(record.size()));
        checked.map_err(|cause| IngestError::Refused { id: document.id.clone(), cause })?;
        self.wait_for_room()?;
        self.sender.send(&document.id, &record).map_err(anyhow::Error::from)?;
        self.totals.documents += 1;
        Ok(())
    }

    /// Sends documents of one issue, and returns the refusals. If they are the `whole` issue and none is refused, the
    /// issue's other documents are withdrawn.
    pub fn send_issue(&mut self, issue: &str, documents: Vec<Document>, whole: bool) -> Result<Vec<IngestError>> {
        // Exported records that are being relinked were listed when they first came.
        if check_id(issue).is_err() || (self.options.at != StageName::ALL[0] && documents.iter().all(Revision::is_in)) {
            return self.send_all(documents);
        }
        let mut issues = self.issues.take().map_or_else(|| Issues::load(&self.cluster), Ok)?;
        let new: BTreeSet<_> = documents.iter().map(|document| document.id.clone()).collect();
        let old = issues.members(issue)?;
        // The list names a document before it is sent and until it is withdrawn, so an interrupted run strands none.
        if !new.is_subset(&old) {
            issues.set(issue, &old | &new, &self.sender)?;
        }
        let refusals = self.send_all(documents)?;
        let gone = Vec::from_iter(&old - &new);
        if whole && refusals.is_empty() && !gone.is_empty() {
            self.sender.flush()?;
            let withdrawals =
                self.withdrawals.take().map_or_else(|| Withdrawals::new(&self.cluster, &self.partitions), Ok)?;
            self.withdrawals.insert(withdrawals).withdraw(&gone)?;
            self.totals.withdrawn += gone.len() as u64;
            issues.set(issue, new, &self.sender)?;
        }
        self.issues = Some(issues);
        Ok(refusals)
    }

    fn send_all(&mut self, documents: Vec<Document>) -> Result<Vec<IngestError>> {
        let mut refusals = Vec::new();
        for document in documents {
            match self.send(document) {
                Err(IngestError::Failed(error)) => return Err(error),
                result => refusals.extend(result.err()),
            }
        }
        Ok(refusals)
    }

    pub fn finish(self) -> Result<Ingested> {
        self.sender.flush()?;
        Ok(self.totals)
    }

    fn wait_for_room(&mut self) -> Result<()> {
        let mut looks = 0;
        while self.room == 0 {
            self.sender.flush()?;
            let lag = patiently(OUTAGE, || self.backlog.total())?;
            self.room = self.options.max_lag.get().saturating_sub(lag);
            if self.room == 0 {
                if looks % 120 == 0 {
                    (self.options.on_hold)(lag);
                }
                looks += 1;
                thread::sleep(LOOK_AGAIN);
            }
        }
        // Other senders fill the topics too.
        self.room = self.room.min(10_000) - 1;
        Ok(())
    }
}
