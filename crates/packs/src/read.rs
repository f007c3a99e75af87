//! Reads examples: marked sentences, Label Studio's exports, and whatever `dateline annotate` reads.

mod label_studio;
mod marked;

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail};
use dateline_document::{Document, Mention, Span, Stage};
use dateline_formats::{ReadError, ReadOptions, is_plain_text, read_paths, read_text};

use crate::Example;

/// What is wrong with a file.
#[derive(Debug)]
struct Mistake {
    line: Option<usize>,
    cause: String,
    help: &'static str,
}

fn mention(span: Span, kind: &str) -> Mention {
    Mention { span, kind: kind.trim().to_owned(), ..Mention::default() }
}

/// Reads the files of one lesson. Types that differ only in letter case are one, spelt as it was first seen.
pub struct Reader<'a> {
    /// The `segment` stage, so that training sees the text that `annotate` will.
    segment: &'a dyn Stage,
    spellings: HashMap<String, String>,
    /// In lower case. If there are any, marks of other types are dropped.
    only: Vec<String>,
}

impl<'a> Reader<'a> {
    pub fn new(segment: &'a dyn Stage, only: &[String]) -> Self {
        Self { segment, spellings: HashMap::new(), only: only.iter().map(|kind| kind.trim().to_lowercase()).collect() }
    }

    /// Fails on a file without text, and if one of the only types is marked nowhere so far.
    pub fn examples(&mut self, paths: &[PathBuf]) -> Result<Vec<Example>> {
        let mut examples = Vec::new();
        for path in paths {
            examples.extend(self.split(labelled(path)?, path)?);
        }
        for example in &mut examples {
            for mark in &mut example.marks {
                mark.kind = self.spellings.entry(mark.kind.to_lowercase()).or_insert_with(|| mark.kind.clone()).clone();
            }
            example.marks.retain(|mark| self.only.is_empty() || self.only.contains(&mark.kind.to_lowercase()));
            example.marks.dedup();
        }
        if let Some(missing) = self.only.iter().find(|kind| !self.spellings.contains_key(*kind)) {
            let mut known: Vec<_> = self.spellings.values().map(String::as_str).collect();
            known.sort_unstable();
            bail!("no example marks the type `{missing}`\nhelp: the types are {}", known.join(", "));
        }
        Ok(examples)
    }

    /// Up to `words` words from the files in equal parts. A mention has its fine type where there is one.
    pub fn source(&self, paths: &[PathBuf], words: usize) -> Result<Vec<Example>> {
        let mut examples = Vec::new();
        for path in paths {
            let mut documents = labelled(path)?;
            for mention in documents.iter_mut().flat_map(|document| &mut document.mentions) {
                mention.kind = mention.fine_type.take().unwrap_or_else(|| mention.kind.clone());
            }
            examples.extend(sample(&self.split(documents, path)?, words / paths.len()));
        }
        Ok(examples)
    }

    /// The sentences of files or folders in any format, without their labels.
    pub fn unlabelled(&self, paths: &[PathBuf]) -> Result<Vec<Example>> {
        let mut examples = Vec::new();
        for path in paths {
            let documents =
                read_paths(std::slice::from_ref(path), &ReadOptions::default()).collect::<Result<_, _>>()?;
            examples.extend(self.split(documents, path)?.iter().map(Example::unmarked));
        }
        Ok(examples)
    }

    fn split(&self, mut documents: Vec<Document>, path: &Path) -> Result<Vec<Example>> {
        for (outcome, document) in self.segment.process(&mut documents).into_iter().zip(&documents) {
            outcome.with_context(|| format!("{}: document {}", path.display(), document.id))?;
        }
        let examples: Vec<_> = documents.iter().flat_map(Example::split).collect();
        if examples.is_empty() {
            bail!("{}: the file has no sentence, or no labelled task", path.display());
        }
        Ok(examples)
    }
}

fn labelled(path: &Path) -> Result<Vec<Document>, ReadError> {
    let text = read_text(path)?;
    let outcome = if label_studio::is_export(&text) {
        label_studio::read(&text)
    } else if is_plain_text(&text) {
        marked::read(&text)
    } else {
        let options = ReadOptions { mentions: true, own_types: true, strict_tags: true, ..ReadOptions::default() };
        return read_paths(&[path.to_owned()], &options).collect();
    };
    outcome.map_err(|Mistake { line, cause, help }| ReadError {
        input: path.display().to_string(),
        line,
        cause,
        help: help.into(),
    })
}

/// Marked sentences that are part of the program.
pub fn parse_marked(text: &str) -> Result<Vec<Example>> {
    let documents =
        marked::read(text).map_err(|mistake| anyhow::anyhow!("line {:?}: {}", mistake.line, mistake.cause))?;
    Ok(documents.iter().flat_map(Example::split).collect())
}

/// Evenly spaced examples that hold about `words` words, or all of them.
pub fn sample(examples: &[Example], words: usize) -> Vec<Example> {
    let all = Example::count_words(examples).max(1);
    let quota = |count: usize| count * words.min(all) / all;
    examples
        .iter()
        .enumerate()
        .filter(|&(index, _)| quota(index + 1) > quota(index))
        .map(|(_, it)| it.clone())
        .collect()
}
