//! How far the workers are behind.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use dateline_document::StageName;
use rdkafka::{Offset, TopicPartitionList, consumer::Consumer};

use super::{
    Cluster, Topic,
    cluster::{Partitions, Reader, TIMEOUT, patiently, serve_events},
};

/// Watches the topics that some stages read.
pub(super) struct Backlog {
    queues: Vec<Queue>,
}

/// A client can ask only for its own group's offsets, so each topic has one.
struct Queue {
    topic: Topic,
    name: String,
    partitions: i32,
    observer: Reader,
}

pub(super) struct Progress {
    pub topic: Topic,
    /// Counted in offsets, so it includes the markers of transactions until a worker has passed them.
    pub lag: u64,
    /// The committed offset of each partition that still holds messages before it.
    pub consumed: TopicPartitionList,
}

impl Backlog {
    pub fn new(cluster: &Cluster, partitions: &Partitions, stages: &[StageName]) -> Result<Self> {
        let queue = |topic| {
            let observer = cluster.observer(topic)?;
            Ok(Queue { topic, name: cluster.name(topic), partitions: partitions[&topic], observer })
        };
        Ok(Self { queues: Topic::queues_of(stages).into_iter().map(queue).collect::<Result<_>>()? })
    }

    /// Goes from the first stage to the last, so a document that moves meanwhile may count twice but is never missed.
    pub fn measure(&self) -> Result<Vec<Progress>> {
        self.queues.iter().for_each(|queue| serve_events(&queue.observer));
        let measure =
            |queue: &Queue| queue.measure().with_context(|| format!("cannot measure the lag of {}", queue.name));
        self.queues.iter().map(measure).collect()
    }

    pub fn total(&self) -> Result<u64> {
        Ok(self.measure()?.iter().map(|progress| progress.lag).sum())
    }
}

impl Queue {
    fn measure(&self) -> Result<Progress> {
        let mut all = TopicPartitionList::new();
        all.add_partition_range(&self.name, 0, self.partitions - 1);
        let committed = patiently(TIMEOUT, || self.observer.committed_offsets(all.clone(), TIMEOUT))?;
        let starts = offsets(&self.observer, &self.name, self.partitions, Offset::Beginning)?;
        let ends = offsets(&self.observer, &self.name, self.partitions, Offset::End)?;

        let mut progress = Progress { topic: self.topic, lag: 0, consumed: TopicPartitionList::new() };
        for element in committed.elements() {
            element.error()?;
            let (start, end) = (starts[element.partition() as usize], ends[element.partition() as usize]);
            let next = element.offset().to_raw().unwrap_or(start).max(start);
            progress.lag += (end - next).max(0) as u64;
            if next > start {
                progress.consumed.add_partition_offset(&self.name, element.partition(), Offset::Offset(next))?;
            }
        }
        Ok(progress)
    }
}

/// For each partition: its first offset, its end, or the first offset at a time in milliseconds (-1 if there is none).
pub(super) fn offsets(observer: &Reader, topic: &str, partitions: i32, at: Offset) -> Result<Vec<i64>> {
    let mut list = TopicPartitionList::new();
    list.add_partition_range(topic, 0, partitions - 1);
    list.set_all_offsets(at)?;
    patiently(TIMEOUT, || {
        let mut offsets = vec![0; partitions as usize];
        for element in observer.offsets_for_times(list.clone(), TIMEOUT)?.elements() {
            element.error()?;
            offsets[element.partition() as usize] = element.offset().to_raw().context("the broker sent no offset")?;
        }
        Ok(offsets)
    })
}

impl Cluster {
    /// How many messages wait for each stage.
    pub fn lag(&self) -> Result<BTreeMap<StageName, u64>> {
        let mut lag = BTreeMap::new();
        for progress in Backlog::new(self, &self.connect(TIMEOUT)?, &StageName::ALL)?.measure()? {
            *lag.entry(progress.topic.reader().expect("a stage reads it")).or_default() += progress.lag;
        }
        Ok(lag)
    }
}
