//! The flags that say which Kafka cluster a subcommand talks to.

use std::{fs, path::PathBuf};

use anyhow::{Context, Result};
use dateline_stream::kafka::Cluster;

#[derive(clap::Args)]
#[command(next_help_heading = "Kafka")]
pub struct ClusterArgs {
    /// The brokers to start from, such as localhost:9092
    #[arg(long, value_name = "HOST:PORT,...")]
    brokers: String,
    /// What the names of the topics and consumer groups start with
    #[arg(long, value_name = "P", default_value = "dateline")]
    prefix: String,
    /// A file of librdkafka properties, one NAME=VALUE a line; the place for passwords
    #[arg(long, value_name = "FILE")]
    kafka_config: Option<PathBuf>,
    /// A librdkafka property, which overrides the file's; may be repeated
    #[arg(short = 'X', long, value_name = "NAME=VALUE")]
    kafka: Vec<String>,
}

impl ClusterArgs {
    pub fn is_given(&self) -> bool {
        !self.brokers.is_empty()
    }

    /// No error quotes a property's value, which may be a password.
    pub fn cluster(&self) -> Result<Cluster> {
        let mut properties = Vec::new();
        if let Some(path) = &self.kafka_config {
            let text = fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
            for (line, number) in text.trim_start_matches('\u{feff}').lines().map(str::trim).zip(1..) {
                if !line.is_empty() && !line.starts_with(['#', '!']) {
                    properties.push(property(line).with_context(|| format!("{}, line {number}", path.display()))?);
                }
            }
        }
        for (text, number) in self.kafka.iter().zip(1..) {
            properties.push(property(text).with_context(|| format!("-X number {number}"))?);
        }
        Cluster::new(&self.brokers, &self.prefix, properties)
    }
}

fn property(text: &str) -> Result<(String, String)> {
    let is_name = |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || "._".contains(c));
    let pair = text.split_once('=').filter(|(name, _)| is_name(name.trim()));
    let (name, value) = pair.context("a Kafka property is written NAME=VALUE")?;
    Ok((name.trim().to_ascii_lowercase(), value.trim().to_owned()))
}
