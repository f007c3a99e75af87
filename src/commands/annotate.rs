//! `dateline annotate`: runs the stages over files, in one process.

use std::process::ExitCode;

use anyhow::Result;
use dateline::{Pipeline, RunError, StageName};
use dateline_formats::read_paths;

use super::{
    options::{InputArgs, PipelineArgs},
    output::{Job, OutputArgs},
};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    pipeline: PipelineArgs,
    /// Go on with the interrupted run that was writing to -o
    #[arg(long, help_heading = "Output")]
    resume: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let mut options = args.pipeline.options();
    if args.input.gold_mentions {
        options.stages.retain(|&stage| stage != StageName::Recognize);
    }
    let pipeline = Pipeline::new(&options)?;
    let reading = args.input.read_options();
    if let Some(place) = reading.place.as_deref().filter(|place| pipeline.lacks_place(place)) {
        eprintln!("warning: the knowledge base does not say where `{place}` is, so --place does not help to link");
    }
    // The number of threads changes no result, and a run may go on with another.
    options.runtime.threads = 0;
    let job = Job { inputs: &args.input.paths, settings: format!("{options:?} {reading:?}"), resume: args.resume };
    let (mut output, done) = args.output.open_for(&job)?;

    let documents = read_paths(&args.input.paths, &args.output.needs(reading)).except(done);
    let passed_over = documents.passed_over();
    for outcome in pipeline.stream(documents) {
        match outcome {
            Ok(document) => output.write(&document)?,
            Err(RunError::Failed(failure)) if !failure.is_isolated() => return Err(failure.into()),
            Err(error) => output.leave_out(&error.into()),
        }
    }
    let status = output.finish(passed_over.get())?;
    pipeline.unmatched_corrections().iter().for_each(|line| eprintln!("warning: {line}"));
    Ok(status)
}
