//! The pipeline as a library: the time to load it, to answer one document, and to stream real pages.

use std::{
    convert::Infallible,
    path::{Path, PathBuf},
    time::Instant,
};

use anyhow::{Result, ensure};
use dateline::{
    Document, Options, Pipeline,
    formats::{ReadOptions, read_paths},
};

const TURNS: usize = 9;

fn read(paths: &[PathBuf]) -> Result<Vec<Document>> {
    Ok(read_paths(paths, &ReadOptions::default()).collect::<Result<_, _>>()?)
}

fn words(document: &Document) -> usize {
    document.text.split_whitespace().count()
}

fn seconds<T>(work: impl FnOnce() -> Result<T>) -> Result<(f64, T)> {
    let started = Instant::now();
    work().map(|result| (started.elapsed().as_secs_f64(), result))
}

fn main() -> Result<()> {
    let paths = Vec::from_iter(std::env::args().skip(1).filter(|it| !it.starts_with('-')).map(PathBuf::from));
    ensure!(!paths.is_empty(), "name some pages");
    let (loading, pipeline) = seconds(|| Pipeline::new(&Options::default()))?;
    println!("Pipeline::new: {loading:.2} s");

    let sentence = Document::from_text("note", "The mail from Paris reached London on Monday.");
    let article = read(&[Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/gazette.alto.xml")])?;
    for document in [&sentence, &article[0]] {
        let turn = |_| seconds(|| pipeline.annotate(document.clone())).map(|(seconds, _)| seconds);
        let mut turns = (0..TURNS).map(turn).collect::<Result<Vec<_>>>()?;
        turns.sort_by(f64::total_cmp);
        println!("annotate, {} words: {:.1} ms", words(document), 1e3 * turns[TURNS / 2]);
    }

    let (streaming, count) = seconds(|| {
        let pages = read(&paths)?.into_iter().map(Ok::<_, Infallible>);
        pipeline.stream(pages).map(|page| Ok(words(&page?))).sum::<Result<usize>>()
    })?;
    println!("reading and stream, {count} words: {:.0} words/s", count as f64 / streaming);
    Ok(())
}
