//! What the program says of itself: its versions, examples for `--help`, and shell completions.

use std::{
    env,
    io::{self, Write},
    process::ExitCode,
};

use anyhow::Result;
use clap::Command;
use clap_complete::Shell;
use dateline::{bundled, document::Schema};
use dateline_kb::KnowledgeBase;
use dateline_neural::ModelFiles;

/// A subcommand, and ways to call it.
const EXAMPLES: &[(&str, &[&str])] = &[
    (
        "annotate",
        &[
            "page.xml --format table",
            "issues/ --collection gazette -o entities.jsonl",
            "issues/1858-12-07 --format html -o issue.html",
        ],
    ),
    ("eval", &["gold.tsv predicted.tsv"]),
    ("train", &["gazette.toml -o gazette-model --set training.epochs=3"]),
    ("teach", &["examples.txt -o ships"]),
    ("adapt", &["train.conll --dev dev.conll -o auctions"]),
    ("prime", &["train.tsv -o models/priors"]),
    ("trials", &["< trials.jsonl"]),
    ("kb", &["build --table authorities.tsv -o kb", "lookup Genf --kb kb"]),
    ("topics", &["create --brokers localhost:9092", "status --brokers localhost:9092"]),
    ("ingest", &["issues/ --brokers localhost:9092"]),
    ("worker", &["--brokers localhost:9092", "--stages recognize --device cuda --brokers localhost:9092"]),
    ("export", &["--brokers localhost:9092 --format csv -o mentions.csv"]),
    ("withdraw", &["gazette/1858-12-07/page-1.xml --brokers localhost:9092"]),
    ("doctor", &["--kb kb --brokers localhost:9092"]),
    ("completions", &["bash > ~/.local/share/bash-completion/completions/dateline"]),
];

#[derive(clap::Args)]
pub struct CompletionArgs {
    shell: Shell,
}

pub fn completions(args: &CompletionArgs, mut command: Command) -> Result<ExitCode> {
    // The generator panics on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, "dateline", &mut script);
    io::stdout().write_all(&script)?;
    Ok(ExitCode::SUCCESS)
}

/// Adds the examples and the text of `--version`.
pub fn describe(command: Command) -> Command {
    let with_examples = |subcommand: Command| {
        let own = EXAMPLES.iter().filter(|(name, _)| *name == subcommand.get_name());
        let text = listed(own.flat_map(|(name, calls)| calls.iter().map(move |call| (*name, *call))));
        subcommand.after_help(text)
    };
    let (name, calls) = EXAMPLES[0];
    command
        // Opening what is embedded takes time that no other call should spend.
        .long_version(env::args_os().any(|it| it == "--version").then(versions).unwrap_or_default())
        .after_help(listed(calls.iter().map(|call| (name, *call))))
        .mut_subcommands(with_examples)
}

fn listed<'a>(calls: impl Iterator<Item = (&'a str, &'a str)>) -> String {
    calls.fold("Examples:".to_owned(), |text, (name, call)| format!("{text}\n  dateline {name} {call}"))
}

fn versions() -> String {
    let model = |name: &str| Some(format!("{name}@{}", bundled::find_model(name.as_ref()).ok()?.content_hash().ok()?));
    let embedded = [model(bundled::COMPACT), bundled::starter().ok().map(|kb| kb.id().to_owned())];
    format!(
        "{}\nembedded: {}\nformats: {}, {}, {}, knowledge base {}",
        env!("CARGO_PKG_VERSION"),
        embedded.into_iter().flatten().reduce(|list, next| format!("{list}, {next}")).unwrap_or("nothing".into()),
        Schema::NAME,
        ModelFiles::FORMAT,
        dateline_packs::FORMAT,
        KnowledgeBase::FORMAT,
    )
}
