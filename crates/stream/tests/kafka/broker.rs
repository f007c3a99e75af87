//! A real Apache Kafka for tests and benchmarks, and clients for it that are set up apart from dateline's.

#![allow(dead_code, reason = "each of the programs that share this file uses a part of it")]

use std::{
    collections::BTreeMap,
    io::Write,
    net::{TcpListener, TcpStream},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    sync::{
        LazyLock,
        atomic::{AtomicUsize, Ordering},
    },
    thread,
    time::{Duration, Instant},
};

use dateline_stream::kafka::{Cluster, Handle, Message};
use rdkafka::{
    ClientConfig, Offset, TopicPartitionList,
    config::FromClientConfig,
    consumer::{BaseConsumer, Consumer},
    error::KafkaError,
    message::{Header, OwnedHeaders},
    producer::{FutureProducer, FutureRecord},
};

/// Only a test that is going to fail waits this long.
pub const PATIENCE: Duration = Duration::from_secs(180);

/// Runs the broker until standard input closes, as it does however the test process ends. Each line is a signal for
/// it, and after KILL it is started again.
const KEEPER: &str = r#"
    folder=$1; shift
    start() { "$@" >>"$folder/log" 2>&1 </dev/null & }
    start "$@"
    while read -r signal; do
        kill -s "$signal" $!
        if [ "$signal" = KILL ]; then wait $!; start "$@"; fi
    done
    kill -9 $!; wait $!; rm -rf "$folder""#;

pub struct Broker {
    pub address: String,
    keeper: Child,
}

impl Broker {
    /// The one that a process's tests share.
    pub fn shared() -> &'static Self {
        static SHARED: LazyLock<Broker> = LazyLock::new(|| Broker::start(|_| Vec::new()));
        &SHARED
    }

    /// `properties` is given the port, and overrides those of `ops/broker`.
    pub fn start(properties: impl FnOnce(u16) -> Vec<String>) -> Self {
        let port = free_port();
        let folder = std::env::temp_dir().join(format!("dateline-broker-{}-{port}", std::process::id()));
        std::fs::create_dir(&folder).unwrap();
        let mut keeper = Command::new("sh");
        keeper
            .args(["-c", KEEPER, "sh"])
            .arg(&folder)
            .arg(root().join("ops/broker"))
            .arg(port.to_string())
            .arg(&folder);
        keeper
            .args(properties(port))
            .env("KAFKA_JAVA_OPTIONS", "-Xms64m -Xmx768m -XX:+UseSerialGC -XX:TieredStopAtLevel=1");
        let keeper = keeper.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        let log = || std::fs::read_to_string(folder.join("log")).unwrap_or_default();
        let address = format!("127.0.0.1:{port}");
        wait_for("the broker to start", || {
            assert!(!log().contains("error:") && !log().contains("Exiting Kafka"), "{}", log());
            log().contains("Kafka Server started") && TcpStream::connect(&address).is_ok()
        });
        Self { address, keeper }
    }

    pub fn signal(&self, name: &str) {
        writeln!(self.keeper.stdin.as_ref().unwrap(), "{name}").unwrap();
    }

    /// New topics, under a prefix that no other test has.
    pub fn topics(&self, partitions: i32) -> Topics {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        let topics =
            Topics { address: self.address.clone(), prefix: format!("t{}", COUNT.fetch_add(1, Ordering::Relaxed)) };
        topics.cluster(&[]).create_topics(partitions).unwrap();
        topics
    }
}

impl Drop for Broker {
    fn drop(&mut self) {
        self.keeper.wait().unwrap();
    }
}

pub fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().find(|folder| folder.join("ops/broker").exists()).unwrap().into()
}

/// From below the range that the kernel hands out, so that nothing else takes it before its server has started.
pub fn free_port() -> u16 {
    static TRIED: AtomicUsize = AtomicUsize::new(0);
    let next =
        || (10_000 + (100 * std::process::id() as usize + TRIED.fetch_add(1, Ordering::Relaxed)) % 20_000) as u16;
    std::iter::repeat_with(next).find(|&port| TcpListener::bind(("127.0.0.1", port)).is_ok()).unwrap()
}

#[track_caller]
pub fn wait_for(what: &str, mut is_so: impl FnMut() -> bool) {
    let (started, mut pause) = (Instant::now(), Duration::from_millis(10));
    while !is_so() {
        assert!(started.elapsed() < PATIENCE, "gave up waiting for {what}");
        thread::sleep(pause);
        pause = (pause * 2).min(Duration::from_millis(200));
    }
}

/// One pipeline's topics.
#[derive(Clone)]
pub struct Topics {
    pub address: String,
    pub prefix: String,
}

impl Topics {
    pub fn cluster(&self, properties: &[(&str, &str)]) -> Cluster {
        let properties = properties.iter().map(|&(name, value)| (name.to_owned(), value.to_owned()));
        Cluster::new(&self.address, &self.prefix, properties).unwrap()
    }

    pub fn name(&self, topic: &str) -> String {
        format!("{}.{topic}", self.prefix)
    }

    pub fn client<Client: FromClientConfig + Send>(&self, settings: &[(&str, &str)]) -> Handle<Client> {
        let mut config = ClientConfig::new();
        config.set("bootstrap.servers", &self.address).set("message.max.bytes", "200000000");
        config.extend(settings.iter().map(|&(name, value)| (name.to_owned(), value.to_owned())));
        config.create::<Client>().unwrap().into()
    }

    /// Writes messages as another program would. An empty key is sent as none, and partition -1 is left to the key.
    pub fn write(&self, topic: &str, messages: &[Message]) {
        let producer = self.client::<FutureProducer>(&[("compression.type", "zstd"), ("enable.idempotence", "true")]);
        let name = self.name(topic);
        let send = |message: &Message| {
            let add =
                |all: OwnedHeaders, (key, value): &(String, Vec<u8>)| all.insert(Header { key, value: Some(value) });
            let mut record = FutureRecord::<[u8], [u8]>::to(&name).partition(message.partition);
            (record.key, record.payload) =
                (Some(&*message.key).filter(|key| !key.is_empty()), message.value.as_deref());
            producer
                .send_result(record.headers(message.headers.iter().fold(OwnedHeaders::new(), add)))
                .map_err(|it| it.0)
                .unwrap()
        };
        let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
        for delivery in messages.iter().map(send).collect::<Vec<_>>() {
            runtime.block_on(delivery).unwrap().map_err(|it| it.0).unwrap();
        }
    }

    /// A `read_committed` consumer at the start of every partition, and their number.
    pub fn reader(&self, topic: &str) -> (Handle<BaseConsumer>, usize) {
        let consumer = self.client::<BaseConsumer>(&[
            ("group.id", "reader"),
            ("enable.auto.commit", "false"),
            ("enable.partition.eof", "true"),
            ("isolation.level", "read_committed"),
            ("receive.message.max.bytes", "400000000"),
            ("fetch.wait.max.ms", "50"),
        ]);
        let name = self.name(topic);
        let partitions = consumer.fetch_metadata(Some(&name), PATIENCE).unwrap().topics()[0].partitions().len();
        let mut all = TopicPartitionList::new();
        all.add_partition_range(&name, 0, partitions as i32 - 1);
        all.set_all_offsets(Offset::Beginning).unwrap();
        consumer.assign(&all).unwrap();
        (consumer, partitions)
    }

    /// Every committed message, each partition's in order.
    pub fn read(&self, topic: &str) -> Vec<Message> {
        let (consumer, partitions) = self.reader(topic);
        let (mut messages, mut ended) = (Vec::new(), vec![false; partitions]);
        while ended.contains(&false) {
            match consumer.poll(PATIENCE).expect("the broker answers") {
                Ok(message) => messages.push(Message::from(&message)),
                Err(KafkaError::PartitionEOF(partition)) => ended[partition as usize] = true,
                Err(error) => panic!("{error}"),
            }
        }
        messages
    }

    /// Each key's values in order, with `None` for a tombstone.
    pub fn history(&self, topic: &str) -> BTreeMap<String, Vec<Option<String>>> {
        let mut history = BTreeMap::<_, Vec<_>>::new();
        for Message { key, value, .. } in self.read(topic) {
            let text = |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).into_owned();
            history.entry(text(key)).or_default().push(value.map(text));
        }
        history
    }

    /// Whether no transaction is open in it.
    pub fn is_settled(&self, topic: &str) -> bool {
        let (name, partitions) = (self.name(topic), self.reader(topic).1 as i32);
        let ends = |isolation| -> Vec<_> {
            let consumer = self.client::<BaseConsumer>(&[("isolation.level", isolation)]);
            (0..partitions).map(|partition| consumer.fetch_watermarks(&name, partition, PATIENCE).unwrap().1).collect()
        };
        ends("read_committed") == ends("read_uncommitted")
    }

    /// Waits until the topic's group has no member. One that is due for eviction during a rebalance may stay for good.
    #[track_caller]
    pub fn wait_until_unread(&self, topic: &str) {
        let client = self.client::<BaseConsumer>(&[]);
        let groups = || client.fetch_group_list(Some(&self.name(topic)), PATIENCE).unwrap();
        wait_for("the group to be empty", || groups().groups().iter().all(|group| group.state() == "Empty"));
    }

    /// Waits until every stage has committed all its input.
    #[track_caller]
    pub fn drain(&self) {
        wait_for("the lag to reach 0", || self.cluster(&[]).lag().is_ok_and(|lag| lag.values().all(|&lag| lag == 0)));
    }
}

pub fn message(key: impl AsRef<[u8]>, value: impl AsRef<[u8]>) -> Message {
    Message { key: key.as_ref().into(), value: Some(value.as_ref().into()), partition: -1, ..Message::default() }
}
