//! A document as the model sees it, in training and in use alike.

use std::ops::Range;

use anyhow::Result;
use dateline_document::{Document, Span, Word, words};

use crate::{Manifest, Subwords, Window, WordEncoder};

pub struct Input {
    /// The place of each word in the text.
    pub spans: Vec<Span>,
    pub subwords: Subwords,
    /// The positions of the words that begin a sentence.
    pub sentence_starts: Vec<usize>,
    /// The runs of words between empty lines. No mention leaves its paragraph.
    pub paragraphs: Vec<Range<usize>>,
}

impl Input {
    pub fn new(document: &Document, encoder: &WordEncoder) -> Result<Self> {
        let words = words(&document.text);
        let mut end = 0;
        let paragraphs = words.chunk_by(|_, word| !word.opens_paragraph).map(|paragraph| {
            end += paragraph.len();
            end - paragraph.len()..end
        });
        Ok(Self {
            spans: words.iter().map(|word| word.span).collect(),
            subwords: encoder.encode(words.iter().map(|word| word.text))?,
            sentence_starts: sentence_starts(document, &words),
            paragraphs: paragraphs.collect(),
        })
    }

    /// A checkpoint from elsewhere reads each paragraph alone, since most have only ever seen single sentences.
    pub fn windows(&self, manifest: &Manifest) -> Vec<Window> {
        let cut = |words| manifest.window.cut(&self.subwords, &self.sentence_starts, words);
        match manifest.is_foreign() {
            true => self.paragraphs.iter().cloned().flat_map(cut).collect(),
            false => cut(0..self.spans.len()).collect(),
        }
    }

    /// The text from the first of these words to the last.
    pub fn span(&self, words: Range<usize>) -> Span {
        self.spans[words.start].through(self.spans[words.end - 1])
    }

    /// The words that share a code point with `span`.
    pub fn words(&self, span: Span) -> Range<usize> {
        words_in(&self.spans, span)
    }
}

/// The positions of the words that begin a sentence, ascending.
pub fn sentence_starts(document: &Document, words: &[Word]) -> Vec<usize> {
    let first_word = |sentence: &Span| words.partition_point(|word| word.span.start < sentence.start);
    let mut starts: Vec<_> = document.sentences.iter().map(first_word).collect();
    starts.sort_unstable();
    starts
}

/// The positions of the `words` that share a code point with `span`.
pub fn words_in(words: &[Span], span: Span) -> Range<usize> {
    words.partition_point(|word| word.end <= span.start)..words.partition_point(|word| word.start < span.end)
}
