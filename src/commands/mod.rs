//! The command line: one module for each subcommand.

mod about;
mod adapt;
mod annotate;
mod cluster;
mod config;
mod doctor;
mod eval;
mod export;
mod ingest;
mod kb;
mod lesson;
mod options;
mod output;
mod prime;
mod progress;
mod sparql;
mod teach;
mod topics;
mod train;
mod trials;
mod withdraw;
mod worker;

use std::{
    io::{self, IsTerminal},
    process::ExitCode,
};

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

/// Turns OCR'd newspaper pages into entities linked to Wikidata.
#[derive(Parser)]
#[command(name = "dateline", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Find and link the entities in files, folders or standard input
    Annotate(annotate::Args),
    /// Score predictions against gold labels, as the HIPE campaigns do
    Eval(eval::Args),
    /// Train a recognition model or a ranker from a recipe
    Train(train::Args),
    /// Teach new entity types from a few examples
    Teach(teach::Args),
    /// Adapt the model to a new domain from a small labelled set
    Adapt(adapt::Args),
    /// Learn the priors that teach and adapt are shipped with
    #[command(hide = true)]
    Prime(prime::Args),
    /// Train and score many packs in one process, for the benchmarks
    #[command(hide = true)]
    Trials(trials::Args),
    /// Build a knowledge base, or look into one
    Kb(kb::Args),
    /// Create the Kafka topics, show their state, or replay dead letters
    Topics(topics::Args),
    /// Send documents to the Kafka workers
    Ingest(ingest::Args),
    /// Remove documents from every Kafka topic
    Withdraw(withdraw::Args),
    /// Run stages between Kafka topics
    Worker(worker::Args),
    /// Write the finished records that the Kafka topics hold
    Export(export::Args),
    /// Check the device, the model, the knowledge base, and any broker or endpoint that is named
    Doctor(doctor::Args),
    /// Print the completions for a shell
    Completions(about::CompletionArgs),
}

pub fn run() -> anyhow::Result<ExitCode> {
    let mut command = config::apply(about::describe(Cli::command()))?;
    let matches = command.get_matches_mut();
    let chosen = Cli::from_arg_matches(&matches)?.command;
    // These may wait for an endpoint, and say so.
    if matches!(chosen, Command::Annotate(_) | Command::Kb(_)) {
        let log = tracing_subscriber::fmt().without_time().with_target(false).with_writer(io::stderr);
        log.with_max_level(tracing::Level::WARN).with_ansi(io::stderr().is_terminal()).init();
    }
    match chosen {
        Command::Annotate(args) => annotate::run(args),
        Command::Eval(args) => eval::run(args),
        Command::Train(args) => train::run(args),
        Command::Teach(args) => teach::run(args),
        Command::Adapt(args) => adapt::run(args),
        Command::Prime(args) => prime::run(args),
        Command::Trials(args) => trials::run(args),
        Command::Kb(args) => kb::run(args),
        Command::Topics(args) => topics::run(args),
        Command::Ingest(args) => ingest::run(args),
        Command::Withdraw(args) => withdraw::run(args),
        Command::Worker(args) => worker::run(args),
        Command::Export(args) => export::run(args),
        Command::Doctor(args) => doctor::run(args),
        Command::Completions(args) => about::completions(&args, command),
    }
}

/// Prints an error with its causes.
pub fn report(error: &anyhow::Error) {
    eprintln!("error: {error:#}");
}
