//! Removes documents from every topic, whether or not a worker is running.

use std::{collections::BTreeSet, ops::ControlFlow};

use anyhow::{Result, anyhow};
use rdkafka::{Message as _, Offset};

use super::{
    Cluster, Revision, Topic,
    cluster::{Partitions, TIMEOUT},
    issues::Issues,
    ledger::{FAILED, PUBLISHED},
    message::{Record, WITHDRAWN_HEADER, check_id},
    publisher::{Publisher, Write, unique_id},
    scan::Scanner,
    sender::Sender,
};

const IDS_IN_A_TRANSACTION: usize = 500;

impl Cluster {
    /// Withdraws documents. The id of an issue stands for all its documents.
    ///
    /// Returns each id with whether it had been published or had failed. If not, it was on its way or is mistyped.
    pub fn withdraw(&self, ids: &[String]) -> Result<Vec<(String, bool)>> {
        ids.iter().try_for_each(|id| check_id(id).map_err(|_| anyhow!("`{id}` cannot be a document's id")))?;
        let partitions = self.connect(TIMEOUT)?;
        let mut issues = Issues::load(self)?;
        let (mut documents, mut whole_issues) = (BTreeSet::new(), Vec::new());
        for id in ids {
            let members = issues.members(id)?;
            if members.is_empty() {
                documents.insert(id.clone());
            } else {
                documents.extend(members);
                whole_issues.push(id);
            }
        }
        let unknown = self.unclaimed(documents.clone())?;

        let documents = Vec::from_iter(documents);
        Withdrawals::new(self, &partitions)?.withdraw(&documents)?;
        let sender = Sender::new(self, &[])?;
        whole_issues.into_iter().try_for_each(|issue| issues.set(issue, BTreeSet::new(), &sender))?;
        Ok(documents.into_iter().map(|id| (id.clone(), !unknown.contains(&id))).collect())
    }

    fn unclaimed(&self, mut ids: BTreeSet<String>) -> Result<BTreeSet<String>> {
        let scanner = Scanner::new(self, Topic::Revisions)?;
        for partition in [PUBLISHED, FAILED] {
            scanner.scan(partition as i32, Offset::Beginning, |claim| {
                ids.remove(claim.key_view::<str>().and_then(Result::ok).unwrap_or_default());
                Ok(if ids.is_empty() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
            })?;
        }
        Ok(ids)
    }
}

pub(super) struct Withdrawals {
    publisher: Publisher,
    pages: i32,
}

impl Withdrawals {
    pub fn new(cluster: &Cluster, partitions: &Partitions) -> Result<Self> {
        let publisher = Publisher::for_command(cluster, &unique_id(cluster, "withdraw"))?;
        Ok(Self { publisher, pages: partitions[&Topic::Pages] })
    }

    /// A version that is still on its way is older than the withdrawal, so the ledger stops it.
    pub fn withdraw(&mut self, ids: &[String]) -> Result<()> {
        // Clients disagree on which partition a key belongs to, so the page may be in any.
        let tombstone = Record::new(Topic::Pages, None).with_header(WITHDRAWN_HEADER, "true");
        let tombstones: Vec<_> =
            (0..self.pages).map(|at| Record { partition: Some(at), ..tombstone.clone() }).collect();
        for ids in ids.chunks(IDS_IN_A_TRANSACTION) {
            self.publisher.transact_patiently(|publisher| {
                for id in ids {
                    tombstones.iter().try_for_each(|tombstone| publisher.sender.send(id, tombstone))?;
                }
                let revision = Revision::withdrawal(publisher.sender.flush()?);
                let writes: Vec<_> = ids.iter().map(|id| Write::withdrawal(id, revision)).collect();
                publisher.write(&Vec::from_iter(&writes))
            })?;
        }
        Ok(())
    }
}
