//! CoNLL: a token to a row with its tag in the last column, and an empty row after each sentence.

use std::{
    collections::HashMap,
    io::{self, BufRead, Write},
    iter,
};

use dateline_document::{Document, Mention, Row, Source, Table, Token};

use crate::{
    ReadError, ReadOptions,
    lines::{Batch, Line, lines},
    rows::{Rows, one_line},
    tags::{self, Chunk, is_tag},
};

const DOCUMENT_START: &str = "-DOCSTART-";

/// Gives one document for each `-DOCSTART-` row, or one for the whole file. A sentence is a block.
pub(crate) fn read(input: impl BufRead, options: &ReadOptions) -> impl Iterator<Item = Result<Document, ReadError>> {
    let mut input = Some(lines(input).peekable());
    iter::from_fn(move || {
        let (mut lines, mut batch, mut has_tokens) = (input.take()?, Batch::default(), false);
        let opens = |line: &Result<Line, _>| line.as_ref().is_ok_and(|line| line.text.starts_with(DOCUMENT_START));
        while let Some(line) = lines.next_if(|line| !(has_tokens && opens(line))) {
            has_tokens = has_tokens || line.as_ref().is_ok_and(|line| token_and_tag(&line.text).is_some());
            if let Err(error) = batch.push(line) {
                return Some(Err(error));
            }
        }
        input = Some(lines);
        Some(batch.finish()?.and_then(|rows| document(&rows, options)))
    })
}

/// Whether these first lines of a file are mostly tokens with tags, in rows of one length. A line of prose can end in
/// what looks like a tag, such as `S-Bahn`.
pub(crate) fn is_table(head: &str) -> bool {
    let (mut all, mut by_length) = (0, HashMap::<usize, usize>::new());
    for row in head.split(['\n', '\r']).filter(|row| !row.trim().is_empty() && !row.starts_with('#')) {
        all += 1;
        if row.split_ascii_whitespace().skip(1).last().is_some_and(is_tag) {
            *by_length.entry(row.split_ascii_whitespace().count()).or_default() += 1;
        }
    }
    by_length.into_values().any(|alike| alike > 1 && alike * 3 >= all * 2)
}

/// Returns `None` for a comment, an empty row or `-DOCSTART-`. A token without a tag has an empty one.
fn token_and_tag(row: &str) -> Option<(&str, &str)> {
    let mut cells = row.split_ascii_whitespace();
    let token = cells.next().filter(|&token| token != DOCUMENT_START)?;
    match cells.next_back().filter(|cell| is_tag(cell)) {
        Some(tag) => Some((token, tag)),
        None if token.starts_with('#') => None,
        None => Some((token, "")),
    }
}

fn document(rows: &[Line], options: &ReadOptions) -> Result<Document, ReadError> {
    let mut source = Source { table: Some(Table::Conll), ..Source::default() };
    let mut column = Vec::new();
    let mut sentence = 0;
    for row in rows {
        if let Some((text, tag)) = token_and_tag(&row.text) {
            if tag.is_empty() && options.mentions && options.strict_tags {
                return Err(tags::malformed(&row.text).at(row.number));
            }
            let between = row.text.trim_ascii()[text.len()..].strip_suffix(tag);
            let between = between.filter(|&between| !tag.is_empty() && between != " ");
            let (text, flags) = (text.to_owned(), between.map(str::to_owned));
            source.tokens.0.push(Token { text, flags, block: sentence, line: sentence, ..Token::default() });
            column.push((sentence, tag));
        } else {
            sentence += u32::from(row.text.trim().is_empty());
            source.rows.push(Row { position: column.len(), text: row.text.clone() });
        }
    }
    let mut document = Document::from_source("", source);
    if let Some(source) = document.source.as_ref().filter(|_| options.mentions) {
        let mut tokens = &source.tokens.0[..];
        for sentence in column.chunk_by(|a, b| a.0 == b.0) {
            let mention = |chunk: Chunk| Mention {
                span: chunk.span(tokens),
                kind: chunk.label.to_owned(),
                confidence: 1.0,
                stage: Mention::INPUT.to_owned(),
                ..Mention::default()
            };
            document.mentions.extend(tags::chunks(sentence.iter().map(|&(_, tag)| tag)).into_iter().map(mention));
            tokens = &tokens[sentence.len()..];
        }
        document.anchor_mentions();
    }
    Ok(document)
}

/// Writes a table's own rows again, and any other document as `-DOCSTART-` and its sentences.
pub(crate) fn write(document: &Document, out: &mut dyn Write) -> io::Result<()> {
    let rows = Rows::of(document);
    let tags = rows.tags(document.mentions.iter().map(|mention| (mention.span, mention.kind.as_str())));
    let own = rows.table == Some(Table::Conll);
    if !own {
        writeln!(out, "{DOCUMENT_START} O\n")?;
    }
    for (position, (token, tag)) in rows.tokens.iter().zip(&tags).enumerate() {
        if own {
            rows.write_others(position, out)?;
        }
        let between = token.flags.as_deref().filter(|_| own).unwrap_or(" ");
        writeln!(out, "{}{}{tag}", one_line(&token.text).replace(' ', "_"), between.replace(['\n', '\r'], " "))?;
        if !own && rows.ends_sentence(position) {
            writeln!(out)?;
        }
    }
    if own { rows.write_others(tags.len(), out) } else { Ok(()) }
}
