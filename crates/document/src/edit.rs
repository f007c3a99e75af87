//! Changes a document's text and every offset into it together.

use crate::{CharOffset, Document, Span};

/// Replaces the code points in `span`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub span: Span,
    pub replacement: String,
}

impl Document {
    /// Applies `edits`, and moves tokens, sentences and mentions with the text that they cover.
    ///
    /// A span loses what an edit removes from its start or end, and gains a replacement only if it reaches past both
    /// sides of it. A mention left with no text is dropped.
    ///
    /// # Panics
    ///
    /// If the edits do not ascend, overlap, or lie outside the text.
    pub fn rewrite(&mut self, edits: &[Edit]) {
        if edits.is_empty() {
            return;
        }
        let mut text = String::with_capacity(self.text.len());
        let mut old = self.text.chars();
        let mut replaced = Vec::with_capacity(edits.len());
        let (mut read, mut written) = (0, 0);
        for edit in edits {
            let kept = edit.span.start.0.checked_sub(read).expect("edits ascend without overlapping");
            text.extend(old.by_ref().take(kept));
            assert_eq!(old.by_ref().take(edit.span.len()).count(), edit.span.len(), "edits lie inside the text");
            text.push_str(&edit.replacement);
            let start = written + kept;
            (read, written) = (edit.span.end.0, start + edit.replacement.chars().count());
            replaced.push(Span::new(start, written));
        }
        text.push_str(old.as_str());
        self.text = text;

        let moved = |span: &mut Span| *span = move_span(*span, edits, &replaced);
        self.sentences.iter_mut().for_each(moved);
        if let Some(source) = &mut self.source {
            source.tokens.0.iter_mut().map(|token| &mut token.span).for_each(moved);
        }
        for mention in &mut self.mentions {
            moved(&mut mention.span);
            for parts in [&mut mention.components, &mut mention.nested] {
                parts.iter_mut().map(|part| &mut part.span).for_each(moved);
                parts.retain(|part| !part.span.is_empty());
            }
        }
        self.mentions.retain(|mention| !mention.span.is_empty());
        self.anchor_mentions();
    }
}

/// `replaced` holds the place of each edit's replacement in the new text.
fn move_span(span: Span, edits: &[Edit], replaced: &[Span]) -> Span {
    let after = |edit: usize, offset: CharOffset| {
        CharOffset(replaced[edit].end.0 + offset.0.saturating_sub(edits[edit].span.end.0))
    };
    let start = match edits.partition_point(|edit| edit.span.start <= span.start).checked_sub(1) {
        None => span.start,
        Some(edit) => after(edit, span.start),
    };
    let end = match edits.partition_point(|edit| edit.span.start < span.end).checked_sub(1) {
        None => span.end,
        Some(edit) if span.end <= edits[edit].span.end => replaced[edit].start,
        Some(edit) => after(edit, span.end),
    };
    Span { start: start.min(end), end }
}
