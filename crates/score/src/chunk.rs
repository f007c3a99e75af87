//! Turns columns of tags and links into labelled runs of rows.

use std::ops::Range;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Chunk<'a> {
    pub rows: Range<usize>,
    /// A type, or links joined by `|`, the best first.
    pub label: &'a str,
}

/// Reads IOB or IOBES tags. An `I` opens a chunk unless it continues one of its type. `opens` marks the rows that
/// nothing continues into.
pub(crate) fn types<'a>(tags: &[&'a str], opens: &[bool]) -> Vec<Chunk<'a>> {
    let mut chunks: Vec<Chunk> = Vec::new();
    for (row, tag) in tags.iter().enumerate() {
        let Some((prefix, label)) = tag.split_once('-').filter(|(_, label)| !label.is_empty()) else { continue };
        let continues = matches!(prefix, "I" | "E") && !opens[row] && row > 0 && !tags[row - 1].starts_with(['E', 'S']);
        match chunks.last_mut() {
            Some(last) if continues && last.rows.end == row && last.label == label => last.rows.end += 1,
            _ => chunks.push(Chunk { rows: row..row + 1, label }),
        }
    }
    chunks
}

/// What to make of a mention whose rows have different links.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mixed {
    KeepFirst,
    Split,
}

/// A link spans its mention. Outside one it spans its row, or in a file without mentions its run of rows.
pub(crate) fn links<'a>(links: &[&'a str], mentions: &[Chunk], mixed: Mixed) -> Vec<Chunk<'a>> {
    let mut continues = vec![mentions.is_empty(); links.len()];
    for mention in mentions {
        continues[mention.rows.start + 1..mention.rows.end].fill(true);
    }
    let keep_first = mixed == Mixed::KeepFirst && !mentions.is_empty();
    let mut chunks: Vec<Chunk> = Vec::new();
    for (row, &label) in links.iter().enumerate() {
        match chunks.last_mut() {
            Some(last) if continues[row] && (keep_first || last.label == label) => last.rows.end += 1,
            _ => chunks.push(Chunk { rows: row..row + 1, label }),
        }
    }
    chunks.retain(|chunk| !matches!(chunk.label, "" | "_" | "-" | "O"));
    chunks
}
