//! Where the brokers are, and how each kind of client is set up to talk to them.

use std::{
    collections::BTreeMap,
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    thread,
    time::{Duration, Instant},
};

use anyhow::{Result, anyhow, bail, ensure};
use rdkafka::{
    ClientConfig, ClientContext,
    config::{FromClientConfigAndContext, RDKafkaLogLevel},
    consumer::{BaseConsumer, Consumer, ConsumerContext},
    error::{KafkaError, RDKafkaErrorCode},
    metadata::Metadata,
};

use super::{Handle, Topic};

/// How long a request waits for the brokers.
pub(super) const TIMEOUT: Duration = Duration::from_secs(15);
/// During an outage, each of a worker's clients reports the same failure many times a second.
const REPEAT_ERRORS: Duration = Duration::from_secs(10);

/// Another value for one of these would lose or repeat documents.
const RESERVED: [&str; 6] =
    ["group.id", "enable.auto.commit", "auto.offset.reset", "isolation.level", "enable.partition.eof", "partitioner"];
/// These name one client, and so apply only to the client that asks for them.
const IDENTITIES: [&str; 2] = ["transactional.id", "group.instance.id"];
const SECRET_WORDS: [&str; 6] = ["password", "passphrase", "secret", "key.pem", "jaas", "oauthbearer.config"];

/// A pipeline's brokers and topic prefix. Not `Debug`, since it holds secrets.
#[derive(Clone)]
pub struct Cluster {
    brokers: String,
    prefix: String,
    properties: BTreeMap<String, String>,
    log: Arc<Log>,
}

/// A consumer that is in no group and commits nothing.
pub(super) type Reader = Handle<BaseConsumer<Context>>;

impl Cluster {
    /// `properties` are librdkafka's. They apply to every client, and override dateline's own choices.
    pub fn new(brokers: &str, prefix: &str, properties: impl IntoIterator<Item = (String, String)>) -> Result<Self> {
        let legal = |c: char| c.is_ascii_alphanumeric() || "._-".contains(c);
        ensure!(
            (1..=200).contains(&prefix.len()) && prefix.chars().all(legal),
            "`{prefix}` cannot start a topic's name\nhelp: use letters, digits, `.`, `_` and `-`"
        );
        let properties: BTreeMap<_, _> = properties.into_iter().collect();
        if let Some(name) = RESERVED.into_iter().find(|&name| properties.contains_key(name)) {
            bail!("the Kafka property `{name}` cannot be set: with another value, documents could be lost or repeated");
        }
        let is_secret = |name: &str| SECRET_WORDS.iter().any(|word| name.contains(word));
        let secrets = properties.iter().filter(|(name, value)| is_secret(name) && !value.is_empty());
        let secrets = secrets.map(|(_, value)| value.clone()).collect();
        let log = Arc::new(Log { secrets, last_error: Mutex::default() });
        Ok(Self { brokers: brokers.to_owned(), prefix: prefix.to_owned(), properties, log })
    }

    /// The topic's full name, which is also the name of the group that consumes it.
    pub fn name(&self, topic: Topic) -> String {
        format!("{}.{topic}", self.prefix)
    }

    pub(super) fn prefix(&self) -> &str {
        &self.prefix
    }

    /// What the user has set.
    pub(super) fn property(&self, name: &str) -> Option<&str> {
        self.properties.get(name).map(String::as_str)
    }

    /// Under Kafka 4's own protocol, the broker decides a group's timing and strategy.
    pub(super) fn has_classic_groups(&self) -> bool {
        self.property("group.protocol") != Some("consumer")
    }

    /// Makes a client from `settings`, with the user's properties over them.
    pub(super) fn client<State, Client>(&self, settings: &[(&str, &str)]) -> Result<Handle<Client>>
    where
        State: Default + Send + Sync,
        Client: FromClientConfigAndContext<Context<State>> + Send,
    {
        let common = [
            ("bootstrap.servers", self.brokers.as_str()),
            ("client.id", "dateline"),
            ("reconnect.backoff.max.ms", "2000"),
            ("socket.keepalive.enable", "true"),
            ("socket.nagle.disable", "true"),
        ];
        // Even a consumer that joins no group is refused if this is above `max.poll.interval.ms`.
        let session = self.has_classic_groups().then_some(("session.timeout.ms", "10000"));
        let theirs = self.properties.iter().map(|(name, value)| (name.as_str(), value.as_str()));
        let mut config = ClientConfig::new();
        for (name, value) in common.iter().chain(&session).chain(settings).copied() {
            config.set(name, value);
        }
        for (name, value) in theirs.filter(|(name, _)| !IDENTITIES.contains(name)) {
            config.set(name, value);
        }
        config.set_log_level(self.property("debug").map_or(RDKafkaLogLevel::Warning, |_| RDKafkaLogLevel::Debug));

        let (log, state) = (self.log.clone(), State::default());
        let context = Context { log, last_error: Mutex::default(), served_event: false.into(), state };
        config.create_with_context::<_, Client>(context).map(Handle::from).map_err(|error| {
            // The error's own text ends with the value.
            let cause = match error {
                KafkaError::ClientConfig(_, cause, name, _) => format!("the Kafka property `{name}`: {cause}"),
                other => other.to_string(),
            };
            anyhow!(self.log.redact(&cause))
        })
    }

    /// Makes a consumer that starts at the beginning, sees only committed messages, and commits only when told to.
    pub(super) fn consumer<State>(
        &self,
        group: &str,
        settings: &[(&str, &str)],
    ) -> Result<Handle<BaseConsumer<Context<State>>>>
    where
        State: Default + Send + Sync,
        Context<State>: ConsumerContext,
    {
        let common = [
            ("group.id", group),
            ("enable.auto.commit", "false"),
            ("enable.auto.offset.store", "false"),
            ("auto.offset.reset", "earliest"),
            ("isolation.level", "read_committed"),
            ("enable.partition.eof", "true"),
            // A broker sends one batch even if it is larger than these.
            ("fetch.max.bytes", "1048576"),
            ("queued.max.messages.kbytes", "8192"),
            ("fetch.queue.backoff.ms", "50"),
            // This also bounds a batch once unpacked. An oversized message has to arrive to become a dead letter.
            ("receive.message.max.bytes", "1000000000"),
        ];
        self.client(&[&common, settings].concat())
    }

    /// Makes a client that asks for offsets, and counts open transactions as written. It must never fetch: a broker
    /// answers a connection's requests in order, and holds a fetch until there is something to send.
    pub(super) fn observer(&self, topic: Topic) -> Result<Reader> {
        self.consumer(&self.name(topic), &[("isolation.level", "read_uncommitted")])
    }

    /// Asks the brokers what they hold, or says why they cannot be asked.
    pub(super) fn metadata(&self, patience: Duration) -> Result<Metadata> {
        let client: Reader = self.client(&[])?;
        let (started, mut wait, mut last) = (Instant::now(), Duration::from_secs(1), None);
        loop {
            let error = match client.fetch_metadata(None, wait) {
                Ok(metadata) => return Ok(metadata),
                Err(error) => error,
            };
            wait = (wait * 2).min(patience.saturating_sub(started.elapsed()));
            serve_events(&client);
            last = client.context().take_error().or(last);
            let (code, cause) = last.clone().unwrap_or((None, error.to_string()));
            if wait.is_zero() || matches!(code, Some(RDKafkaErrorCode::Authentication | RDKafkaErrorCode::SSL)) {
                bail!(
                    "cannot reach Kafka at {}: {cause}\n\
                     help: check --brokers; a cluster with TLS or SASL also needs --kafka-config",
                    self.brokers
                );
            }
        }
    }

    /// Checks that all the topics exist, and counts their partitions.
    pub(super) fn connect(&self, patience: Duration) -> Result<Partitions> {
        self.all_partitions_in(&self.metadata(patience)?)
    }

    pub(super) fn all_partitions_in(&self, metadata: &Metadata) -> Result<Partitions> {
        let count = |topic| match self.partitions_in(metadata, topic) {
            Some(count) => Ok((topic, count)),
            None => Err(anyhow!(
                "the topic {} does not exist\nhelp: run `dateline topics create` with the same --brokers and --prefix",
                self.name(topic)
            )),
        };
        Topic::all().into_iter().map(count).collect()
    }

    pub(super) fn partitions_in(&self, metadata: &Metadata, topic: Topic) -> Option<i32> {
        let name = self.name(topic);
        let found = metadata.topics().iter().find(|found| found.name() == name)?;
        Some(found.partitions().len() as i32).filter(|&count| count > 0)
    }
}

/// How many partitions each topic has.
pub(super) type Partitions = BTreeMap<Topic, i32>;

/// Tries again for a while: requests fail whenever a partition changes its leader, as in a rolling restart.
pub(super) fn patiently<T, E>(patience: Duration, mut request: impl FnMut() -> Result<T, E>) -> Result<T, E> {
    let started = Instant::now();
    loop {
        match request() {
            Err(_) if started.elapsed() < patience => thread::sleep(Duration::from_millis(100)),
            result => return result,
        }
    }
}

/// Logs what a client that does not fetch has to say. Its events would otherwise pile up.
pub(super) fn serve_events(client: &Reader) {
    while client.poll(Duration::from_millis(1)).is_some() {}
}

/// Sends a client's messages to the log without secrets, and carries what its callbacks need.
pub(super) struct Context<State = ()> {
    log: Arc<Log>,
    last_error: Mutex<Option<(Option<RDKafkaErrorCode>, String)>>,
    served_event: AtomicBool,
    pub state: State,
}

impl<State> Context<State> {
    pub fn note_event(&self) {
        self.served_event.store(true, Relaxed);
    }

    /// Whether a callback has run since this was last asked.
    pub fn take_event(&self) -> bool {
        self.served_event.swap(false, Relaxed)
    }

    /// The code and the reason of the last error since this was last asked.
    pub fn take_error(&self) -> Option<(Option<RDKafkaErrorCode>, String)> {
        self.last_error.lock().expect("no holder panics").take()
    }
}

impl<State: Send + Sync> ClientContext for Context<State> {
    fn log(&self, level: RDKafkaLogLevel, facility: &str, message: &str) {
        self.note_event();
        let message = self.log.redact(message);
        match (level, facility) {
            // Consumers are given the producers' properties too, and failures also arrive as errors.
            (_, "CONFWARN" | "FAIL") => {}
            (RDKafkaLogLevel::Debug, _) => tracing::debug!(facility, "{message}"),
            _ => tracing::warn!(facility, "{message}"),
        }
    }

    fn error(&self, error: KafkaError, reason: &str) {
        let code = error.rdkafka_error_code();
        if !matches!(code, Some(RDKafkaErrorCode::PartitionEOF | RDKafkaErrorCode::AllBrokersDown)) {
            let reason = self.log.redact(reason);
            if self.log.is_news(code) {
                tracing::warn!("{reason}");
            }
            *self.last_error.lock().expect("no holder panics") = Some((code, reason));
        }
    }
}

impl ConsumerContext for Context {}

/// What all the clients of a process know when they log.
struct Log {
    secrets: Vec<String>,
    last_error: Mutex<Option<(Option<RDKafkaErrorCode>, Instant)>>,
}

impl Log {
    fn redact(&self, text: &str) -> String {
        self.secrets.iter().fold(text.to_owned(), |text, secret| text.replace(secret, "[redacted]"))
    }

    /// False for the kind of error that has just been logged.
    fn is_news(&self, code: Option<RDKafkaErrorCode>) -> bool {
        let mut last = self.last_error.lock().expect("no holder panics");
        let is_news = last.is_none_or(|(logged, at)| logged != code || at.elapsed() >= REPEAT_ERRORS);
        if is_news {
            *last = Some((code, Instant::now()));
        }
        is_news
    }
}
