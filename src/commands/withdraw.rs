//! `dateline withdraw`: removes documents from every topic.

use std::process::ExitCode;

use anyhow::Result;

use super::{cluster::ClusterArgs, progress::counted};

#[derive(clap::Args)]
pub struct Args {
    /// The id of a document, or of an issue for all its documents
    #[arg(required = true, value_name = "ID")]
    ids: Vec<String>,
    #[command(flatten)]
    cluster: ClusterArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let withdrawn = args.cluster.cluster()?.withdraw(&args.ids)?;
    for (id, _) in withdrawn.iter().filter(|(_, was_known)| !was_known) {
        eprintln!("warning: `{id}` had no record yet; unless it was still on its way, the id is mistyped");
    }
    eprintln!("{} withdrawn", counted(withdrawn.len() as u64, "document"));
    Ok(ExitCode::SUCCESS)
}
