//! What a document keeps of the file that it came from, so that any writer can work from the record alone.

mod columns;

use std::{ops::Range, sync::Arc};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{CharOffset, PageBox, Span};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Source {
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pages: Vec<Page>,
    pub tokens: Tokens,
    /// Set when the tokens are the rows of a table, which is written back row for row.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub table: Option<Table>,
    /// For a table with a token to a row: the rows that hold no token.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rows: Vec<Row>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Page {
    /// Counted from 1.
    pub number: u32,
    /// Its place among the scans of its issue or reel, where a file of one page states it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sequence: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub image: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unit: Option<Unit>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub width: Option<i32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub height: Option<i32>,
    /// The OCR file that holds it, named as ids name files.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// The text of its ALTO file, where the reader was asked to keep it. Never part of a record.
    #[serde(skip)]
    pub alto: Option<Arc<str>>,
    /// Its image file, where the reader was asked to keep it. Never part of a record.
    #[serde(skip)]
    pub scan: Option<Arc<[u8]>>,
}

/// A format with a token to a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Table {
    Hipe,
    Conll,
}

/// The unit of a page's size and boxes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Unit {
    Pixel,
    Mm10,
    Inch1200,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Rect {
    pub x: i32,
    pub y: i32,
    pub w: i32,
    pub h: i32,
}

impl Rect {
    /// The smallest rectangle around both.
    pub fn union(self, other: Self) -> Self {
        let (x, y) = (self.x.min(other.x), self.y.min(other.y));
        let right = self.x.saturating_add(self.w).max(other.x.saturating_add(other.w));
        let bottom = self.y.saturating_add(self.h).max(other.y.saturating_add(other.h));
        Self { x, y, w: right.saturating_sub(x), h: bottom.saturating_sub(y) }
    }
}

/// A comment or an empty row of a token table, as it was written.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Row {
    /// How many tokens come before it.
    pub position: usize,
    pub text: String,
}

/// A token as the file has it, before any repair.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Token {
    pub text: String,
    pub id: Option<String>,
    /// The `number` of its page; 0 in a source without pages.
    pub page: u32,
    /// Blocks and lines are each numbered through the whole document.
    pub block: u32,
    pub line: u32,
    pub rect: Option<Rect>,
    /// Its place in the document's text. Empty for a line-end mark that was removed.
    pub span: Span,
    /// Whether the next token on its line follows without a space.
    pub glued: bool,
    pub hyphenation: Option<Hyphenation>,
    /// What a table's row holds besides the token and its labels, to be written back as it came.
    pub flags: Option<String>,
    /// Where its element starts in [`Page::alto`]. Never part of a record.
    pub element: Option<u32>,
}

/// The producer's claim that a word is broken after this token.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Hyphenation {
    /// The line-end mark, where the file keeps it apart from the token's text.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mark: Option<String>,
    /// The whole word according to the producer, who may be wrong.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub whole: Option<String>,
}

/// The tokens in reading order, so that their spans ascend. A record stores them column by column.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tokens(pub Vec<Token>);

impl Tokens {
    /// Writes the tokens out, a line to a line and an empty line between blocks, and sets their spans to match.
    pub(crate) fn lay_out(&mut self) -> String {
        let (mut text, mut length) = (String::new(), 0);
        let mut previous: Option<&Token> = None;
        for token in &mut self.0 {
            let gap = match previous {
                None => "",
                Some(previous) if previous.block != token.block => "\n\n",
                Some(previous) if previous.line != token.line => "\n",
                Some(previous) if previous.glued => "",
                Some(_) => " ",
            };
            text.extend([gap, &token.text]);
            let start = length + gap.len();
            length = start + token.text.chars().count();
            token.span = Span::new(start, length);
            previous = Some(token);
        }
        text
    }

    /// The positions of the first to the last token that share a code point with `span`.
    pub fn overlapping(&self, span: Span) -> Range<usize> {
        let first = self.0.partition_point(|token| token.span.end <= span.start);
        first..first + self.0[first..].partition_point(|token| token.span.start < span.end)
    }

    /// One box for each line that `span` touches.
    pub fn boxes(&self, span: Span) -> Vec<PageBox> {
        let lines = self.0[self.overlapping(span)].chunk_by(|a, b| (a.page, a.line) == (b.page, b.line));
        lines
            .filter_map(|line| {
                let rect = line.iter().filter_map(|token| token.rect).reduce(Rect::union)?;
                Some(PageBox { page: line[0].page, rect })
            })
            .collect()
    }

    /// Whether the spans ascend and stay inside a text that ends at `end`.
    pub(crate) fn fit(&self, end: CharOffset) -> bool {
        self.0.iter().flat_map(|token| [token.span.start, token.span.end]).chain([end]).is_sorted()
    }
}
