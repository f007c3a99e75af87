//! The `segment` stage: settles the language, rebuilds words broken over line ends, and splits sentences.

mod breaks;
mod hyphens;
mod language;
mod sentences;

use dateline_document::{Document, Stage, StageName, StageResult};

#[derive(Clone, Copy, Debug, Default)]
pub struct Segment;

impl Segment {
    pub fn new() -> Self {
        Self
    }
}

impl Stage for Segment {
    fn name(&self) -> StageName {
        StageName::Segment
    }

    fn process(&self, documents: &mut [Document]) -> Vec<StageResult> {
        documents.iter_mut().for_each(segment);
        vec![Ok(()); documents.len()]
    }
}

fn segment(document: &mut Document) {
    // A document with sentences has been here before, or has the text that its author wants. Its offsets stay.
    if document.sentences.is_empty() {
        language::settle(document);
        let edits = breaks::repairs(document);
        document.rewrite(&edits);
    }
    if document.provenance.language.is_none() {
        language::settle(document);
    }
    document.sentences = sentences::split(&document.text, document.language.as_deref().unwrap_or_default());
}
