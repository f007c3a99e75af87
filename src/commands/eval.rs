//! `dateline eval`: scores predictions against gold labels.

use std::{
    fs::File,
    io::{self, Write},
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Context, Result};
use dateline_formats::coarse_type;
use dateline_score::{Table, evaluate};

#[derive(clap::Args)]
pub struct Args {
    /// A HIPE TSV or CoNLL file with the right labels
    gold: PathBuf,
    /// The same rows with predicted labels, or - for standard input
    predicted: PathBuf,
    /// Print the scores and their counts as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let report = evaluate(&read(&args.gold)?, &read(&args.predicted)?, coarse_type)
        .with_context(|| format!("{} and {}", args.gold.display(), args.predicted.display()))?;
    let text = if args.json { serde_json::to_string_pretty(&report)? + "\n" } else { report.to_string() };
    io::stdout().write_all(text.as_bytes())?;
    Ok(ExitCode::SUCCESS)
}

fn read(path: &Path) -> Result<Table> {
    let table = || if path == "-" { Table::read(io::stdin()) } else { Table::read(File::open(path)?) };
    table().with_context(|| path.display().to_string())
}
