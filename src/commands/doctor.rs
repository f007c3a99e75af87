//! `dateline doctor`: tries each thing that a run with the same flags would need, and says what to do about a fault.

use std::{process::ExitCode, slice, time::Duration};

use anyhow::{Context, Result, ensure};
use dateline::{Device, Options, Pipeline, Runtime, StageName};
use dateline_kb::sparql::{Endpoint, Endpoints, Pace, Remote};

use super::{cluster::ClusterArgs, options::PipelineArgs};

const BROKER_PATIENCE: Duration = Duration::from_secs(10);

#[derive(clap::Args)]
#[command(mut_arg("brokers", |brokers| brokers.required(false).default_value("").hide_default_value(true)))]
pub struct Args {
    #[command(flatten)]
    pipeline: PipelineArgs,
    #[command(flatten)]
    cluster: ClusterArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let options = args.pipeline.options();
    let mut healthy = report("device", device(options.runtime));
    healthy &= report("threads", threads(options.runtime));
    healthy &= report("model", model(&options));
    healthy &= report("knowledge base", knowledge_base(&options));
    if args.cluster.is_given() {
        healthy &= report("broker", broker(&args.cluster));
    }
    for asked in &options.remote.endpoints {
        healthy &= report("endpoint", endpoint(asked, &options.remote));
    }
    Ok(if healthy { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn report(what: &str, outcome: Result<String>) -> bool {
    let (verdict, text) = match &outcome {
        Ok(finding) => ("ok", finding.clone()),
        Err(error) => ("FAULT", format!("{error:#}")),
    };
    println!("{verdict:5} {what:14}  {}", text.replace('\n', &format!("\n{:22}", "")));
    outcome.is_ok()
}

fn device(runtime: Runtime) -> Result<String> {
    if runtime.device.resolve()?.is_cuda() {
        return Ok("CUDA".to_owned());
    }
    let unused_gpu = Device::Cuda(0).resolve().is_ok();
    Ok(format!("the CPU{}", if unused_gpu { "; `--device cuda` would use the GPU" } else { "; no GPU can be used" }))
}

fn threads(Runtime { threads, .. }: Runtime) -> Result<String> {
    let cores = Runtime::default().threads;
    ensure!(threads <= cores, "{threads} threads on {cores} cores only wait for each other\nhelp: leave --threads out");
    Ok(format!("{threads} of {cores} cores"))
}

fn model(options: &Options) -> Result<String> {
    let stages = StageName::ALL.into_iter().filter(|&stage| stage < StageName::Candidates).collect();
    Pipeline::new(&Options { stages, ..options.clone() })?.warm_up()?.context("no model has run")
}

fn knowledge_base(options: &Options) -> Result<String> {
    let kb = options.open_kb()?;
    kb.verify()?;
    Pipeline::new(&Options { stages: vec![StageName::Rank], ..options.clone() })?;
    Ok(format!("{}, {} entities", kb.id(), kb.info().entities))
}

fn broker(args: &ClusterArgs) -> Result<String> {
    let health = args.cluster()?.check(BROKER_PATIENCE)?;
    Ok(format!("{} brokers; the topics exist, with {} partitions", health.brokers, health.partitions))
}

fn endpoint(endpoint: &Endpoint, remote: &Remote) -> Result<String> {
    let pace = Pace { attempts: 1, ..remote.pace };
    let alone = Remote { endpoints: slice::from_ref(endpoint).into(), pace, ..remote.clone() };
    Endpoints::new(&alone)?.named("Paris", &[])?;
    Ok(format!("{endpoint} answers"))
}
