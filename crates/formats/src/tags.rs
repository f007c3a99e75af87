//! The IO, IOB and IOBES tags of token tables, and the names that corpora give to the five coarse types.

use std::ops::Range;

use dateline_document::{Span, Token};

use crate::ReadError;

/// A run of tokens with one label.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Chunk<'a> {
    pub tokens: Range<usize>,
    pub label: &'a str,
}

impl Chunk<'_> {
    pub fn span(&self, tokens: &[Token]) -> Span {
        tokens[self.tokens.start].span.through(tokens[self.tokens.end - 1].span)
    }
}

/// Splits `B-loc` into `B` and `loc`. Returns `None` for `O`, and for anything that is not a tag.
pub(crate) fn split(tag: &str) -> Option<(char, &str)> {
    let (prefix, label) = tag.split_once('-')?;
    let prefix = prefix.parse::<char>().ok()?.to_ascii_uppercase();
    ("BIES".contains(prefix) && !label.is_empty()).then_some((prefix, label))
}

pub(crate) fn is_tag(cell: &str) -> bool {
    cell == "O" || split(cell).is_some()
}

pub(crate) fn malformed(row: &str) -> ReadError {
    let cause = format!("the row `{}` has no valid tag", row.split_whitespace().take(10).collect::<Vec<_>>().join(" "));
    ReadError::new(cause, "a tag is O, or B- or I- and a type, such as B-ship")
}

/// Reads one column of tags. An `I` tag opens a chunk unless it continues one of the same label.
pub(crate) fn chunks<'a>(tags: impl IntoIterator<Item = &'a str>) -> Vec<Chunk<'a>> {
    let mut chunks: Vec<Chunk> = Vec::new();
    let mut open = false;
    for (position, tag) in tags.into_iter().enumerate() {
        let Some((prefix, label)) = split(tag) else {
            open = false;
            continue;
        };
        match chunks.last_mut() {
            Some(last) if open && "IE".contains(prefix) && last.label.eq_ignore_ascii_case(label) => {
                last.tokens.end += 1;
            }
            _ => chunks.push(Chunk { tokens: position..position + 1, label }),
        }
        open = "BI".contains(prefix);
    }
    chunks
}

/// Gives `pers`, `loc`, `org`, `prod` or `time` for any HIPE corpus's name of that type, and any other name as it is.
pub fn coarse_type(name: &str) -> &str {
    match name.to_ascii_lowercase().as_str() {
        "pers" | "per" => "pers",
        "loc" | "building" | "street" => "loc",
        "org" => "org",
        "prod" | "humanprod" => "prod",
        "time" => "time",
        _ => name,
    }
}
