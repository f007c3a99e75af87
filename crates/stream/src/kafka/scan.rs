//! Reads what a topic holds now, outside any consumer group.

use std::{
    collections::HashMap,
    hash::{BuildHasher, RandomState},
    ops::ControlFlow,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use rdkafka::{
    Offset, TopicPartitionList,
    consumer::Consumer,
    error::KafkaError,
    message::{BorrowedMessage, Message as _},
};

use super::{
    Cluster, Message, Topic,
    cluster::{Reader, TIMEOUT, patiently},
};

/// Stands for a key in a table of millions: 128 bits of a hash whose seed no sender knows.
pub(super) type Digest = [u64; 2];

#[derive(Default)]
pub(super) struct Digests(RandomState);

impl Digests {
    pub fn of(&self, bytes: &[u8]) -> Digest {
        [0u8, 1].map(|half| self.0.hash_one((half, bytes)))
    }
}

/// Sees committed messages only.
pub(super) struct Scanner {
    name: String,
    reader: Reader,
}

impl Scanner {
    pub fn new(cluster: &Cluster, topic: Topic) -> Result<Self> {
        // The fetch that waits at the end of one partition holds up the first of the next.
        let settings = [("fetch.wait.max.ms", "5"), ("fetch.queue.backoff.ms", "10")];
        let reader = cluster.consumer(&format!("{}.scan", cluster.prefix()), &settings)?;
        Ok(Self { name: cluster.name(topic), reader })
    }

    /// Visits a partition's messages from `start`, until `visit` breaks or there are no more.
    pub fn scan(
        &self,
        partition: i32,
        start: Offset,
        mut visit: impl FnMut(&BorrowedMessage) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        let context = || format!("cannot read partition {partition} of {}", self.name);
        let mut assignment = TopicPartitionList::new();
        assignment.add_partition_offset(&self.name, partition, start)?;
        self.reader.assign(&assignment).with_context(context)?;
        let (mut heard, mut trouble) = (Instant::now(), "the broker does not answer".to_owned());
        loop {
            match self.reader.poll(Duration::from_millis(200)) {
                Some(Ok(message)) if visit(&message)?.is_break() => break,
                Some(Ok(_)) => heard = Instant::now(),
                Some(Err(KafkaError::PartitionEOF(_))) => break,
                Some(Err(error)) => trouble = error.to_string(),
                None => {}
            }
            ensure!(heard.elapsed() < 2 * TIMEOUT, "{}: {trouble}", context());
        }
        self.reader.unassign().with_context(context)
    }

    /// Visits the latest message of each key that is not deleted. Holds the keys of one partition at a time.
    ///
    /// What is written meanwhile is left out, unless compaction has already replaced a message with it.
    pub fn latest(&self, partitions: i32, mut visit: impl FnMut(Message) -> Result<()>) -> Result<()> {
        let digests = Digests::default();
        let key = |message: &BorrowedMessage| digests.of(message.key().unwrap_or_default());
        for partition in 0..partitions {
            let (start, end) = patiently(TIMEOUT, || self.reader.fetch_watermarks(&self.name, partition, TIMEOUT))?;
            if start == end {
                continue;
            }
            let mut latest = HashMap::new();
            self.scan(partition, Offset::Offset(start), |message| {
                match message.payload() {
                    Some(_) => latest.insert(key(message), message.offset()),
                    None => latest.remove(&key(message)),
                };
                Ok(if message.offset() < end { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
            })?;
            let Some(&first) = latest.values().min() else { continue };
            self.scan(partition, Offset::Offset(first), |message| {
                if latest.get(&key(message)).is_some_and(|&offset| offset <= message.offset()) {
                    latest.remove(&key(message));
                    if message.payload().is_some() {
                        visit(message.into())?;
                    }
                }
                Ok(if latest.is_empty() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
            })?;
        }
        Ok(())
    }
}
