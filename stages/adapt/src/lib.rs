//! The adapt stage: mentions as a new domain labels them.
//!
//! The method is CSA-NER: causal feature graphs of the source and the target domain, aligned by graph optimal
//! transport, and fused by attention and a gate.

mod causal;
mod head;
mod joint;
mod recipe;
mod roles;
mod train;
mod transport;

use dateline_document::{Document, Stage, StageName, StageResult};
use dateline_packs::Applied;

pub use self::{
    head::Head,
    recipe::Recipe,
    roles::{SOURCE_WORDS, graph_for, source_graph},
    train::{Adapted, adapt},
};

/// The field of a record's provenance that names the pack.
const PROVENANCE: &str = "adapter";

pub struct Adapt {
    /// Each with its collection, or with none if it serves every document that no other does.
    adapters: Vec<(Option<String>, Applied<Head>)>,
}

impl Adapt {
    pub fn new(adapters: Vec<(Option<String>, Applied<Head>)>) -> Self {
        Self { adapters }
    }

    fn choose(&self, document: &Document) -> Option<usize> {
        let of = |collection: &Option<String>| self.adapters.iter().position(|(own, _)| own == collection);
        of(&document.collection).or_else(|| of(&None))
    }
}

impl Stage for Adapt {
    fn name(&self) -> StageName {
        StageName::Adapt
    }

    /// An adapter's mentions replace those of `recognize`. A document that has no adapter passes unchanged.
    fn process(&self, documents: &mut [Document]) -> Vec<StageResult> {
        let mut results = vec![Ok(()); documents.len()];
        let choices: Vec<_> = documents.iter().map(|document| self.choose(document)).collect();
        for (choice, (_, adapter)) in self.adapters.iter().enumerate() {
            let own: Vec<_> = (0..documents.len()).filter(|&place| choices[place] == Some(choice)).collect();
            let found = adapter.mentions(own.iter().map(|&place| &documents[place]), StageName::Adapt);
            for (place, mentions) in own.into_iter().zip(found) {
                let document = &mut documents[place];
                results[place] = mentions.map(|mentions| {
                    let replaced = [StageName::Recognize, StageName::Adapt].map(StageName::as_str);
                    document.mentions.retain(|mention| !replaced.contains(&mention.stage.as_str()));
                    document.mentions.extend(mentions);
                    document.anchor_mentions();
                    document.provenance.kb = None;
                    document.provenance.extra.insert(PROVENANCE.to_owned(), adapter.id().into());
                });
            }
        }
        results
    }
}
