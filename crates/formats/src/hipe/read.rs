//! Reads a HIPE table one document at a time.

use std::{io::BufRead, iter, mem};

use dateline_document::{Document, Row, Source, Table, Token};

use super::{COLUMNS, Column, END_OF_LINE, NO_SPACE_AFTER, column, is_header, labels};
use crate::{
    ReadError, ReadOptions,
    lines::{Batch, Line, lines},
    tags,
};

/// The cells of one token, in the order of [`COLUMNS`]. A column that the file lacks is empty.
pub(super) type Cells<'a> = [&'a str; COLUMNS.len()];

pub(crate) fn read(input: impl BufRead, options: &ReadOptions) -> impl Iterator<Item = Result<Document, ReadError>> {
    let mut input = Some(lines(input));
    let mut layout = Vec::new();
    let mut opening: Vec<Line> = Vec::new();
    iter::from_fn(move || {
        let (mut lines, mut batch, mut has_tokens) = (input.take()?, Batch::default(), false);
        batch.rows = mem::take(&mut opening);
        let mut named = batch.rows.iter().any(|row| names_document(&row.text));
        for line in lines.by_ref() {
            let text = line.as_ref().map_or("", |line| &line.text);
            if is_header(text) {
                // What stands above the first header and is no comment is a title.
                batch.rows.retain(|row| !layout.is_empty() || is_comment(&row.text));
                has_tokens &= !layout.is_empty();
                layout = text.split('\t').map(column).collect();
                continue;
            }
            if names_document(text) && (mem::replace(&mut named, true) || has_tokens) {
                // The comments just above the id describe the same document.
                let above =
                    batch.rows.iter().rev().take_while(|row| is_comment(&row.text) && !names_document(&row.text));
                opening = batch.rows.split_off(batch.rows.len() - above.count());
                opening.extend(line);
                break;
            }
            has_tokens |= is_token(text);
            if let Err(error) = batch.push(line) {
                return Some(Err(error));
            }
        }
        input = Some(lines);
        Some(batch.finish()?.and_then(|rows| document(&rows, &layout, options)))
    })
}

/// A row that starts with `#` is a comment, unless `#` is a token with labels beside it.
fn is_comment(row: &str) -> bool {
    row.starts_with('#') && row.split('\t').skip(1).all(|cell| cell.trim().is_empty())
}

fn is_token(row: &str) -> bool {
    !is_comment(row) && !row.trim().is_empty()
}

/// The key and value of `# date = …` (2020) or `# hipe2022:date = …`.
fn metadata(row: &str) -> Option<(&str, &str)> {
    let (key, value) = row.strip_prefix('#')?.split_once('=')?;
    is_comment(row).then(|| (key.rsplit(':').next().unwrap_or(key).trim(), value.trim()))
}

fn names_document(row: &str) -> bool {
    metadata(row).is_some_and(|(key, _)| key == "document_id")
}

/// `layout` holds, for each column of the file, its position in [`COLUMNS`].
fn document(rows: &[Line], layout: &[Option<usize>], options: &ReadOptions) -> Result<Document, ReadError> {
    let mut source = Source { table: Some(Table::Hipe), ..Source::default() };
    let mut table = Vec::new();
    let mut line = 0;
    for row in rows {
        if !is_token(&row.text) {
            source.rows.push(Row { position: table.len(), text: row.text.clone() });
            continue;
        }
        let mut cells = Cells::default();
        for (cell, column) in row.text.split('\t').zip(layout) {
            if let Some(column) = *column {
                cells[column] = cell;
            }
        }
        if options.mentions && options.strict_tags && !tags::is_tag(cells[Column::Coarse as usize].trim()) {
            return Err(tags::malformed(&row.text).at(row.number));
        }
        let flags = cells[Column::Misc as usize];
        let flagged = |flag: &str| flags.split('|').any(|it| it.trim().eq_ignore_ascii_case(flag));
        source.tokens.0.push(Token {
            text: cells[Column::Token as usize].to_owned(),
            line,
            glued: flagged(NO_SPACE_AFTER),
            flags: Some(flags.to_owned()),
            ..Token::default()
        });
        line += u32::from(flagged(END_OF_LINE));
        table.push(cells);
    }

    let stated = |wanted: &str| {
        rows.iter().find_map(|row| Some(metadata(&row.text).filter(|it| it.0 == wanted && !it.1.is_empty())?.1))
    };
    let mut document = Document::from_source(stated("document_id").unwrap_or_default(), source);
    document.language = stated("language").map(str::to_owned);
    document.newspaper = stated("newspaper").or_else(|| stated("publication_title")).map(str::to_owned);
    document.place = stated("place_publication").or_else(|| stated("publication_place")).map(str::to_owned);
    document.date = stated("date").and_then(|date| date.parse().ok());
    if let Some(source) = document.source.as_ref().filter(|_| options.mentions) {
        document.mentions = labels::mentions(&table, &source.tokens.0);
        document.anchor_mentions();
    }
    Ok(document)
}
