//! The fewshot stage: finds the types that packs were taught from a few examples.
//!
//! The method is a span extractor with multiscale convolutions, then a classifier by KL-weighted prototypes. Spans that
//! are none of the types are rejected, and a CRF tagger on the same features has a vote.

mod background;
mod episode;
mod extractor;
mod head;
mod picture;
mod prototypes;
mod recipe;
mod teacher;
mod tsne;

use anyhow::{Result, bail};
use dateline_document::{Document, Stage, StageName, StageResult};
use dateline_packs::Applied;

pub use self::{
    background::background,
    head::Head,
    picture::Picture,
    prototypes::Prototypes,
    recipe::Recipe,
    teacher::{Taught, Teacher, prime},
};

/// The field of a record's provenance that lists the packs.
const PROVENANCE: &str = "types";

pub struct Fewshot {
    packs: Vec<Applied<Head>>,
}

impl Fewshot {
    /// Fails if two packs teach the same type.
    pub fn new(packs: Vec<Applied<Head>>) -> Result<Self> {
        for (place, pack) in packs.iter().enumerate() {
            for earlier in &packs[..place] {
                if let Some(kind) = pack.types().iter().find(|kind| earlier.types().contains(kind)) {
                    let (first, second) = (earlier.id(), pack.id());
                    bail!("{first} and {second} both teach `{kind}`\nhelp: teach one pack from the examples of both");
                }
            }
        }
        Ok(Self { packs })
    }
}

impl Stage for Fewshot {
    fn name(&self) -> StageName {
        StageName::Fewshot
    }

    /// Replaces its own earlier mentions, and leaves all others as they are.
    fn process(&self, documents: &mut [Document]) -> Vec<StageResult> {
        let mut results = vec![Ok(()); documents.len()];
        for document in &mut *documents {
            document.mentions.retain(|mention| mention.stage != StageName::Fewshot.as_str());
            document.provenance.extra.insert(PROVENANCE.to_owned(), self.packs.iter().map(Applied::id).collect());
        }
        for pack in &self.packs {
            let found = pack.mentions(&*documents, StageName::Fewshot);
            for ((document, result), mentions) in documents.iter_mut().zip(&mut results).zip(found) {
                match mentions {
                    Ok(mentions) => document.mentions.extend(mentions),
                    Err(error) => *result = Err(error),
                }
            }
        }
        documents.iter_mut().for_each(Document::anchor_mentions);
        results
    }
}
