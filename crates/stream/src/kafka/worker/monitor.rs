//! A worker as seen from outside: its metrics, its health, and the request to stop.

use std::{
    fmt,
    sync::{
        Mutex, MutexGuard, OnceLock,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use dateline_document::StageName;
use prometheus_client::{
    collector::Collector,
    encoding::{DescriptorEncoder, EncodeMetric, text::encode},
    metrics::{
        counter::{ConstCounter, Counter},
        family::Family,
        gauge::Gauge,
        histogram::{Histogram, exponential_buckets},
    },
    registry::Registry,
};

use super::process::Outcome;
use crate::kafka::{Fault, backlog::Progress};

/// The loop is taken for stuck after this long without a turn. No call to the brokers waits half as long.
const STUCK: Duration = Duration::from_mins(5);

type Labels<const N: usize> = [(&'static str, String); N];

/// What the stages have counted since they were loaded.
#[derive(Clone, Copy, Debug, Default)]
pub struct Totals {
    pub subwords: u64,
    /// The subwords that the model's batches had room for.
    pub capacity: u64,
    pub device_time: Duration,
    pub cache_hits: u64,
    pub cache_misses: u64,
}

pub struct Monitor {
    registry: Mutex<Registry>,
    stages: OnceLock<String>,
    stopping: AtomicBool,
    ready: AtomicBool,
    /// `None` while the stages load.
    turned: Mutex<Option<Instant>>,
    documents: Family<Labels<1>, Counter>,
    words: Counter,
    dead_letters: Family<Labels<2>, Counter>,
    lag: Family<Labels<1>, Gauge>,
    commits: Histogram,
    pub(super) partitions: Gauge,
    pub(super) aborts: Counter,
    pub(super) restarts: Counter,
    pub(super) service_retries: Counter,
}

impl Default for Monitor {
    fn default() -> Self {
        Self {
            registry: Mutex::default(),
            stages: OnceLock::new(),
            stopping: AtomicBool::new(false),
            ready: AtomicBool::new(false),
            turned: Mutex::default(),
            documents: Family::default(),
            words: Counter::default(),
            dead_letters: Family::default(),
            lag: Family::default(),
            commits: Histogram::new(exponential_buckets(0.005, 2.0, 13)),
            partitions: Gauge::default(),
            aborts: Counter::default(),
            restarts: Counter::default(),
            service_retries: Counter::default(),
        }
    }
}

impl Monitor {
    /// Asks the worker to finish what it holds and return.
    pub fn stop(&self) {
        self.stopping.store(true, Relaxed);
    }

    pub fn is_stopping(&self) -> bool {
        self.stopping.load(Relaxed)
    }

    /// Whether its stages are loaded and it has reached the brokers.
    pub fn is_ready(&self) -> bool {
        self.ready.load(Relaxed) && !self.is_stopping()
    }

    /// Waiting for a broker, a service or a long batch counts as alive: a restart would cure none of them.
    pub fn is_alive(&self) -> bool {
        lock(&self.turned).is_none_or(|turned| turned.elapsed() < STUCK)
    }

    /// In the OpenMetrics text format.
    pub fn metrics(&self) -> String {
        let mut text = String::new();
        encode(&mut text, &lock(&self.registry)).expect("a string takes any text");
        text
    }

    /// Adds the counts of these stages to the metrics.
    pub fn watch(&self, stages: &[StageName], totals: impl Fn() -> Totals + Send + Sync + 'static) {
        labelled(&mut lock(&self.registry), stages).register_collector(Box::new(Watched(Box::new(totals))));
    }

    pub(super) fn describe(&self, stages: &[StageName]) {
        self.stages.get_or_init(|| label(stages));
        // A series that appears with its first event has no rate for that event.
        for outcome in ["done", "withdrawn", "failed", "superseded"] {
            drop(self.documents.get_or_create(&[("outcome", outcome.to_owned())]));
        }
        for (stage, cause) in stages.iter().flat_map(|stage| Fault::ALL.map(|cause| (stage, cause))) {
            drop(self.dead_letters.get_or_create(&[("stage", stage.to_string()), ("cause", cause.to_string())]));
        }
        let mut registry = lock(&self.registry);
        let registry = labelled(&mut registry, stages);
        registry.register("documents", "Documents committed, by what became of them", self.documents.clone());
        registry.register("words", "Words of the documents that are done", self.words.clone());
        registry.register("dead_letters", "Dead letters committed", self.dead_letters.clone());
        registry.register("lag", "Messages that wait for a stage, in all partitions", self.lag.clone());
        registry.register("partitions", "Partitions assigned to this worker", self.partitions.clone());
        registry.register("commit_seconds", "Time to write and commit a batch", self.commits.clone());
        registry.register("aborts", "Transactions aborted, to be tried again", self.aborts.clone());
        registry.register("restarts", "Times that the Kafka clients were replaced", self.restarts.clone());
        registry.register("service_retries", "Times that work waited for a service", self.service_retries.clone());
    }

    pub(super) fn stages(&self) -> &str {
        self.stages.get().map_or("", String::as_str)
    }

    pub(super) fn beat(&self) {
        *lock(&self.turned) = Some(Instant::now());
    }

    pub(super) fn set_ready(&self, ready: bool) {
        self.ready.store(ready, Relaxed);
    }

    pub(super) fn set_lag(&self, queues: &[Progress]) {
        for queues in queues.chunk_by(|a, b| a.topic.reader() == b.topic.reader()) {
            let stage = queues[0].topic.reader().expect("a stage reads it").to_string();
            self.lag.get_or_create(&[("stage", stage)]).set(queues.iter().map(|queue| queue.lag as i64).sum());
        }
    }

    /// Counts and logs a batch: each outcome, with whether it was written or was superseded.
    pub(super) fn committed<'a>(&self, outcomes: impl Iterator<Item = (&'a Outcome, bool)>, time: Duration) {
        self.commits.observe(time.as_secs_f64());
        for (outcome, written) in outcomes {
            let Some(write) = outcome.write() else { continue };
            let (id, revision) = (write.id.as_str(), tracing::field::display(write.revision));
            let outcome = match outcome {
                _ if !written => {
                    tracing::info!(id, revision, "dropped, since a newer version or a withdrawal came first");
                    "superseded"
                }
                Outcome::Done { words, .. } => {
                    tracing::debug!(id, revision, words, "done");
                    self.words.inc_by(*words as u64);
                    "done"
                }
                Outcome::Failed { report, .. } => {
                    let (stage, cause) = (report.stage.clone(), report.cause.to_string());
                    tracing::warn!(
                        id,
                        revision,
                        stage,
                        cause,
                        origin = report.origin,
                        error = report.error,
                        "dead letter"
                    );
                    self.dead_letters.get_or_create(&[("stage", stage), ("cause", cause)]).inc();
                    "failed"
                }
                _ => {
                    tracing::info!(id, revision, "withdrawn");
                    "withdrawn"
                }
            };
            self.documents.get_or_create(&[("outcome", outcome.to_owned())]).inc();
        }
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("no holder panics")
}

/// `rank` for one stage, `segment..rank` for a run.
fn label(stages: &[StageName]) -> String {
    match stages {
        [first, .., last] => format!("{first}..{last}"),
        _ => stages.iter().map(|stage| stage.as_str()).collect(),
    }
}

fn labelled<'a>(registry: &'a mut Registry, stages: &[StageName]) -> &'a mut Registry {
    registry.sub_registry_with_prefix("dateline").sub_registry_with_label(("stages".into(), label(stages).into()))
}

struct Watched(Box<dyn Fn() -> Totals + Send + Sync>);

impl fmt::Debug for Watched {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0().fmt(f)
    }
}

impl Collector for Watched {
    fn encode(&self, mut encoder: DescriptorEncoder) -> fmt::Result {
        let totals = self.0();
        for (name, help, value) in [
            ("batch_subwords", "Subwords in the model's batches.", totals.subwords as f64),
            ("batch_capacity", "Subwords that the model's batches had room for.", totals.capacity as f64),
            (
                "device_seconds",
                "Time that the model has computed, added up over cores.",
                totals.device_time.as_secs_f64(),
            ),
            ("cache_hits", "Lookups answered from a cache.", totals.cache_hits as f64),
            ("cache_misses", "Lookups that went to the knowledge base or an endpoint.", totals.cache_misses as f64),
        ] {
            let counter = ConstCounter::new(value);
            counter.encode(encoder.encode_descriptor(name, help, None, counter.metric_type())?)?;
        }
        Ok(())
    }
}
