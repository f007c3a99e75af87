//! `dateline kb`: builds knowledge bases, and shows what they hold.

mod build;
mod harvest;
mod show;
mod target;

use std::process::ExitCode;

use anyhow::Result;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Build a knowledge base from tables, dumps and linked corpora
    Build(build::Args),
    /// Build a knowledge base from SPARQL endpoints, resuming an interrupted run
    Harvest(harvest::Args),
    /// Show what a knowledge base holds, and check every byte of it
    Info(show::InfoArgs),
    /// Show the entities that have a name or an id
    Lookup(show::LookupArgs),
}

pub fn run(args: Args) -> Result<ExitCode> {
    match args.command {
        Command::Build(args) => build::run(args),
        Command::Harvest(args) => harvest::run(args),
        Command::Info(args) => show::info(args),
        Command::Lookup(args) => show::lookup(args),
    }
}
