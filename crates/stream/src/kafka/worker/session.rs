//! The worker's loop, for the life of one set of Kafka clients.
//!
//! librdkafka reads ahead on its threads and the pool computes on its own, while this thread hands out groups, takes
//! their results in order, and commits them. Results are kept until they are committed, so an aborted transaction is
//! tried again without reading or computing anything twice.

use std::{
    collections::{BTreeSet, HashMap, VecDeque},
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use anyhow::{Result, anyhow};
use rdkafka::Timestamp;

use super::{
    Monitor, Step, Worker,
    breaker::Breaker,
    feed::{Feed, Input, Lease, Standing},
    process::Outcome,
};
use crate::{
    kafka::{
        Message, Topic,
        publisher::{Publisher, Setback, Write},
    },
    local::{GROUP_BYTES, GROUP_DOCUMENTS},
    pool::{Pool, Ticket},
};

/// A busy worker commits this often, or when it holds this much. An idle one commits at once.
const COMMIT_INTERVAL: Duration = Duration::from_secs(1);
const COMMIT_BYTES: usize = 16 << 20;
const COMMIT_MESSAGES: usize = 5000;
/// How long a stopping worker waits for the groups that it has started.
const DRAIN: Duration = Duration::from_secs(18);
/// How long a worker that has no room leaves its consumers unpolled. Pausing them throws away what they have read ahead.
const UNPOLLED: Duration = Duration::from_secs(3);
const TICK: Duration = Duration::from_millis(200);

struct Finished {
    lease: Arc<Lease>,
    next: i64,
    message_bytes: usize,
    outcome: Outcome,
}

pub(super) struct Session<'a> {
    worker: &'a Arc<Worker>,
    monitor: &'a Arc<Monitor>,
    pool: &'a Pool,
    feeds: Vec<Feed>,
    publisher: Publisher,
    running: VecDeque<Ticket<Result<Vec<Finished>>>>,
    /// A prefix of each partition, in order.
    finished: Vec<Finished>,
    finished_bytes: usize,
    /// Partitions in which a message was abandoned.
    halted: Vec<Arc<Lease>>,
    /// How many bytes of a message make one of text, lately.
    bulk: usize,
    unpolled: Duration,
    polled: Instant,
    committed: Instant,
    /// Set after a commit has failed.
    retry: Option<(Instant, Duration)>,
}

impl<'a> Session<'a> {
    pub fn new(worker: &'a Arc<Worker>, monitor: &'a Arc<Monitor>, pool: &'a Pool, id: &str) -> Result<Self, Setback> {
        let cluster = &worker.cluster;
        let limit = cluster.property("max.poll.interval.ms").and_then(|limit| limit.parse().ok());
        let unpolled = limit.map_or(UNPOLLED, |limit| UNPOLLED.min(Duration::from_millis(limit) / 4));
        let mut publisher = Publisher::new(cluster, worker.transactions.then_some(id), unpolled.max(TICK))?;
        if worker.next_topic().is_none() {
            // Only so that the first document need not wait for it.
            publisher.ledger(Timestamp::now().to_millis().unwrap_or(0)).ok();
        }
        // The topics between its stages may hold what workers grouped otherwise have left there.
        let feeds = Topic::queues_of(&worker.stages.names()).into_iter().map(|topic| Feed::join(cluster, topic));
        Ok(Self {
            worker,
            monitor,
            pool,
            feeds: feeds.collect::<Result<_>>().map_err(Setback::Fatal)?,
            publisher,
            running: VecDeque::new(),
            finished: Vec::new(),
            finished_bytes: 0,
            halted: Vec::new(),
            bulk: 1,
            unpolled,
            polled: Instant::now(),
            committed: Instant::now(),
            retry: None,
        })
    }

    /// Returns `Ok` once it has been told to stop and has drained.
    pub fn run(mut self, breaker: &mut Breaker) -> Result<(), Setback> {
        tracing::info!(stages = self.monitor.stages(), "ready");
        self.monitor.set_ready(true);
        let (mut stopping, mut counted) = (None, Instant::now());
        loop {
            self.monitor.beat();
            if self.monitor.is_stopping() {
                stopping.get_or_insert_with(Instant::now);
            }
            let is_late = stopping.is_some_and(|since| since.elapsed() > DRAIN);
            self.collect(breaker)?;
            self.read(stopping.is_some())?;
            let is_due = self.is_due() || is_late;
            if is_due {
                self.commit()?;
            }
            if is_late || (stopping.is_some() && self.running.is_empty() && self.finished.is_empty()) {
                return Ok(());
            }
            if counted.elapsed() > TICK {
                self.monitor.partitions.set(self.feeds.iter().map(Feed::partitions).sum::<usize>() as i64);
                counted = Instant::now();
            }
            if !is_due {
                thread::park_timeout(TICK.min(self.unpolled));
            }
        }
    }

    /// Takes the results of the oldest groups, as far as they are there.
    fn collect(&mut self, breaker: &mut Breaker) -> Result<(), Setback> {
        while let Some(result) = self.running.front().and_then(|ticket| ticket.try_recv().ok()) {
            self.running.pop_front();
            let group =
                result.unwrap_or_else(|panic| Err(anyhow!("the worker panicked: {panic}"))).map_err(Setback::Fatal)?;
            (self.worker.on_step)(Step::Computed);
            let (mut message_bytes, mut text_bytes) = (0, 0);
            for item in group {
                if !item.lease.is_held() || self.halted.iter().any(|lease| Arc::ptr_eq(lease, &item.lease)) {
                    continue;
                }
                match &item.outcome {
                    Outcome::Abandoned => {
                        self.halted.push(item.lease);
                        continue;
                    }
                    Outcome::Done { text_bytes: text, .. } => {
                        breaker.record(false);
                        (message_bytes, text_bytes) = (message_bytes + item.message_bytes, text_bytes + text);
                    }
                    // A replayed letter was dead already, and stopping for it would hold up the living.
                    Outcome::Failed { write, report, replayed: false } => {
                        if let Some(failures) = breaker.record(true) {
                            return Err(Setback::Fatal(anyhow!(
                                "{failures} of the last {} documents failed, so this worker stops; the last was `{}`, in {}: {}\n\
                                 help: fix the worker or, if the documents are at fault, run it with --failure-window 0",
                                self.worker.failure_window,
                                write.id,
                                report.stage,
                                report.error
                            )));
                        }
                    }
                    Outcome::Failed { .. } | Outcome::Withdrawn(_) | Outcome::Passed => {}
                }
                self.finished_bytes += item.outcome.write().map_or(0, Write::size);
                self.finished.push(item);
            }
            self.bulk = message_bytes.checked_div(text_bytes).map_or(self.bulk, |bulk| bulk.clamp(1, 64));
        }
        Ok(())
    }

    fn is_full(&self) -> bool {
        self.finished_bytes >= COMMIT_BYTES || self.finished.len() >= COMMIT_MESSAGES
    }

    /// Starts groups while there is room. Without room it pauses the partitions and polls on, to stay in their groups.
    fn read(&mut self, stopping: bool) -> Result<(), Setback> {
        let mut is_first = true;
        loop {
            let has_room = !stopping && self.running.len() < self.pool.depth() && !self.is_full();
            if !has_room && (!is_first || self.polled.elapsed() < self.unpolled) {
                return Ok(());
            }
            (is_first, self.polled) = (false, Instant::now());
            let before = self.running.len();
            for feed in &self.feeds {
                feed.set_paused(!has_room)?;
                let group = gather(feed, GROUP_BYTES * self.bulk)?;
                if !group.is_empty() {
                    (self.worker.on_step)(Step::Read);
                    let (worker, monitor, topic) = (self.worker.clone(), self.monitor.clone(), feed.topic);
                    self.running.push_back(self.pool.submit(move || {
                        let outcomes = worker.process(topic, &group, &monitor)?;
                        Ok(group.into_iter().zip(outcomes).map(Finished::new).collect())
                    }));
                }
            }
            if self.running.len() == before {
                return Ok(());
            }
        }
    }

    fn is_due(&self) -> bool {
        match self.retry {
            _ if self.finished.is_empty() => false,
            Some((failed, pause)) => failed.elapsed() >= pause,
            None => self.running.is_empty() || self.is_full() || self.committed.elapsed() >= COMMIT_INTERVAL,
        }
    }

    /// Drops the results that are no longer this worker's to commit, and says where each topic of the rest stands.
    fn sift(&mut self) -> Result<HashMap<Topic, Standing>, Setback> {
        self.finished.retain(|item| item.lease.is_held());
        let mut standings = HashMap::new();
        for feed in &self.feeds {
            let leases = self.finished.iter().map(|item| &item.lease).filter(|lease| lease.topic == feed.topic);
            let partitions = BTreeSet::from_iter(leases.map(|lease| lease.partition));
            if !partitions.is_empty() {
                standings.insert(feed.topic, feed.standing(&partitions)?);
            }
        }
        self.finished.retain(|Finished { lease, next, .. }| {
            standings[&lease.topic].committed.get(&lease.partition).is_none_or(|committed| next > committed)
        });
        Ok(standings)
    }

    /// Says of each write whether it was written, or was superseded.
    fn transact(&mut self) -> Result<Vec<bool>, Setback> {
        let mut standings = self.sift()?;
        let mut offsets: HashMap<Topic, HashMap<i32, i64>> = HashMap::new();
        for item in &self.finished {
            offsets.entry(item.lease.topic).or_default().insert(item.lease.partition, item.next);
        }
        let writes: Vec<_> = self.finished.iter().filter_map(|item| item.outcome.write()).collect();
        let worker = self.worker;
        self.publisher.transact(|publisher| {
            (worker.on_step)(Step::Begun);
            let written = publisher.write(&writes)?;
            (worker.on_step)(Step::Written);
            for feed in &self.feeds {
                if let Some((offsets, standing)) = offsets.get(&feed.topic).zip(standings.remove(&feed.topic)) {
                    feed.commit(offsets, standing, worker.transactions.then_some(&publisher.sender))?;
                }
            }
            (worker.on_step)(Step::OffsetsSent);
            Ok(written)
        })
    }

    fn commit(&mut self) -> Result<(), Setback> {
        let started = Instant::now();
        match self.transact() {
            Ok(written) => {
                (self.worker.on_step)(Step::Committed);
                let outcomes = self.finished.iter().map(|item| &item.outcome).filter(|it| it.write().is_some());
                self.monitor.committed(outcomes.zip(written), started.elapsed());
                self.finished.clear();
                (self.finished_bytes, self.committed, self.retry) = (0, Instant::now(), None);
            }
            Err(Setback::Retry(error)) => {
                tracing::warn!("the results are not committed yet: {error:#}");
                self.monitor.aborts.inc();
                let pause =
                    self.retry.map_or(Duration::from_millis(50), |(_, pause)| (pause * 2).min(2 * COMMIT_INTERVAL));
                self.retry = Some((Instant::now(), pause));
            }
            Err(setback) => return Err(setback),
        }
        Ok(())
    }
}

impl Finished {
    fn new((input, outcome): (Input, Outcome)) -> Self {
        Self {
            message_bytes: input.message.as_ref().map_or(0, Message::size),
            lease: input.lease,
            next: input.next,
            outcome,
        }
    }
}

impl Drop for Session<'_> {
    fn drop(&mut self) {
        self.feeds.iter().for_each(Feed::abandon);
        self.monitor.partitions.set(0);
        // Each consumer waits for its broker as it leaves its group.
        thread::scope(|scope| self.feeds.drain(..).for_each(|feed| drop(scope.spawn(|| drop(feed)))));
    }
}

/// What has arrived, up to a group's worth.
fn gather(feed: &Feed, limit: usize) -> Result<Vec<Input>, Setback> {
    let (mut group, mut bytes) = (Vec::new(), 0);
    while bytes < limit
        && group.len() < GROUP_DOCUMENTS
        && let Some(input) = feed.poll()?
    {
        bytes += input.message.as_ref().map_or(0, Message::size);
        group.push(input);
    }
    Ok(group)
}
