//! `dateline worker`: runs stages between Kafka topics until it is told to stop.

use std::{
    io::{self, IsTerminal},
    net::SocketAddr,
    process::{self, ExitCode},
    sync::Arc,
};

use anyhow::Result;
use dateline::{Document, Pipeline};
use dateline_formats::{ReadOptions, read_bytes};
use dateline_stream::kafka::{RawPage, Service, Step, Totals, Worker};
use tracing::Level;

use super::{
    cluster::ClusterArgs,
    options::{self, PipelineArgs},
};

#[derive(clap::Args)]
pub struct Args {
    /// Serve /metrics, /healthz and /readyz on this address, such as 127.0.0.1:9464
    #[arg(long, value_name = "IP:PORT")]
    listen: Option<SocketAddr>,
    /// Stop when 95% of this many documents in a row fail; 0 never stops
    #[arg(long, value_name = "N", default_value_t = Worker::FAILURE_WINDOW)]
    failure_window: usize,
    /// Write without transactions, so that a crash can repeat documents
    #[arg(long)]
    no_transactions: bool,
    /// error, warn, info, or debug for a line on every document
    #[arg(long, value_name = "LEVEL", default_value = "info")]
    log_level: Level,
    /// Die on the spot at this step of a batch, to test recovery
    #[arg(long, value_name = "STEP", hide = true, value_parser = step)]
    fail_at: Option<Step>,
    #[command(flatten)]
    cluster: ClusterArgs,
    #[command(flatten)]
    pipeline: PipelineArgs,
}

fn step(name: &str) -> Result<Step, String> {
    let step = Step::ALL.into_iter().find(|step| format!("{step:?}").eq_ignore_ascii_case(name));
    step.ok_or_else(|| format!("the steps are {:?}", Step::ALL))
}

pub fn run(args: Args) -> Result<ExitCode> {
    let (cluster, options) = (args.cluster.cluster()?, args.pipeline.options());
    Worker::check_stages(&options.stages)?;
    let logs = tracing_subscriber::fmt().with_writer(io::stderr).with_max_level(args.log_level).with_target(false);
    if io::stderr().is_terminal() {
        logs.init()
    } else {
        logs.json().flatten_event(true).init()
    }

    Service { listen: args.listen }.run(move |monitor| {
        let pipeline = Pipeline::new(&options)?;
        let stages = pipeline.stages().clone();
        if let Err(failure) = pipeline.warm_up()
            && !failure.is_isolated()
        {
            return Err(failure.into());
        }
        monitor.watch(&stages.names(), move || totals(&pipeline));

        let mut worker = Worker::new(cluster, stages, options.runtime.threads, Arc::new(read_page));
        (worker.transactions, worker.failure_window) = (!args.no_transactions, args.failure_window);
        worker.on_step = Arc::new(move |step| {
            if args.fail_at == Some(step) {
                process::abort();
            }
        });
        worker.run(monitor)
    })?;
    Ok(ExitCode::SUCCESS)
}

fn totals(pipeline: &Pipeline) -> Totals {
    let (usage, (cache_hits, cache_misses)) = (pipeline.usage().unwrap_or_default(), pipeline.cache_usage());
    Totals {
        subwords: usage.subwords,
        capacity: usage.capacity,
        device_time: usage.device_time,
        cache_hits,
        cache_misses,
    }
}

fn read_page(page: RawPage) -> Result<Document, String> {
    let language = page.language.map(options::language).transpose();
    let options = ReadOptions {
        language: language.map_err(|cure| format!("the header `language`: {cure}"))?,
        date: page.date,
        place: page.place.map(String::from),
        collection: page.collection.map(String::from),
        ..ReadOptions::default()
    };
    let documents: Result<Vec<Document>, _> = read_bytes(page.id, page.bytes, &options).into_iter().collect();
    match <[_; 1]>::try_from(documents.map_err(|error| error.to_string())?) {
        Ok([document]) => Ok(document),
        Err(documents) => Err(format!(
            "the message holds {} documents\nhelp: send one a message, or let `dateline ingest` split the file",
            documents.len()
        )),
    }
}
