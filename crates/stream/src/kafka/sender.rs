//! A producer that knows whether everything it was given has been delivered.

use std::{
    sync::{Arc, Mutex, mpsc},
    thread,
    time::Duration,
};

use anyhow::Result;
use rdkafka::{
    TopicPartitionList,
    consumer::ConsumerGroupMetadata,
    error::{KafkaError, KafkaResult, RDKafkaErrorCode},
    message::{DeliveryResult, Header, Message as _, OwnedHeaders},
    producer::{BaseProducer, BaseRecord, Producer, ProducerContext},
};

use super::{
    Cluster, Handle,
    cluster::{Context, TIMEOUT},
    letter::MAX_LETTER_BYTES,
    message::Record,
    topic::ENVELOPE_BYTES,
};

#[derive(Clone, Debug, thiserror::Error)]
#[error("cannot write `{id}` to {topic}: {error}")]
pub(super) struct Undelivered {
    id: String,
    topic: String,
    pub error: Box<KafkaError>,
}

/// What has become of the messages since the last flush.
#[derive(Default)]
pub(super) struct Deliveries {
    failure: Option<Undelivered>,
    /// The latest time at which a broker appended one.
    time: i64,
}

impl ProducerContext for Context<Mutex<Deliveries>> {
    type DeliveryOpaque = ();

    fn delivery(&self, result: &DeliveryResult, (): ()) {
        let mut deliveries = self.state.lock().expect("no holder panics");
        match result {
            Ok(message) => deliveries.time = deliveries.time.max(message.timestamp().to_millis().unwrap_or(0)),
            Err((error, message)) => {
                deliveries.failure.get_or_insert_with(|| Undelivered {
                    id: String::from_utf8_lossy(message.key().unwrap_or_default()).into_owned(),
                    topic: message.topic().to_owned(),
                    error: error.clone().into(),
                });
            }
        }
    }
}

pub(super) struct Sender {
    cluster: Cluster,
    pub producer: Arc<Handle<BaseProducer<Context<Mutex<Deliveries>>>>>,
}

impl Sender {
    pub fn new(cluster: &Cluster, settings: &[(&str, &str)]) -> Result<Self> {
        let largest = (MAX_LETTER_BYTES + ENVELOPE_BYTES).to_string();
        let common = [
            ("enable.idempotence", "true"),
            ("compression.type", "zstd"),
            ("compression.level", "1"),
            // As Java's clients do.
            ("partitioner", "murmur2_random"),
            ("message.max.bytes", &largest),
            ("queue.buffering.max.kbytes", "70000"),
            // Bootstrapping again drops the known brokers: see `send_offsets`. A worker makes new clients instead.
            ("metadata.recovery.strategy", "none"),
        ];
        Ok(Self { cluster: cluster.clone(), producer: Arc::new(cluster.client(&[&common, settings].concat())?) })
    }

    /// Queues a record, and waits for room if there is none. Also fails if an earlier record has.
    pub fn send(&self, id: &str, record: &Record) -> Result<(), Undelivered> {
        let topic = self.cluster.name(record.topic);
        let add = |headers: OwnedHeaders, (key, value): &(String, Vec<u8>)| {
            headers.insert(Header { key, value: Some(value) })
        };
        let mut message = BaseRecord::<str, [u8]>::to(&topic).key(id);
        (message.payload, message.partition) = (record.value.as_deref(), record.partition);
        message.headers = Some(record.headers.iter().fold(OwnedHeaders::new(), add));
        let mut pause = Pause::default();
        while let Err((error, refused)) = self.producer.send(message) {
            if error.rdkafka_error_code() != Some(RDKafkaErrorCode::QueueFull) || self.producer.in_flight_count() == 0 {
                return Err(Undelivered { id: id.to_owned(), topic: topic.clone(), error: error.into() });
            }
            message = refused;
            self.serve(&mut pause);
        }
        self.producer.poll(Duration::ZERO);
        self.deliveries().failure.clone().map_or(Ok(()), Err)
    }

    /// Waits until every record has been delivered or has timed out, and returns the brokers' time of the last.
    pub fn flush(&self) -> Result<i64, Undelivered> {
        // rdkafka's own flush waits in steps of 100 ms, which would be most of a stage's latency.
        let mut pause = Pause::default();
        while self.producer.in_flight_count() > 0 {
            self.serve(&mut pause);
        }
        let deliveries = std::mem::take(&mut *self.deliveries());
        deliveries.failure.map_or(Ok(deliveries.time), Err)
    }

    /// Adds a group's offsets to the open transaction. After `None`, this sender is of no more use.
    ///
    /// If librdkafka has dropped the broker that it remembers as the group's coordinator, its own call never returns.
    pub fn send_offsets(&self, offsets: TopicPartitionList, group: ConsumerGroupMetadata) -> Option<KafkaResult<()>> {
        let (producer, (reply, answer)) = (self.producer.clone(), mpsc::channel());
        thread::spawn(move || reply.send(producer.send_offsets_to_transaction(&offsets, &group, TIMEOUT)));
        answer.recv_timeout(TIMEOUT + Duration::from_secs(2)).ok()
    }

    /// Handles one event, or waits a little if there is none.
    fn serve(&self, pause: &mut Pause) {
        let before = self.producer.in_flight_count();
        self.producer.poll(Duration::ZERO);
        if self.producer.in_flight_count() >= before {
            thread::sleep(pause.next());
        }
    }

    fn deliveries(&self) -> std::sync::MutexGuard<'_, Deliveries> {
        self.producer.context().state.lock().expect("no holder panics")
    }
}

/// Grows from 1 ms to 20 ms over the first half second.
#[derive(Default)]
struct Pause(u64);

impl Pause {
    fn next(&mut self) -> Duration {
        self.0 += 1;
        Duration::from_millis((self.0 / 4).clamp(1, 20))
    }
}
