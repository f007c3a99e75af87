//! `dateline kb build`.

use std::{
    fs,
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Context, Result, ensure};
use dateline_document::Stage;
use dateline_formats::{ReadOptions, read_paths};
use dateline_kb::{BuildOptions, Builder, Dumps};
use dateline_segment::Segment;

use super::target::Target;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    target: Target,
    /// A TSV or CSV table of entities, with at least the columns `id` and `names`
    #[arg(long, value_name = "FILE", num_args = 1..)]
    table: Vec<PathBuf>,
    /// Wikidata's JSON dump, such as latest-all.json.gz
    #[arg(long, value_name = "FILE", num_args = 1..)]
    wikidata: Vec<PathBuf>,
    /// A Wikipedia's pages-articles.xml.bz2, and optionally its page_props.sql.gz, for each language
    #[arg(long, value_name = "FILE", num_args = 1..)]
    wikipedia: Vec<PathBuf>,
    /// DBpedia's types, literals, links and ontology, in N-Triples, Turtle or RDF/XML
    #[arg(long, value_name = "FILE", num_args = 1..)]
    dbpedia: Vec<PathBuf>,
    /// Wikidata's merged items, as the owl:sameAs triples of its RDF dump
    #[arg(long, value_name = "FILE", num_args = 1..)]
    merges: Vec<PathBuf>,
    /// Linked documents (HIPE TSV, or dateline's JSONL) from which to count p(e|m)
    #[arg(long, value_name = "PATH", num_args = 1..)]
    corpus: Vec<PathBuf>,
    /// The ids look like QIDs but are not Wikidata's, as in a Wikibase of your own
    #[arg(long)]
    own_ids: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let Args { target, table, wikidata, wikipedia, dbpedia, merges, corpus, own_ids } = args;
    ensure!(
        [&table, &wikidata, &wikipedia, &dbpedia, &corpus].iter().any(|paths| !paths.is_empty()),
        "there is nothing to build from\nhelp: give --table, --wikidata, --wikipedia, --dbpedia or --corpus"
    );
    target.make(|folder, options| {
        // What takes minutes fails before what takes hours is begun.
        fs::create_dir_all(folder).with_context(|| folder.display().to_string())?;
        let mut builder = Builder::new(BuildOptions { own_ids, ..options });
        table.iter().try_for_each(|path| builder.add_table(path))?;
        corpus.iter().try_for_each(|path| add_corpus(&mut builder, path))?;
        builder.add_dumps(&Dumps { wikidata, wikipedia, rdf: [dbpedia, merges].concat() })?;
        Ok(builder.write(folder)?)
    })
}

/// Segments each document first, so that names are counted as `candidates` will see them.
fn add_corpus(builder: &mut Builder, path: &Path) -> Result<()> {
    let segment = Segment::new();
    let mut counted = 0;
    for document in read_paths(&[path.to_owned()], &ReadOptions { mentions: true, ..ReadOptions::default() }) {
        let mut documents = [document?];
        for outcome in segment.process(&mut documents) {
            outcome.with_context(|| format!("{}: document {}", path.display(), documents[0].id))?;
        }
        counted += dateline_candidates::learn(builder, &documents[0]);
    }
    ensure!(
        counted > 0,
        "{}: no mention has a link\nhelp: a corpus is HIPE TSV with the column NEL-LIT, or JSONL with `link`",
        path.display()
    );
    builder.add_source(path);
    Ok(())
}
