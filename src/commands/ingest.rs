//! `dateline ingest`: splits files into documents, and sends them to the workers.

use std::{mem, num::NonZero, process::ExitCode};

use anyhow::Result;
use dateline::{Document, Options, Pipeline, StageName};
use dateline_formats::read_paths;
use dateline_stream::kafka::{Ingest, IngestError, IngestOptions};

use super::{
    cluster::ClusterArgs,
    options::InputArgs,
    progress::{counted, remark, remark_on_input},
    report,
};

/// Records that only name an issue are sent this many at a time.
const PART_OF_ISSUE: usize = 256;

#[derive(clap::Args)]
pub struct Args {
    /// The stage to start at; candidates relinks the records that `export` wrote
    #[arg(long, value_name = "STAGE", default_value = "segment")]
    at: StageName,
    /// Hold back while this many documents wait for the workers
    #[arg(long, value_name = "N", default_value = "100000")]
    max_lag: NonZero<u64>,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    cluster: ClusterArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    // Given mentions must not meet `recognize`, so the stage before it is run here.
    let segment = args.input.gold_mentions && args.at == StageName::Segment;
    let segment =
        segment.then(|| Pipeline::new(&Options { stages: vec![args.at], ..Options::default() })).transpose()?;
    let at = if args.input.gold_mentions { args.at.max(StageName::Fewshot) } else { args.at };
    let max_lag = args.max_lag;
    let on_hold = move |lag| eprintln!("holding back: {lag} messages wait for the workers, and --max-lag is {max_lag}");
    let ingest = Ingest::new(&args.cluster.cluster()?, IngestOptions { at, max_lag, on_hold: Box::new(on_hold) })?;

    let mut run = Run { ingest, issue: Vec::new(), failures: 0 };
    let documents = read_paths(&args.input.paths, &args.input.read_options());
    let passed_over = documents.passed_over();
    for document in documents {
        let document = document.map_err(anyhow::Error::from);
        match document.and_then(|document| segment.iter().try_fold(document, |it, segment| segment.annotate(it))) {
            Ok(document) => run.add(document)?,
            Err(error) => run.leave_out(&error),
        }
    }
    run.send_issue()?;

    let totals = run.ingest.finish()?;
    eprintln!("{} sent", counted(totals.documents, "document"));
    remark(totals.withdrawn, "document", "withdrawn, since their issues are now cut otherwise");
    remark_on_input(passed_over.get(), run.failures);
    Ok(if run.failures == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

struct Run {
    ingest: Ingest,
    /// The documents of the issue that is being read.
    issue: Vec<Document>,
    failures: u64,
}

impl Run {
    fn add(&mut self, document: Document) -> Result<()> {
        let is_whole = document.provenance.whole_issue;
        let belongs =
            |first: &Document| (&first.issue_id, first.provenance.whole_issue) == (&document.issue_id, is_whole);
        if !self.issue.first().is_none_or(belongs) || (!is_whole && self.issue.len() >= PART_OF_ISSUE) {
            self.send_issue()?;
        }
        if document.issue_id.is_some() {
            self.issue.push(document);
            return Ok(());
        }
        match self.ingest.send(document) {
            Err(IngestError::Failed(error)) => return Err(error),
            Err(refusal) => self.leave_out(&refusal.into()),
            Ok(()) => {}
        }
        Ok(())
    }

    fn send_issue(&mut self) -> Result<()> {
        let documents = mem::take(&mut self.issue);
        let Some(first) = documents.first() else { return Ok(()) };
        let (issue, is_whole) = (first.issue_id.clone().unwrap_or_default(), first.provenance.whole_issue);
        for refusal in self.ingest.send_issue(&issue, documents, is_whole)? {
            self.leave_out(&refusal.into());
        }
        Ok(())
    }

    fn leave_out(&mut self, error: &anyhow::Error) {
        self.failures += 1;
        report(error);
    }
}
