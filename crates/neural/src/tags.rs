//! Typed spans as one tag a word: outside, first word of a type, later word of a type.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// 0 is outside any span; `2t + 1` begins a span of type `t`, and `2t + 2` continues it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tag(pub usize);

impl Tag {
    pub const OUTSIDE: Self = Self(0);

    pub fn begin(kind: usize) -> Self {
        Self(2 * kind + 1)
    }

    pub fn inside(kind: usize) -> Self {
        Self(2 * kind + 2)
    }

    pub fn kind(self) -> Option<usize> {
        self.0.checked_sub(1).map(|tag| tag / 2)
    }

    pub fn continues(self) -> bool {
        self != Self::OUTSIDE && self.0.is_multiple_of(2)
    }

    pub fn may_follow(self, previous: Self) -> bool {
        !self.continues() || self.kind() == previous.kind()
    }
}

/// A run of words, and the place of its type in a [`TagSet`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TypedSpan {
    pub words: Range<usize>,
    pub kind: usize,
}

impl TypedSpan {
    /// The spans that a sequence of tags marks.
    pub fn read(tags: &[Tag]) -> Vec<Self> {
        let mut start = 0;
        let runs = tags.chunk_by(|previous, tag| tag.continues() && tag.may_follow(*previous));
        runs.filter_map(|run| {
            start += run.len();
            Some(Self { words: start - run.len()..start, kind: run[0].kind()? })
        })
        .collect()
    }

    /// A tag for each of its words.
    pub fn tags(&self) -> impl Iterator<Item = Tag> + use<> {
        let kind = self.kind;
        (0..self.words.len()).map(move |word| if word == 0 { Tag::begin(kind) } else { Tag::inside(kind) })
    }
}

/// One layer of labels.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TagSet {
    pub name: String,
    pub types: Vec<String>,
}

impl TagSet {
    pub fn tag_count(&self) -> usize {
        2 * self.types.len() + 1
    }

    /// The name of the layer's transition matrix among the weights.
    pub fn transitions_name(&self) -> String {
        format!("crf.{}", self.name)
    }
}
