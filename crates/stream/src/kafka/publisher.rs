//! Writes records in transactions, leaving out those that a newer version has superseded.

use std::{
    hash::{BuildHasher, RandomState},
    thread,
    time::{Duration, Instant},
};

use anyhow::{Result, anyhow};
use rdkafka::{
    error::{KafkaError, RDKafkaErrorCode},
    producer::Producer,
};

use super::{
    Cluster, Revision, Topic,
    cluster::TIMEOUT,
    ledger::{Kind, Ledger, Verdict},
    message::Record,
    sender::{Sender, Undelivered},
};

/// All that one version of a document adds to the topics.
#[derive(Clone, Debug)]
pub(super) struct Write {
    pub kind: Kind,
    pub id: String,
    pub revision: Revision,
    pub records: Vec<Record>,
}

impl Write {
    pub fn new(kind: Kind, id: &str, revision: Revision, records: impl IntoIterator<Item = Record>) -> Self {
        let records = records.into_iter().map(|record| record.with_revision(revision)).collect();
        Self { kind, id: id.to_owned(), revision, records }
    }

    pub fn withdrawal(id: &str, revision: Revision) -> Self {
        Self::new(Kind::Publish, id, revision, [Topic::Linked, Topic::Entities].map(|topic| Record::new(topic, None)))
    }

    pub fn size(&self) -> usize {
        self.records.iter().map(Record::size).sum()
    }
}

/// Why a transaction was not committed, by what it asks of the caller.
#[derive(Debug)]
pub(super) enum Setback {
    /// Nothing was written, and the same may be tried again.
    Retry(anyhow::Error),
    /// It is not known what was written. Start again from the committed offsets, with new clients.
    Restart(anyhow::Error),
    Fatal(anyhow::Error),
}

impl Setback {
    /// `otherwise`, unless no retry would cure `error`.
    ///
    /// A retry can cure `FencedInstanceId`: a broker that has restarted may fence a member that has no rival.
    pub fn of(error: &KafkaError, message: anyhow::Error, otherwise: fn(anyhow::Error) -> Self) -> Self {
        use RDKafkaErrorCode as Code;
        match error.rdkafka_error_code() {
            Some(
                Code::TopicAuthorizationFailed
                | Code::GroupAuthorizationFailed
                | Code::ClusterAuthorizationFailed
                | Code::TransactionalIdAuthorizationFailed
                | Code::InvalidTransactionTimeout
                | Code::InvalidSessionTimeout
                | Code::InconsistentGroupProtocol
                | Code::MessageSizeTooLarge
                | Code::InvalidRecord
                | Code::UnknownTopic,
            ) => Self::Fatal(message),
            _ => otherwise(message),
        }
    }

    pub fn retry(error: KafkaError) -> Self {
        Self::of(&error.clone(), error.into(), Self::Retry)
    }

    fn restart(error: KafkaError) -> Self {
        Self::of(&error.clone(), error.into(), Self::Restart)
    }

    pub fn into_error(self) -> anyhow::Error {
        let (Self::Retry(error) | Self::Restart(error) | Self::Fatal(error)) = self;
        error
    }
}

impl From<Undelivered> for Setback {
    fn from(undelivered: Undelivered) -> Self {
        Self::of(&undelivered.error.clone(), undelivered.into(), Self::Retry)
    }
}

/// A transactional id that no other process has.
pub(super) fn unique_id(cluster: &Cluster, role: &str) -> String {
    format!("{}.{role}.{:016x}", cluster.prefix(), RandomState::new().hash_one(std::process::id()))
}

pub(super) struct Publisher {
    cluster: Cluster,
    pub sender: Sender,
    transactional: bool,
    /// Made when a write first needs it.
    ledger: Option<Ledger>,
    /// How long a write waits for the ledger to be read.
    patience: Duration,
}

impl Publisher {
    /// Ends any transaction that an earlier publisher of that id left open. Without an id there are no transactions.
    pub fn new(cluster: &Cluster, transactional_id: Option<&str>, patience: Duration) -> Result<Self, Setback> {
        // A writer that dies in a transaction holds up the readers of its partitions until the transaction times out.
        let mut settings = vec![("linger.ms", "2"), ("retry.backoff.ms", "20")];
        match transactional_id {
            Some(id) => settings.extend([("transactional.id", id), ("transaction.timeout.ms", "15000")]),
            None => settings.push(("message.timeout.ms", "15000")),
        }
        let sender = Sender::new(cluster, &settings).map_err(Setback::Fatal)?;
        if transactional_id.is_some() {
            sender.producer.init_transactions(TIMEOUT).map_err(Setback::restart)?;
        }
        let transactional = transactional_id.is_some();
        Ok(Self { cluster: cluster.clone(), sender, transactional, ledger: None, patience })
    }

    /// For a command, which can wait for the ledger.
    pub fn for_command(cluster: &Cluster, transactional_id: &str) -> Result<Self> {
        Self::new(cluster, Some(transactional_id), Duration::from_mins(30)).map_err(Setback::into_error)
    }

    /// Commits what `body` writes, or none of it.
    pub fn transact<T>(&mut self, body: impl FnOnce(&mut Self) -> Result<T, Setback>) -> Result<T, Setback> {
        if self.transactional {
            self.sender.producer.begin_transaction().map_err(Setback::restart)?;
        }
        let result = body(self);
        let flushed = self.sender.flush();
        let result = result.and_then(|value| flushed.map(|_| value).map_err(Setback::from));
        match &result {
            _ if !self.transactional => {}
            // A commit that fails or times out may still have succeeded.
            Ok(_) => self.sender.producer.commit_transaction(2 * TIMEOUT).map_err(Setback::restart)?,
            Err(Setback::Retry(_)) => self.sender.producer.abort_transaction(TIMEOUT).map_err(Setback::restart)?,
            Err(_) => drop(self.sender.producer.abort_transaction(TIMEOUT)),
        }
        result
    }

    /// Like [`transact`](Self::transact), and tries again for a while.
    pub fn transact_patiently<T>(&mut self, mut body: impl FnMut(&mut Self) -> Result<T, Setback>) -> Result<T> {
        let started = Instant::now();
        loop {
            match self.transact(&mut body) {
                Err(Setback::Retry(_)) if started.elapsed() < 4 * TIMEOUT => thread::sleep(Duration::from_millis(100)),
                result => return result.map_err(Setback::into_error),
            }
        }
    }

    /// Delivers the writes in order, inside a transaction. Says of each whether it was written, or was superseded.
    pub fn write(&mut self, writes: &[&Write]) -> Result<Vec<bool>, Setback> {
        let verdicts = self.judge(writes)?;
        let judged = || writes.iter().zip(&verdicts);
        for (write, _) in judged().filter(|(_, verdict)| verdict.write) {
            write.kind.claim(write.revision).iter().try_for_each(|claim| self.sender.send(&write.id, claim))?;
        }
        self.sender.flush()?;
        for (write, verdict) in judged() {
            if verdict.write {
                write.records.iter().try_for_each(|record| self.sender.send(&write.id, record))?;
            }
            if verdict.clear_letter {
                self.sender.send(&write.id, &Record::new(Topic::Dead, None))?;
            }
        }
        self.sender.flush()?;
        if self.transactional && self.judge(writes)? != verdicts {
            return Err(Setback::Retry(anyhow!("another version of a document was written meanwhile")));
        }
        Ok(verdicts.iter().map(|verdict| verdict.write).collect())
    }

    fn judge(&mut self, writes: &[&Write]) -> Result<Vec<Verdict>, Setback> {
        let times = writes.iter().filter(|write| write.kind != Kind::Forward).map(|write| write.revision.time);
        let Some(oldest) = times.min() else { return Ok(vec![Verdict::WRITE; writes.len()]) };
        let claims = &mut self.ledger(oldest)?.claims;
        writes.iter().for_each(|write| claims.add(write.kind, &write.id, write.revision));
        Ok(writes.iter().map(|write| claims.judge(write.kind, &write.id, write.revision)).collect())
    }

    /// The ledger, read to its end for revisions from the time `oldest` on.
    pub fn ledger(&mut self, oldest: i64) -> Result<&mut Ledger, Setback> {
        let ledger = match self.ledger.take() {
            Some(ledger) => ledger,
            None => Ledger::new(&self.cluster).map_err(Setback::Fatal)?,
        };
        let ledger = self.ledger.insert(ledger);
        ledger.catch_up(oldest, self.patience).map_err(|error| match error.downcast::<KafkaError>() {
            Ok(error) => Setback::retry(error),
            Err(error) => Setback::Retry(error),
        })?;
        Ok(ledger)
    }
}
