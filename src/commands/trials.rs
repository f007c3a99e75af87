//! `dateline trials`: trains and scores many packs in one process, for the benchmarks.

use std::{io, path::PathBuf, process::ExitCode, time::Instant};

use anyhow::Result;
use clap::Parser;
use dateline::{
    Runtime,
    packs::{NamedModel, Workshop},
};
use dateline_fewshot::Head;
use dateline_packs::{Arrays, Example, Finder, Settings, Tally, Trunk};
use dateline_score::Counts;
use serde::Deserialize;
use serde_json::json;

use super::{adapt::Adapting, options::RuntimeArgs, teach::Teaching};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    runtime: RuntimeArgs,
}

/// One line of the input.
#[derive(Deserialize)]
struct Trial {
    /// A command of `teach` or `adapt`, without what concerns only the pack.
    arguments: Vec<String>,
    /// The labelled file to score on.
    score: PathBuf,
    /// For `teach`: changes to the settings that need no new training. Each list is scored on its own.
    #[serde(default)]
    decodings: Vec<Vec<String>>,
}

#[derive(Parser)]
#[command(no_binary_name = true)]
enum Command {
    Teach(Teaching),
    Adapt(Adapting),
}

/// Answers each line of standard input with one line: the scores of each decoding, or the error.
pub fn run(args: Args) -> Result<ExitCode> {
    let (mut bench, mut status) = (Bench { runtime: args.runtime.runtime(), open: None }, ExitCode::SUCCESS);
    for line in io::stdin().lines() {
        let started = Instant::now();
        match serde_json::from_str(&line?).map_err(Into::into).and_then(|trial| bench.run(&trial)) {
            Ok(scores) => println!("{}", json!({"scores": scores, "seconds": started.elapsed().as_secs_f64()})),
            Err(error) => {
                println!("{}", json!({"error": format!("{error:#}")}));
                status = ExitCode::FAILURE;
            }
        }
    }
    Ok(status)
}

struct Bench {
    runtime: Runtime,
    /// The workshop of the last trial's `--model`.
    open: Option<(Option<PathBuf>, Workshop)>,
}

impl Bench {
    fn run(&mut self, trial: &Trial) -> Result<Vec<Counts>> {
        let command = Command::try_parse_from(&trial.arguments)?;
        let (Command::Teach(Teaching { lesson: flags, .. }) | Command::Adapt(Adapting { lesson: flags, .. })) =
            &command;
        let open = match self.open.take().filter(|(model, _)| *model == flags.model) {
            Some(open) => open,
            None => (flags.model.clone(), Workshop::new(NamedModel::find(flags.model.as_deref())?, self.runtime)?),
        };
        let (workshop, reader) = (&mut self.open.insert(open).1, &mut flags.reader());
        let scored = std::slice::from_ref(&trial.score);
        match &command {
            Command::Teach(teaching) => {
                let (lesson, gold) = (teaching.read(reader)?, reader.examples(scored)?);
                let teacher = workshop.teacher(&lesson)?;
                let taught = teacher.teach(&lesson.examples)?;
                let decode = |changes: &Vec<String>| {
                    let head = Head::new(lesson.recipe.with(changes)?, &lesson.examples);
                    score(teacher.trunk, &taught.arrays, &head, &gold)
                };
                [Vec::new()].iter().chain(&trial.decodings).map(decode).collect()
            }
            Command::Adapt(adapting) => {
                let (lesson, gold) = (adapting.read(reader, workshop)?, reader.examples(scored)?);
                let (trunk, adapted) = workshop.adapt(&lesson)?;
                Ok(vec![score(trunk, &adapted.arrays, &adapted.head, &gold)?])
            }
        }
    }
}

fn score(trunk: &Trunk, arrays: &Arrays, head: &impl Finder, gold: &[Example]) -> Result<Counts> {
    let mut tally = Tally::default();
    trunk.score(arrays, head, gold, &mut tally)?;
    Ok(tally.total())
}
