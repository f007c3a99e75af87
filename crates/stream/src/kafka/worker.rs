//! A worker: reads the topics of a run of stages, computes, and commits results and offsets together.

mod breaker;
mod feed;
mod monitor;
mod process;
mod service;
mod session;

use std::{
    panic,
    sync::{Arc, mpsc},
    thread,
    time::{Duration, Instant},
};

use anyhow::{Result, bail, ensure};
use dateline_document::{Date, Document, StageName};

use self::{breaker::Breaker, session::Session};
pub use self::{
    monitor::{Monitor, Totals},
    service::{STOP_DEADLINE, Service},
};
use super::{
    Cluster,
    admin::Admin,
    backlog::Backlog,
    cluster::TIMEOUT,
    publisher::{Setback, unique_id},
};
use crate::{Stages, pool::Pool};

/// How often a worker's loop is looked at from outside.
const WATCH: Duration = Duration::from_millis(50);

/// A file as a producer sent it, with what its headers say.
#[derive(Clone, Copy, Debug)]
pub struct RawPage<'a> {
    pub id: &'a str,
    pub bytes: &'a [u8],
    pub language: Option<&'a str>,
    pub date: Option<Date>,
    pub place: Option<&'a str>,
    pub collection: Option<&'a str>,
}

/// The points that a batch passes, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    Read,
    Computed,
    Begun,
    Written,
    OffsetsSent,
    Committed,
}

impl Step {
    pub const ALL: [Self; 6] =
        [Self::Read, Self::Computed, Self::Begun, Self::Written, Self::OffsetsSent, Self::Committed];
}

type ReadPage = dyn Fn(RawPage) -> Result<Document, String> + Send + Sync;

#[derive(Clone)]
pub struct Worker {
    pub cluster: Cluster,
    /// Must follow each other with none left out.
    pub stages: Stages,
    pub threads: usize,
    /// Turns a message of `pages` into a document.
    pub read_page: Arc<ReadPage>,
    /// Without transactions, a document may be written more than once.
    pub transactions: bool,
    /// The worker stops when 95% of this many documents in a row fail. With 0 it never does.
    pub failure_window: usize,
    /// How often the lag is measured and consumed work is purged.
    pub upkeep_interval: Duration,
    /// Called at each step of a batch, so that a test can make the worker fail there.
    pub on_step: Arc<dyn Fn(Step) + Send + Sync>,
}

impl Worker {
    pub const FAILURE_WINDOW: usize = 100;

    pub fn new(cluster: Cluster, stages: Stages, threads: usize, read_page: Arc<ReadPage>) -> Self {
        Self {
            cluster,
            stages,
            threads,
            read_page,
            transactions: true,
            failure_window: Self::FAILURE_WINDOW,
            upkeep_interval: Duration::from_secs(10),
            on_step: Arc::new(|_| {}),
        }
    }

    /// Fails unless `stages`, in any order, are a run with none left out.
    pub fn check_stages(stages: &[StageName]) -> Result<()> {
        let (first, last) = (stages.iter().min(), stages.iter().max());
        let is_missing = |stage: &&StageName| first < Some(stage) && Some(*stage) < last && !stages.contains(stage);
        let missing: Vec<_> = StageName::ALL.iter().filter(is_missing).map(|stage| stage.as_str()).collect();
        ensure!(!stages.is_empty(), "there is no stage to run");
        ensure!(
            missing.is_empty(),
            "a worker's stages must follow each other\nhelp: add {} to --stages; without a pack, fewshot and adapt cost nothing",
            missing.join(",")
        );
        Ok(())
    }

    /// Works until `monitor` is told to stop, then finishes and commits what it holds.
    ///
    /// Outlasts brokers and services that are away. Fails if it is broken or stuck, or if nearly every document fails.
    /// Returns within [`STOP_DEADLINE`] of the stop even if a call to librdkafka never does. The worker's thread is then
    /// left behind: it keeps its partitions for `max.poll.interval.ms`, and commits if the call returns before that.
    pub fn run(self, monitor: &Arc<Monitor>) -> Result<()> {
        let (shared, mut stopping, mut stuck) = (monitor.clone(), None, Duration::ZERO);
        let work = thread::spawn(move || self.work(&shared));
        while !work.is_finished() {
            // Not by the clock: a process that has been frozen looks stuck as it resumes.
            stuck = if monitor.is_alive() { Duration::ZERO } else { stuck + WATCH };
            if stuck > 4 * TIMEOUT {
                monitor.stop();
                bail!("the worker is stuck, so it stops; what it has not committed will be done again");
            }
            if monitor.is_stopping() && stopping.get_or_insert_with(Instant::now).elapsed() > STOP_DEADLINE {
                tracing::warn!("the worker is left in a call that has not returned");
                return Ok(());
            }
            thread::sleep(WATCH);
        }
        work.join().unwrap_or_else(|cause| panic::resume_unwind(cause))
    }

    fn work(self, monitor: &Arc<Monitor>) -> Result<()> {
        let names = self.stages.names();
        Self::check_stages(&names)?;
        let partitions = self.cluster.connect(4 * TIMEOUT)?;
        let upkeep = (Backlog::new(&self.cluster, &partitions, &names)?, Admin::new(&self.cluster)?);
        monitor.describe(&names);
        let interval = self.upkeep_interval;
        thread::scope(|scope| {
            let (_running, ended) = mpsc::channel::<()>();
            scope.spawn(move || keep_up(&upkeep.0, &upkeep.1, monitor, interval, &ended));
            self.run_sessions(monitor)
        })
    }

    fn run_sessions(self, monitor: &Arc<Monitor>) -> Result<()> {
        // The id outlasts a session, so that the next one settles its last transaction at once.
        let id =
            self.cluster.property("transactional.id").map_or_else(|| unique_id(&self.cluster, "worker"), String::from);
        let (pool, mut breaker) = (Pool::new(self.threads), Breaker::new(self.failure_window));
        let worker = Arc::new(self);
        while !monitor.is_stopping() {
            monitor.beat();
            let ending = Session::new(&worker, monitor, &pool, &id).and_then(|session| session.run(&mut breaker));
            monitor.set_ready(false);
            match ending {
                Ok(()) => break,
                Err(Setback::Fatal(error)) => return Err(error),
                Err(setback) => {
                    monitor.restarts.inc();
                    tracing::warn!("starting again from the committed offsets: {:#}", setback.into_error());
                    thread::sleep(Duration::from_millis(200));
                }
            }
        }
        Ok(())
    }
}

fn keep_up(backlog: &Backlog, admin: &Admin, monitor: &Monitor, interval: Duration, ended: &mpsc::Receiver<()>) {
    while ended.recv_timeout(interval) == Err(mpsc::RecvTimeoutError::Timeout) {
        let round = || -> Result<()> {
            let queues = backlog.measure()?;
            monitor.set_lag(&queues);
            queues.iter().filter(|queue| queue.topic.is_purged()).try_for_each(|queue| admin.purge(&queue.consumed))
        };
        if let Err(error) = round() {
            tracing::warn!("cannot measure the lag or purge consumed work: {error:#}");
        }
    }
}
