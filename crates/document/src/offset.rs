//! Positions in a document's text. They count code points, and have a type that no byte position fits.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A count of Unicode code points from the start of the text, as in Web Annotation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct CharOffset(pub usize);

/// The code points from `start` up to, and not including, `end`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Span {
    pub start: CharOffset,
    pub end: CharOffset,
}

impl Span {
    /// The span between two counts of code points.
    pub const fn new(start: usize, end: usize) -> Self {
        Self { start: CharOffset(start), end: CharOffset(end) }
    }

    pub fn len(self) -> usize {
        self.end.0.saturating_sub(self.start.0)
    }

    pub fn is_empty(self) -> bool {
        self.end <= self.start
    }

    pub fn contains(self, other: Self) -> bool {
        self.start <= other.start && other.end <= self.end
    }

    /// The span from the start of this one to the end of `last`.
    pub fn through(self, last: Self) -> Self {
        Self { start: self.start, end: last.end }
    }
}

/// Finds spans in one text. Building it takes linear time, and a look-up does not.
pub struct TextIndex<'a> {
    text: &'a str,
    boundaries: Vec<usize>,
}

impl<'a> TextIndex<'a> {
    pub fn new(text: &'a str) -> Self {
        let boundaries = text.char_indices().map(|(byte, _)| byte).chain([text.len()]).collect();
        Self { text, boundaries }
    }

    /// The offset after the last code point.
    pub fn end(&self) -> CharOffset {
        CharOffset(self.boundaries.len() - 1)
    }

    /// Returns `None` if the span runs backwards or past the end of the text.
    pub fn slice(&self, span: Span) -> Option<&'a str> {
        self.text.get(*self.boundaries.get(span.start.0)?..*self.boundaries.get(span.end.0)?)
    }
}
