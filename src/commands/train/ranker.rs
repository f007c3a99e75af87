//! `dateline train` on a recipe for `rank`.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Context, Result, ensure};
use dateline_candidates::{Candidates, learn};
use dateline_document::{Candidate, Document, Linking, Stage, StageName};
use dateline_filter::Filter;
use dateline_kb::{BuildOptions, Builder, KnowledgeBase};
use dateline_rank::{Examples, Rank, RankOptions, Ranker};
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use serde::Deserialize;
use tempfile::TempDir;

use super::corpus;

/// Each document is linked with the counts of the folds that it is not in.
const FOLDS: usize = 6;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Recipe {
    #[serde(rename = "stage")]
    _stage: String,
    /// Folders that `kb build` wrote without `--corpus`. The ranker learns to work with each.
    knowledge_bases: Vec<PathBuf>,
    train: Vec<PathBuf>,
    /// Corpora whose links follow other guidelines than those of `train`.
    #[serde(default)]
    other_guidelines: Vec<PathBuf>,
    #[serde(default)]
    dev: Vec<PathBuf>,
    /// The place of publication of the documents that state none, by the start of their ids.
    #[serde(default)]
    places: BTreeMap<String, String>,
    #[serde(default)]
    seed: u64,
}

/// The recipe's paths start from `folder`.
pub fn run(recipe: &Recipe, folder: &Path, output: &Path) -> Result<ExitCode> {
    ensure!(!recipe.knowledge_bases.is_empty(), "the recipe's `knowledge_bases` is empty");
    let bases = recipe.knowledge_bases.iter().map(|base| open_kb(&folder.join(base))).collect::<Result<Vec<_>>>()?;
    let dev = recipe.dev.iter().map(|path| corpus(folder.join(path), true)).collect::<Result<Vec<_>>>()?;
    let mut documents = Vec::new();
    for (paths, is_other) in [(&recipe.train, false), (&recipe.other_guidelines, true)] {
        for path in paths {
            documents.extend(corpus(folder.join(path), true)?.documents.into_iter().map(|mut document| {
                let place = recipe.places.iter().find(|(start, _)| document.id.starts_with(*start));
                document.place = document.place.or(place.map(|(_, place)| place.clone()));
                (Document { source: None, ..document }, is_other)
            }));
        }
    }
    fs::create_dir_all(output).with_context(|| output.display().to_string())?;
    let scratch = TempDir::new_in(output).with_context(|| output.display().to_string())?;

    let examples = gather(&documents, &bases, scratch.path(), recipe.seed)?;
    ensure!(examples.count() > 0, "no mention of the training corpora has both a link and a candidate");
    eprintln!("training on {} examples", examples.count());
    let ranker = examples.fit(recipe.seed);
    let whole = scratch.path().join(Ranker::FILE);
    fs::write(&whole, ranker.to_json())
        .and_then(|()| fs::rename(&whole, output.join(Ranker::FILE)))
        .with_context(|| output.display().to_string())?;

    let counts = count(documents.iter().map(|(document, _)| document), scratch.path())?;
    for base in bases {
        let name = base.info().name.clone();
        let kb = with_counts(&base, counts.as_ref());
        let rank = Rank::new(kb.clone(), RankOptions { ranker: ranker.clone(), ..RankOptions::default() });
        let stages: [&dyn Stage; 3] = [&Candidates::new(kb.clone()), &Filter::new(kb), &rank];
        for corpus in &dev {
            let [accuracy, loss] = score(&corpus.documents, &stages)?;
            eprintln!("{} with {name}: accuracy {accuracy:.3}, log loss {loss:.3}", corpus.name);
        }
    }
    eprintln!("the ranker is in {0}; use it with --ranker {0}", output.display());
    Ok(ExitCode::SUCCESS)
}

fn open_kb(folder: &Path) -> Result<KnowledgeBase> {
    let kb = KnowledgeBase::open(folder)?;
    ensure!(
        kb.info().mentions == 0,
        "{} holds the counts of a corpus, which the ranker would learn to trust blindly\n\
         help: build it without --corpus; training adds counts that leave out the document at hand",
        folder.display()
    );
    Ok(kb)
}

/// A knowledge base of nothing but the documents' links, if they have any.
fn count<'a>(documents: impl Iterator<Item = &'a Document>, scratch: &Path) -> Result<Option<KnowledgeBase>> {
    let mut builder = Builder::new(BuildOptions::beside(scratch));
    let mut has_links = false;
    for document in documents {
        learn(&mut builder, document);
        has_links |= document.mentions.iter().any(|mention| mention.link.link().is_some());
    }
    Ok(has_links.then(|| builder.write(&scratch.join("counts"))).transpose()?)
}

fn with_counts(base: &KnowledgeBase, counts: Option<&KnowledgeBase>) -> KnowledgeBase {
    counts.map_or_else(|| base.clone(), |counts| base.clone().with_counts_of(counts))
}

/// Shows each document with each knowledge base and the other folds' counts, and with the last one alone.
fn gather(documents: &[(Document, bool)], bases: &[KnowledgeBase], scratch: &Path, seed: u64) -> Result<Examples> {
    let (mut examples, rng) = (Examples::default(), &mut StdRng::seed_from_u64(seed));
    for fold in 0..FOLDS {
        eprintln!("finding candidates, fold {} of {FOLDS}", fold + 1);
        let part = |inside: bool| documents.iter().enumerate().filter(move |(at, _)| (at % FOLDS == fold) == inside);
        let counts = count(part(false).map(|(_, (document, _))| document), scratch)?;
        let counted = bases.iter().map(|base| (with_counts(base, counts.as_ref()), true));
        for (kb, has_counts) in counted.chain(bases.last().map(|base| (base.clone(), false))) {
            let stages: [&dyn Stage; 2] = [&Candidates::new(kb.clone()), &Filter::new(kb.clone())];
            for (_, (gold, is_other)) in part(true).filter(|(_, (_, is_other))| has_counts || !is_other) {
                examples.add(process(degrade(gold.clone(), rng), &stages)?, &gold.mentions, &kb, *is_other)?;
            }
        }
    }
    Ok(examples)
}

/// Makes a document more like those met in use, which lack metadata and have types that `recognize` got wrong.
fn degrade(mut document: Document, rng: &mut StdRng) -> Document {
    document.place = document.place.filter(|_| rng.random_bool(0.4));
    document.date = document.date.filter(|_| rng.random_bool(0.7));
    let (has_layers, is_recognized) = (rng.random_bool(0.8), rng.random_bool(0.5));
    for mention in document.mentions.iter_mut().filter(|mention| mention.kind != "time") {
        if !has_layers {
            (mention.fine_type, mention.components) = (None, Vec::new());
        }
        if !is_recognized {
            continue;
        }
        (mention.stage, mention.confidence) =
            (StageName::Recognize.to_string(), 1.0 - 0.7 * rng.random::<f32>().powi(4));
        if rng.random_bool(0.01 + 0.4 * f64::from(1.0 - mention.confidence)) {
            // The last stands for the types that a pack teaches.
            let kind = ["pers", "loc", "org", "thing"].choose(rng).copied().unwrap_or_default();
            (mention.kind, mention.fine_type) = (kind.to_owned(), None);
        } else if mention.kind == "loc" && mention.fine_type.is_some() && rng.random_bool(0.08) {
            mention.fine_type = ["loc.adm.town", "loc.adm.reg", "loc.adm.nat"].choose(rng).map(|&it| it.to_owned());
        }
    }
    document
}

fn process(document: Document, stages: &[&dyn Stage]) -> Result<Document> {
    let mut documents = [document];
    for stage in stages {
        stage
            .process(&mut documents)
            .into_iter()
            .collect::<Result<(), _>>()
            .with_context(|| documents[0].id.clone())?;
    }
    let [document] = documents;
    Ok(document)
}

/// The accuracy, and the mean of minus the logarithm of the right answer's probability.
fn score(documents: &[Document], stages: &[&dyn Stage]) -> Result<[f32; 2]> {
    let id = |link: &Linking| link.link().map_or(Candidate::NIL, |link| &link.id).to_owned();
    let (mut right, mut loss, mut all) = (0.0, 0.0, 0.0_f32);
    for gold in documents {
        let linked = process(gold.clone(), stages)?;
        for (gold, linked) in gold.mentions.iter().zip(&linked.mentions).filter(|(gold, _)| !gold.link.is_pending()) {
            let answers = || linked.candidates.iter().chain(&linked.dropped);
            let missing = 1.0 - answers().map(|candidate| candidate.score).sum::<f32>();
            loss -= answers().find(|it| it.id == id(&gold.link)).map_or(missing, |it| it.score).max(0.001).ln();
            (right, all) = (right + f32::from(id(&gold.link) == id(&linked.link)), all + 1.0);
        }
    }
    Ok([right, loss].map(|sum| sum / all.max(1.0)))
}
