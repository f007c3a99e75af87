//! A document as the rows of a token table, for the HIPE and CoNLL writers.

use std::{
    borrow::Cow,
    io::{self, Write},
    ops::Range,
};

use dateline_document::{Document, Row, Span, Table, Token, words};

pub(crate) struct Rows<'a> {
    /// The table's own tokens if the document came from one, and otherwise the words of its text.
    pub tokens: Cow<'a, [Token]>,
    pub table: Option<Table>,
    others: &'a [Row],
    sentences: &'a [Span],
}

impl<'a> Rows<'a> {
    pub fn of(document: &'a Document) -> Self {
        let sentences = &document.sentences;
        if let Some(source) = document.source.as_ref().filter(|source| source.table.is_some()) {
            return Self { tokens: Cow::from(&source.tokens.0), table: source.table, others: &source.rows, sentences };
        }
        let words = words(&document.text);
        let tokens = words.iter().enumerate().map(|(position, word)| Token {
            text: word.text.to_owned(),
            span: word.span,
            glued: words.get(position + 1).is_some_and(|next| next.span.start == word.span.end),
            ..Token::default()
        });
        Self { tokens: tokens.collect(), table: None, others: &[], sentences }
    }

    /// The rows that each span covers. A row that two spans share belongs to the first.
    pub fn cover<T>(&self, spans: impl Iterator<Item = (Span, T)>) -> Vec<(Range<usize>, T)> {
        let mut free = 0;
        let rows = spans.filter_map(|(span, value)| {
            let first = self.tokens.partition_point(|token| token.span.end <= span.start).max(free);
            let rows = first..self.tokens.partition_point(|token| token.span.start < span.end);
            free = free.max(rows.end);
            (!rows.is_empty()).then_some((rows, value))
        });
        rows.collect()
    }

    /// A column of IOB tags.
    pub fn tags<'b>(&self, labels: impl Iterator<Item = (Span, &'b str)>) -> Vec<Cow<'static, str>> {
        let mut column = vec![Cow::from("O"); self.tokens.len()];
        for (rows, label) in self.cover(labels) {
            let label = label.replace(char::is_whitespace, "_");
            for row in rows.clone() {
                // A sentence of a CoNLL table, which is a block, cannot begin inside a chunk.
                let begins = row == rows.start || self.tokens[row].block != self.tokens[row - 1].block;
                column[row] = format!("{}-{label}", if begins { 'B' } else { 'I' }).into();
            }
        }
        column
    }

    pub fn ends_sentence(&self, position: usize) -> bool {
        let span = self.tokens[position].span;
        position + 1 == self.tokens.len()
            || !span.is_empty() && self.sentences.binary_search_by_key(&span.end, |sentence| sentence.end).is_ok()
    }

    /// Writes the comments and empty rows that stand just before this token.
    pub fn write_others(&self, position: usize, out: &mut dyn Write) -> io::Result<()> {
        let rest = &self.others[self.others.partition_point(|row| row.position < position)..];
        let mut here = rest.iter().take_while(|row| row.position == position);
        here.try_for_each(|row| writeln!(out, "{}", row.text.replace(['\n', '\r'], " ")))
    }
}

/// Keeps a text inside its cell, and keeps it from steering a terminal.
pub(crate) fn one_line(text: &str) -> Cow<'_, str> {
    if text.contains(char::is_control) { text.replace(char::is_control, " ").into() } else { text.into() }
}
