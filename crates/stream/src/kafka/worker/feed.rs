//! One input topic, consumed as a member of the group that is named after it.

use std::{
    collections::{BTreeSet, HashMap},
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    thread,
    time::Duration,
};

use anyhow::{Result, anyhow};
use rdkafka::{
    Offset, TopicPartitionList,
    consumer::{BaseConsumer, CommitMode, Consumer, ConsumerContext, ConsumerGroupMetadata, Rebalance},
    error::KafkaError,
};

use crate::kafka::{
    Cluster, Handle, Message, Topic,
    cluster::{Context, TIMEOUT},
    publisher::Setback,
    sender::Sender,
};

const NO_OFFSET: &str = "Failed to fetch committed offset";

/// One spell of owning a partition. Results of an earlier spell must be dropped, even if the partition has come back:
/// the broker checks a commit's generation, not whether its sender owns the partition.
#[derive(Debug)]
pub(super) struct Lease {
    pub topic: Topic,
    pub partition: i32,
    revoked: AtomicBool,
}

impl Lease {
    pub fn is_held(&self) -> bool {
        !self.revoked.load(Relaxed)
    }
}

/// A step forward in a partition.
#[derive(Clone, Debug)]
pub(super) struct Input {
    pub lease: Arc<Lease>,
    /// The offset to commit once it is done.
    pub next: i64,
    /// `None` where it passes only the markers of transactions. Committing those lets the lag reach zero.
    pub message: Option<Message>,
}

/// Where a feed's group stands as a transaction begins.
pub(super) struct Standing {
    /// The broker refuses the commit if the group has changed since.
    group: ConsumerGroupMetadata,
    /// The next offset of each partition that has one.
    pub committed: HashMap<i32, i64>,
}

#[derive(Default)]
pub(super) struct Assignment {
    /// Each partition that has been read from, with the next offset to read.
    leases: Mutex<HashMap<i32, (Arc<Lease>, i64)>>,
    paused: AtomicBool,
}

impl Assignment {
    fn revoke(&self, is_lost: impl Fn(i32) -> bool) {
        let mut leases = self.leases.lock().expect("no holder panics");
        leases
            .extract_if(|&partition, _| is_lost(partition))
            .for_each(|(_, (lease, _))| lease.revoked.store(true, Relaxed));
    }
}

// No transaction is open while a consumer is polled, so there is none to end here.
impl ConsumerContext for Context<Assignment> {
    fn pre_rebalance(&self, _: &BaseConsumer<Self>, rebalance: &Rebalance) {
        match rebalance {
            Rebalance::Assign(_) => {}
            Rebalance::Revoke(lost) => {
                let lost: Vec<_> = lost.elements().iter().map(|element| element.partition()).collect();
                self.state.revoke(|partition| lost.contains(&partition));
            }
            Rebalance::Error(_) => self.state.revoke(|_| true),
        }
    }

    fn post_rebalance(&self, consumer: &BaseConsumer<Self>, rebalance: &Rebalance) {
        self.note_event();
        // A partition that comes back is as it was left, and a new one is running.
        if let Rebalance::Assign(gained) = rebalance
            && let Err(error) = set_paused(consumer, gained, self.state.paused.load(Relaxed))
        {
            tracing::warn!("cannot pause or resume new partitions: {error}");
        }
    }
}

type Member = BaseConsumer<Context<Assignment>>;

fn set_paused(member: &Member, partitions: &TopicPartitionList, paused: bool) -> Result<(), KafkaError> {
    if paused { member.pause(partitions) } else { member.resume(partitions) }
}

pub(super) struct Feed {
    pub topic: Topic,
    name: String,
    member: Handle<Member>,
}

impl Feed {
    /// Unparks the calling thread when there is something to poll.
    pub fn join(cluster: &Cluster, topic: Topic) -> Result<Self> {
        let name = cluster.name(topic);
        let mut settings = vec![("group.protocol", "classic"), ("retry.backoff.ms", "20")];
        if cluster.has_classic_groups() {
            settings
                .extend([("partition.assignment.strategy", "cooperative-sticky"), ("heartbeat.interval.ms", "1000")]);
        }
        settings.extend(cluster.property("group.instance.id").map(|id| ("group.instance.id", id)));
        let mut member: Handle<Member> = cluster.consumer(&name, &settings)?;
        let caller = thread::current();
        member.set_nonempty_callback(move || caller.unpark());
        member.subscribe(&[&name])?;
        Ok(Self { topic, name, member })
    }

    /// Takes what has arrived, without waiting. Also serves rebalances.
    pub fn poll(&self) -> Result<Option<Input>, Setback> {
        loop {
            let (partition, next, message) = match self.member.poll(Duration::ZERO) {
                // rdkafka also gives nothing after it has served a log line or a rebalance, with more behind them.
                None if self.member.context().take_event() => continue,
                None => return Ok(None),
                Some(Ok(message)) => {
                    let message = Message::from(&message);
                    (message.partition, message.offset + 1, Some(message))
                }
                Some(Err(KafkaError::PartitionEOF(partition))) => (partition, self.position(partition), None),
                Some(Err(error)) => {
                    let message = anyhow!("cannot read {}: {error}", self.name);
                    // librdkafka never starts a partition whose offset it has failed to get.
                    let is_stalled = self.member.context().take_error().is_some_and(|it| it.1.starts_with(NO_OFFSET));
                    let is_dead = is_stalled || matches!(error, KafkaError::MessageConsumptionFatal(_));
                    match Setback::of(&error, message, if is_dead { Setback::Restart } else { Setback::Retry }) {
                        Setback::Retry(_) => continue,
                        setback => return Err(setback),
                    }
                }
            };
            let mut leases = self.assignment().leases.lock().expect("no holder panics");
            let new_lease = || (Arc::new(Lease { topic: self.topic, partition, revoked: false.into() }), 0);
            let (lease, read) = leases.entry(partition).or_insert_with(new_lease);
            if next > *read {
                *read = next;
                return Ok(Some(Input { lease: lease.clone(), next, message }));
            }
        }
    }

    fn position(&self, partition: i32) -> i64 {
        let position = || self.member.position().ok()?.find_partition(&self.name, partition)?.offset().to_raw();
        position().unwrap_or(0)
    }

    pub fn set_paused(&self, paused: bool) -> Result<(), Setback> {
        if self.assignment().paused.swap(paused, Relaxed) == paused {
            return Ok(());
        }
        let result = self.member.assignment().and_then(|all| set_paused(&self.member, &all, paused));
        result.map_err(|error| Setback::Restart(error.into()))
    }

    pub fn partitions(&self) -> usize {
        self.member.assignment().map_or(0, |all| all.count())
    }

    /// Asks the broker what the group has committed, once any open transaction on those partitions has ended, and
    /// reads on from there if that is ahead.
    ///
    /// The consumer's own position cannot be trusted. If its assignment changes while it waits for such a transaction,
    /// librdkafka starts the partition at its first offset. And a named member keeps its partitions past an eviction.
    pub fn standing(&self, partitions: &BTreeSet<i32>) -> Result<Standing, Setback> {
        // A member that has been dropped from its group has no generation, and the broker takes a commit without one
        // unchecked. So ask for the generation first, and then whether it is still a member.
        let group = self.member.group_metadata().filter(|_| !self.member.assignment_lost());
        let group = group.ok_or_else(|| Setback::Retry(anyhow!("the partitions of {} were lost", self.name)))?;
        let (mut list, mut committed) = (TopicPartitionList::new(), HashMap::new());
        partitions.iter().for_each(|&partition| _ = list.add_partition(&self.name, partition));
        for element in self.member.committed_offsets(list, TIMEOUT).map_err(Setback::retry)?.elements() {
            element.error().map_err(Setback::retry)?;
            if let Offset::Offset(next) = element.offset() {
                self.skip_to(element.partition(), next);
                committed.insert(element.partition(), next);
            }
        }
        Ok(Standing { group, committed })
    }

    fn skip_to(&self, partition: i32, next: i64) {
        let mut leases = self.assignment().leases.lock().expect("no holder panics");
        if let Some((_, read)) = leases.get_mut(&partition).filter(|(_, read)| *read < next) {
            *read = next;
            // If this fails, `poll` passes over the messages one by one.
            drop(self.member.seek(&self.name, partition, Offset::Offset(next), TIMEOUT));
        }
    }

    /// Adds the offsets to the transaction that `sender` has open or, without one, commits them at once.
    pub fn commit(&self, offsets: &HashMap<i32, i64>, from: Standing, sender: Option<&Sender>) -> Result<(), Setback> {
        let mut list = TopicPartitionList::new();
        for (&partition, &next) in offsets {
            list.add_partition_offset(&self.name, partition, Offset::Offset(next)).map_err(Setback::retry)?;
        }
        match sender {
            Some(sender) => sender
                .send_offsets(list, from.group)
                .ok_or_else(|| Setback::Restart(anyhow!("the coordinator of {} does not answer", self.name)))?,
            None => self.member.commit(&list, CommitMode::Sync),
        }
        .map_err(Setback::retry)
    }

    /// Gives up all that has been read.
    pub fn abandon(&self) {
        self.assignment().revoke(|_| true);
    }

    fn assignment(&self) -> &Assignment {
        &self.member.context().state
    }
}
