//! The flags that several subcommands share.

use std::{num::NonZero, path::PathBuf};

use dateline::{Device, LinkOptions, Options, Precision, Runtime, StageName, packs::Adapter};
use dateline_document::Date;
use dateline_formats::ReadOptions;

use super::sparql::SparqlArgs;

#[derive(clap::Args)]
#[command(next_help_heading = "Input")]
pub struct InputArgs {
    /// Files or folders; - is standard input
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// The language of every document, such as de [default: from the file, else detected]
    #[arg(long, value_name = "L", value_parser = language)]
    language: Option<String>,
    /// The date of publication, such as 1858-12-07 or 1858 [default: from the file or its path]
    #[arg(long, value_name = "D")]
    date: Option<Date>,
    /// The place of publication, as a name or a QID [default: from the file]
    #[arg(long, value_name = "NAME")]
    place: Option<String>,
    /// The collection that the documents belong to; ids made from paths start with it
    #[arg(long, value_name = "NAME")]
    collection: Option<String>,
    /// Take the mentions from the input instead of recognising them
    #[arg(long)]
    pub gold_mentions: bool,
}

pub fn language(name: &str) -> Result<String, &'static str> {
    dateline_document::language_code(name).map(str::to_owned).ok_or("give an ISO 639 code, such as de, fr or en")
}

impl InputArgs {
    pub fn read_options(&self) -> ReadOptions {
        ReadOptions {
            language: self.language.clone(),
            date: self.date,
            place: self.place.clone(),
            collection: self.collection.clone(),
            mentions: self.gold_mentions,
            ..ReadOptions::default()
        }
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Pipeline")]
pub struct PipelineArgs {
    /// Which of segment, recognize, fewshot, adapt, candidates, filter and rank to run [default: all]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    stages: Vec<StageName>,
    /// The recognition model: compact, large, a folder, or a name on the Hugging Face Hub [default: compact]
    #[arg(long, value_name = "NAME|DIR")]
    model: Option<PathBuf>,
    /// A knowledge base that `kb build` wrote [default: the embedded starter]
    #[arg(long, value_name = "DIR")]
    kb: Option<PathBuf>,
    /// A ranker's folder that `train` wrote, or paper for the baseline order [default: the embedded one]
    #[arg(long, value_name = "NAME|DIR")]
    ranker: Option<PathBuf>,
    /// Give NIL in place of a link that is less likely than this, from 0 to 1 [default: 0.2]
    #[arg(long, value_name = "P")]
    min_confidence: Option<f32>,
    /// A TSV or CSV table of fixes, with the columns name and id, and optionally document and collection
    #[arg(long, value_name = "FILE")]
    corrections: Option<PathBuf>,
    /// A pack of new types that `teach` wrote; repeat it for several
    #[arg(long, value_name = "PACK", value_delimiter = ',')]
    types: Vec<PathBuf>,
    /// A pack that `adapt` wrote, for every document or for one collection's; repeat it for several
    #[arg(long, value_name = "[COLLECTION=]PACK", value_delimiter = ',')]
    adapter: Vec<Adapter>,
    /// The numbers that the model computes in: auto, int8, fp32 or fp16
    #[arg(long, default_value = "auto")]
    precision: Precision,
    #[command(flatten)]
    runtime: RuntimeArgs,
    #[command(flatten)]
    sparql: SparqlArgs,
}

impl PipelineArgs {
    pub fn options(&self) -> Options {
        Options {
            stages: if self.stages.is_empty() { StageName::ALL.into() } else { self.stages.clone() },
            model: self.model.clone(),
            kb: self.kb.clone(),
            link: LinkOptions {
                ranker: self.ranker.clone(),
                min_confidence: self.min_confidence,
                corrections: self.corrections.clone(),
            },
            remote: self.sparql.remote(),
            types: self.types.clone(),
            adapters: self.adapter.clone(),
            runtime: Runtime { precision: self.precision, ..self.runtime.runtime() },
        }
    }
}

#[derive(clap::Args)]
pub struct RuntimeArgs {
    /// Where the model runs: auto, cpu or cuda[:N]
    #[arg(long, default_value = "auto")]
    device: Device,
    /// CPU cores to use [default: all]
    #[arg(long, value_name = "N")]
    threads: Option<NonZero<u16>>,
}

impl RuntimeArgs {
    pub fn runtime(&self) -> Runtime {
        let all = Runtime::default();
        Runtime { device: self.device, threads: self.threads.map_or(all.threads, |count| count.get().into()), ..all }
    }
}
