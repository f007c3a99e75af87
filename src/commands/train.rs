//! `dateline train`: trains the model of `recognize`, or the ranker, from a recipe.

mod ranker;

use std::{
    fs,
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Context, Result};
use dateline::bundled::find_model;
use dateline_document::Stage;
use dateline_formats::{ReadOptions, read_paths};
use dateline_recognize::train::{Corpora, Corpus, Recipe, train};
use dateline_segment::Segment;
use toml::{Table, Value};

use super::options::RuntimeArgs;

#[derive(clap::Args)]
pub struct Args {
    /// A TOML file; paths in it start from its folder
    recipe: PathBuf,
    /// The folder for the model; training resumes from the unfinished work in it
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Changes one key of the recipe, such as training.epochs=3; may be repeated
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    #[command(flatten)]
    runtime: RuntimeArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let name = || args.recipe.display().to_string();
    let table = read_table(&args.recipe, &args.set).with_context(name)?;
    let folder = args.recipe.parent().unwrap_or(Path::new(""));
    if table.get("stage").and_then(Value::as_str) == Some("rank") {
        return ranker::run(&table.try_into().with_context(name)?, folder, &args.output);
    }
    let mut recipe: Recipe = table.try_into().with_context(name)?;
    recipe.check().with_context(name)?;
    for model in recipe.teachers.iter_mut().chain([&mut recipe.base]) {
        if let Ok(path) = folder.join(&model).canonicalize() {
            *model = path.display().to_string();
        }
    }
    let read = |paths: &[PathBuf], labels| -> Result<Vec<_>> {
        paths.iter().map(|path| corpus(folder.join(path), labels)).collect()
    };
    let corpora = Corpora {
        train: read(&recipe.train, true)?,
        dev: read(&recipe.dev, true)?,
        auxiliary: recipe.auxiliary.iter().map(|group| read(group, true)).collect::<Result<_>>()?,
        unlabelled: read(&recipe.unlabelled, false)?,
    };
    let base = find_model(recipe.base.as_ref())?;
    let teachers = recipe.teachers.iter().map(|name| find_model(name.as_ref())).collect::<Result<Vec<_>>>()?;

    train(&recipe, &corpora, &base, &teachers, args.runtime.runtime(), &args.output)?;
    eprintln!("the model is in {}", args.output.display());
    Ok(ExitCode::SUCCESS)
}

fn read_table(path: &Path, changes: &[String]) -> Result<Table> {
    let mut table: Table = toml::from_slice(&fs::read(path)?)?;
    for change in changes {
        let (key, text) = change.split_once('=').with_context(|| format!("--set {change}: it has no `=`"))?;
        // A shell takes the quotes off a string.
        let value = text.trim().parse().unwrap_or_else(|_| Value::from(text.trim()));
        let (inner, key) = match key.trim().split_once('.') {
            Some((outer, key)) => (table.entry(outer).or_insert(Table::new().into()).as_table_mut(), key),
            None => (Some(&mut table), key.trim()),
        };
        inner.with_context(|| format!("--set {change}: there is no such table"))?.insert(key.to_owned(), value);
    }
    Ok(table)
}

/// Reads a file and segments it, so that training sees what `annotate` will.
fn corpus(path: PathBuf, labels: bool) -> Result<Corpus> {
    let name = path.file_name().unwrap_or(path.as_os_str()).display().to_string();
    let options = ReadOptions { mentions: labels, ..ReadOptions::default() };
    let mut documents = read_paths(&[path], &options).collect::<Result<Vec<_>, _>>()?;
    for (outcome, document) in Segment::new().process(&mut documents).into_iter().zip(&mut documents) {
        outcome.with_context(|| format!("{name}: document {}", document.id))?;
        if !labels {
            document.mentions.clear();
        }
    }
    Ok(Corpus { name, documents })
}
