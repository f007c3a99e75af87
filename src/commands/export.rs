//! `dateline export`: writes the current record of every document in the topics.

use std::{process::ExitCode, time::Duration};

use anyhow::{Result, anyhow};

use super::{cluster::ClusterArgs, output::OutputArgs};

#[derive(clap::Args)]
pub struct Args {
    /// First wait until the topics have not changed for this many seconds
    #[arg(long, value_name = "SECS", value_parser = seconds)]
    until_idle: Option<Duration>,
    #[command(flatten)]
    cluster: ClusterArgs,
    #[command(flatten)]
    output: OutputArgs,
}

fn seconds(text: &str) -> Result<Duration> {
    Ok(Duration::try_from_secs_f64(text.parse()?)?)
}

pub fn run(args: Args) -> Result<ExitCode> {
    let cluster = args.cluster.cluster()?;
    let mut output = args.output.open()?;
    args.until_idle.map_or(Ok(()), |idle| cluster.wait_until_idle(idle))?;
    let waiting: u64 = cluster.lag()?.values().sum();
    if waiting > 0 {
        let news = format!("the workers have not finished: the lag is {waiting}; `dateline topics status` shows where");
        // Whoever waits for the workers wants all the documents.
        match args.until_idle {
            Some(_) => output.leave_out(&anyhow!(news)),
            None => eprintln!("{news}"),
        }
    }

    cluster.export(|document| {
        match document {
            Ok(document) => output.write(&document)?,
            Err(error) => output.leave_out(&error),
        }
        Ok(())
    })?;
    output.finish(0)
}
