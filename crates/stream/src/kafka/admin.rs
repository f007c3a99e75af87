//! Creates and checks the topics, and purges what has been consumed.

use std::time::Duration;

use anyhow::{Context as _, Result, anyhow, bail, ensure};
use rdkafka::{
    TopicPartitionList,
    admin::{AdminClient, AdminOptions, NewTopic, ResourceSpecifier, TopicReplication},
    error::RDKafkaErrorCode,
};

use super::{
    Cluster, Handle, Topic,
    cluster::{Context, TIMEOUT, patiently},
};

const REPLICAS: usize = 3;
/// An existing topic that differs in one of these would drop, refuse or misorder documents.
const ESSENTIAL: [&str; 5] =
    ["cleanup.policy", "retention.ms", "retention.bytes", "max.message.bytes", "message.timestamp.type"];

/// One topic, after [`Cluster::create_topics`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layout {
    pub name: String,
    pub partitions: i32,
    /// Whether it is new.
    pub created: bool,
}

/// A cluster on which a pipeline can run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Health {
    pub brokers: usize,
    /// Those of `pages`.
    pub partitions: i32,
}

impl Cluster {
    /// Checks that the brokers answer within `patience`, and that every topic exists with safe settings. Changes
    /// nothing. An error says what to do.
    pub fn check(&self, patience: Duration) -> Result<Health> {
        let metadata = self.metadata(patience)?;
        let (partitions, admin) = (self.all_partitions_in(&metadata)?, Admin::new(self)?);
        partitions.keys().try_for_each(|&topic| admin.check(&self.name(topic), &topic.settings()))?;
        Ok(Health { brokers: metadata.brokers().len(), partitions: partitions[&Topic::Pages] })
    }

    /// Creates the topics that are missing. Fails if one that exists is set up in a way that is not safe.
    pub fn create_topics(&self, partitions: i32) -> Result<Vec<Layout>> {
        let metadata = self.metadata(TIMEOUT)?;
        let admin = Admin::new(self)?;
        let replicas = metadata.brokers().len().clamp(1, REPLICAS);
        let in_sync = (replicas - 1).max(1).to_string();

        let plan = |topic: Topic| {
            let existing = self.partitions_in(&metadata, topic);
            let partitions = existing.or(topic.fixed_partitions()).unwrap_or(partitions);
            (Layout { name: self.name(topic), partitions, created: existing.is_none() }, topic.settings())
        };
        let planned: Vec<_> = Topic::all().into_iter().map(plan).collect();
        let mut missing = Vec::new();
        for (layout, settings) in &planned {
            if !layout.created {
                admin.check(&layout.name, settings)?;
                continue;
            }
            let mut topic = NewTopic::new(&layout.name, layout.partitions, TopicReplication::Fixed(replicas as i32));
            topic.config = settings.iter().map(|(name, value)| (*name, value.as_str())).collect();
            missing.push(topic.set("min.insync.replicas", &in_sync));
        }
        admin.create(&missing)?;

        // The controller answers before the brokers have heard of the topics.
        patiently(TIMEOUT, || self.connect(TIMEOUT))?;
        Ok(planned.into_iter().map(|(layout, _)| layout).collect())
    }
}

pub(super) struct Admin {
    client: Handle<AdminClient<Context>>,
    runtime: tokio::runtime::Runtime,
}

impl Admin {
    pub fn new(cluster: &Cluster) -> Result<Self> {
        Ok(Self { client: cluster.client(&[])?, runtime: tokio::runtime::Builder::new_current_thread().build()? })
    }

    fn create(&self, topics: &[NewTopic]) -> Result<()> {
        if topics.is_empty() {
            return Ok(());
        }
        for result in self.runtime.block_on(self.client.create_topics(topics, &options()))? {
            match result {
                Ok(_) | Err((_, RDKafkaErrorCode::TopicAlreadyExists)) => {}
                Err((name, code)) => bail!("cannot create the topic {name}: {code}"),
            }
        }
        Ok(())
    }

    fn check(&self, topic: &str, settings: &[(&str, String)]) -> Result<()> {
        let resources = [ResourceSpecifier::Topic(topic)];
        let request = self.client.describe_configs(&resources, &options());
        let found = self.runtime.block_on(request)?.pop().context("the brokers described nothing")?;
        let found = found.map_err(|code| anyhow!("cannot read the settings of {topic}: {code}"))?;
        for (name, wanted) in settings.iter().filter(|(name, _)| ESSENTIAL.contains(name)) {
            let value = found.get(name).and_then(|entry| entry.value.as_deref()).unwrap_or_default();
            let is_roomier = *name == "max.message.bytes" && value.parse::<u64>().ok() > wanted.parse().ok();
            ensure!(
                value == wanted || is_roomier,
                "the topic {topic} exists with {name}={value}, and dateline needs {wanted}\n\
                 help: change that with Kafka's own tools, or choose another --prefix"
            );
        }
        Ok(())
    }

    /// Deletes the messages before these offsets.
    pub fn purge(&self, offsets: &TopicPartitionList) -> Result<()> {
        if offsets.count() > 0 {
            let results = self.runtime.block_on(self.client.delete_records(offsets, &options()))?;
            results.elements().iter().try_for_each(|partition| partition.error())?;
        }
        Ok(())
    }
}

fn options() -> AdminOptions {
    AdminOptions::new().request_timeout(Some(2 * TIMEOUT)).operation_timeout(Some(TIMEOUT))
}
