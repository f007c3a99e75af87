//! `dateline topics`: creates a pipeline's topics, shows their state, and replays dead letters.

use std::{
    collections::BTreeMap,
    io::{self, Write},
    process::ExitCode,
};

use anyhow::Result;
use dateline::StageName;
use dateline_stream::kafka::{Cluster, Replayed};
use serde_json::json;

use super::{cluster::ClusterArgs, progress::counted};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Create the topics that are missing, and check those that exist
    Create {
        /// How many workers can share a stage. It cannot be changed later
        #[arg(long, value_name = "N", default_value_t = 12, value_parser = clap::value_parser!(i32).range(1..=1000))]
        partitions: i32,
        #[command(flatten)]
        cluster: ClusterArgs,
    },
    /// Show the lag of each stage, and the dead letters by cause
    Status {
        /// Print one JSON object
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        cluster: ClusterArgs,
    },
    /// Send the dead letters back to the stage that they failed in
    Replay {
        /// Send those of later stages back to this one
        #[arg(long, value_name = "STAGE")]
        at: Option<StageName>,
        #[command(flatten)]
        cluster: ClusterArgs,
    },
}

pub fn run(args: Args) -> Result<ExitCode> {
    let out = &mut io::stdout();
    match args.command {
        Command::Create { partitions, cluster } => {
            for topic in cluster.cluster()?.create_topics(partitions)? {
                let state = if topic.created { "created" } else { "exists " };
                writeln!(out, "{state} {} ({})", topic.name, counted(topic.partitions as u64, "partition"))?;
            }
        }
        Command::Status { json, cluster } => status(&cluster.cluster()?, json, out)?,
        Command::Replay { at, cluster } => {
            let Replayed { sent, superseded, left } = cluster.cluster()?.replay(at)?;
            writeln!(out, "{} replayed", counted(sent, "dead letter"))?;
            if superseded > 0 {
                writeln!(out, "{superseded} dropped, as their documents have been replaced or withdrawn")?;
            }
            if left > 0 {
                writeln!(out, "{left} left, as they have no id or are too large; `dateline withdraw KEY` removes one")?;
            }
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn status(cluster: &Cluster, json: bool, out: &mut impl Write) -> Result<()> {
    let lag = cluster.lag()?;
    let mut letters = BTreeMap::new();
    cluster.dead_letters(|letter| {
        let report = letter.report;
        letters.entry((report.stage, report.cause)).or_insert((0u64, letter.id, report.error)).0 += 1;
        Ok(())
    })?;

    if json {
        let lag: BTreeMap<_, _> = lag.iter().map(|(stage, lag)| (stage.as_str(), lag)).collect();
        let letters = letters.iter().map(|((stage, cause), (count, id, error))| {
            json!({"stage": stage, "cause": cause, "count": count, "first": {"id": id, "error": error}})
        });
        return Ok(writeln!(out, "{}", json!({"lag": lag, "dead_letters": Vec::from_iter(letters)}))?);
    }
    writeln!(out, "{:<12}{:>10}", "stage", "lag")?;
    for (stage, lag) in lag {
        writeln!(out, "{stage:<12}{lag:>10}")?;
    }
    writeln!(out, "\n{}", counted(letters.values().map(|(count, ..)| count).sum(), "dead letter"))?;
    for ((stage, cause), (count, id, error)) in letters {
        let error = error.lines().next().unwrap_or_default();
        // A reader's error starts with the id already. A sender's text must not steer the terminal.
        let has_id = error.strip_prefix(&id).is_some_and(|rest| rest.starts_with([':', ',']));
        let first = if has_id { error.to_owned() } else { format!("{id}: {error}") }.replace(char::is_control, " ");
        writeln!(out, "{stage:<12}{count:>10}  {cause:<10} such as {first}")?;
    }
    Ok(())
}
