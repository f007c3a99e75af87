//! `dateline prime`: learns what `teach` and `adapt` are shipped with for the bundled model.

use std::{path::PathBuf, process::ExitCode};

use anyhow::Result;
use dateline::packs::{NamedModel, Workshop};

use super::options::RuntimeArgs;

#[derive(clap::Args)]
pub struct Args {
    /// Labelled corpora that the model was trained on
    #[arg(required = true)]
    source: Vec<PathBuf>,
    /// The folder for the priors
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// The model that they are for [default: compact]
    #[arg(long, value_name = "NAME|DIR")]
    model: Option<PathBuf>,
    #[command(flatten)]
    runtime: RuntimeArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let workshop = Workshop::new(NamedModel::find(args.model.as_deref())?, args.runtime.runtime())?;
    workshop.write_priors(&args.source, &args.output)?;
    Ok(ExitCode::SUCCESS)
}
