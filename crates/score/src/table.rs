//! Reads a HIPE or CoNLL file as bare columns.
//!
//! Scores must see each cell as it was submitted, also where the layers contradict each other, so no document is built.

use std::io::{self, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

/// The name that a CoNLL file's last column goes by.
pub(crate) const COARSE: &str = "NE-COARSE-LIT";

#[derive(Debug, thiserror::Error)]
pub enum TableError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("it has no row with a token and a tag")]
    Empty,
    #[error("it is JSON, not a token table\nhelp: write predictions with `dateline annotate GOLD --format hipe`")]
    Json,
    #[error(
        "line {0} does not end in a tag such as O or B-loc\nhelp: a HIPE file starts with its header, `TOKEN` first, \
         and has tabs between its columns; a CoNLL file has a token and its tag on each line"
    )]
    NoTag(usize),
}

pub struct Table {
    /// The header's names after `TOKEN`, in capitals.
    columns: Vec<String>,
    pub(crate) rows: Vec<Row>,
    pub(crate) is_hipe: bool,
}

pub(crate) struct Row {
    pub line: usize,
    pub token: String,
    /// Whether no span may run into it from the row above: it opens a HIPE document or a CoNLL sentence.
    pub opens: bool,
    /// In capitals, as labels are compared without case.
    cells: Vec<String>,
}

impl Table {
    pub fn read(input: impl Read) -> Result<Self, TableError> {
        let mut text = String::new();
        DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input).read_to_string(&mut text)?;
        let text = text.replace("\r\n", "\n");
        if text.trim_start().starts_with("{\"") {
            return Err(TableError::Json);
        }
        let mut lines = text.split(['\n', '\r']).zip(1..);
        let from_the_start = lines.clone();
        let table = match lines.find(|(line, _)| is_header(line)) {
            Some((header, _)) => Self::hipe(header, lines),
            None => Self::conll(from_the_start)?,
        };
        if table.rows.is_empty() { Err(TableError::Empty) } else { Ok(table) }
    }

    /// Like the official scorer, this skips every line that starts with `#`, the token `#` too.
    fn hipe<'a>(header: &str, lines: impl Iterator<Item = (&'a str, usize)>) -> Self {
        let cells = |line: &str| line.split('\t').skip(1).map(|cell| cell.trim().to_uppercase()).collect();
        let (mut rows, mut opens) = (Vec::new(), true);
        for (text, line) in lines {
            let token = text.split('\t').next().unwrap_or_default().trim_matches(' ');
            if token.starts_with('#') {
                opens |= token.contains("document_id");
            } else if !token.is_empty() && !is_header(text) {
                rows.push(Row { line, token: token.to_owned(), opens: std::mem::take(&mut opens), cells: cells(text) });
            }
        }
        Self { columns: cells(header), rows, is_hipe: true }
    }

    fn conll<'a>(lines: impl Iterator<Item = (&'a str, usize)>) -> Result<Self, TableError> {
        let (mut rows, mut opens) = (Vec::new(), true);
        for (text, line) in lines {
            let mut cells = text.split_whitespace();
            let (token, tag) = (cells.next().unwrap_or_default(), cells.last().unwrap_or_default().to_uppercase());
            let is_tag = tag == "O" || ["B-", "I-", "E-", "S-"].iter().any(|prefix| tag.starts_with(prefix));
            if token.is_empty() || token == "-DOCSTART-" || (token.starts_with('#') && !is_tag) {
                opens = true;
            } else if is_tag {
                rows.push(Row { line, token: token.to_owned(), opens: std::mem::take(&mut opens), cells: vec![tag] });
            } else if !tag.is_empty() || rows.is_empty() {
                return Err(TableError::NoTag(line));
            }
        }
        Ok(Self { columns: vec![COARSE.to_owned()], rows, is_hipe: false })
    }

    /// A column's cells; empty ones if the table lacks it.
    pub(crate) fn column(&self, name: &str) -> Vec<&str> {
        let position = self.columns.iter().position(|column| column == name);
        self.rows.iter().map(|row| position.and_then(|at| row.cells.get(at)).map_or("", String::as_str)).collect()
    }
}

fn is_header(line: &str) -> bool {
    let starts = |text: &str, start: &str| text.get(..start.len()).is_some_and(|it| it.eq_ignore_ascii_case(start));
    line.split_once('\t').is_some_and(|(first, rest)| {
        first.trim().eq_ignore_ascii_case("TOKEN") && rest.split('\t').any(|name| starts(name.trim(), "NE"))
    })
}
