//! Keeps taught mentions from swaying the links of the others.

use std::{mem, slice, sync::Arc};

use dateline_document::{Document, Mention, Stage, StageName, StageResult};

/// Runs a stage that reads each mention among its neighbours twice: on the taught mentions, and on the rest. So a pack
/// changes nothing about a built-in mention.
pub(crate) struct TaughtApart(pub Arc<dyn Stage>);

fn is_taught(mention: &Mention) -> bool {
    mention.stage == StageName::Fewshot.as_str()
}

impl TaughtApart {
    fn process_one(&self, document: &mut Document) -> StageResult {
        let places = Vec::from_iter(document.mentions.iter().map(is_taught));
        let (taught, others) = mem::take(&mut document.mentions).into_iter().partition(is_taught);
        let mut run = |mentions: Vec<Mention>| {
            document.mentions = mentions;
            let result = self.0.process(slice::from_mut(document)).remove(0);
            result.map(|()| mem::take(&mut document.mentions).into_iter())
        };
        let mut groups = [run(others)?, run(taught)?];
        document.mentions = places.into_iter().filter_map(|taught| groups[usize::from(taught)].next()).collect();
        Ok(())
    }
}

impl Stage for TaughtApart {
    fn name(&self) -> StageName {
        self.0.name()
    }

    fn process(&self, documents: &mut [Document]) -> Vec<StageResult> {
        if !documents.iter().flat_map(|document| &document.mentions).any(is_taught) {
            return self.0.process(documents);
        }
        documents.iter_mut().map(|document| self.process_one(document)).collect()
    }
}
