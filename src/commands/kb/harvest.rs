//! `dateline kb harvest`.

use std::{num::NonZero, process::ExitCode};

use anyhow::{Result, anyhow};
use dateline_kb::{
    KbError,
    sparql::{EndpointError, Harvest},
};

use super::target::Target;
use crate::commands::sparql::SparqlArgs;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    target: Target,
    /// Suit newspapers before this year: leave out people born, and organisations founded, in it or later
    #[arg(long, value_name = "YEAR", default_value_t = 1950)]
    before: i32,
    /// Leave out items with fewer articles than this in all Wikimedia's wikis
    #[arg(long, value_name = "N", default_value_t = 1)]
    min_sitelinks: u32,
    /// Stop after the page that reaches this many entities; the best-known ones come first
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// How many items a page asks about
    #[arg(long, value_name = "N", default_value = "2000")]
    page_size: NonZero<u16>,
    #[command(flatten)]
    sparql: SparqlArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let Args { target, before, min_sitelinks, limit, page_size, sparql } = args;
    let harvest = Harvest { remote: sparql.remote(), before, min_sitelinks, limit, page: page_size.get().into() };
    target.make(|folder, options| {
        harvest.run(folder, options).map_err(|error| match error {
            KbError::Endpoint(EndpointError::Unavailable { .. }) => {
                anyhow!("{error}; the same command continues where this one stopped")
            }
            error => error.into(),
        })
    })
}
