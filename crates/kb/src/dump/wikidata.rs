//! Reads Wikidata's JSON: a dump with an item on each line, or a reply of its API.

mod json;

use std::{
    io::{BufRead, Read},
    path::Path,
};

use dateline_document::qid;

use self::json::Record;
use super::{LONGEST_RECORD, pipe};
use crate::{
    Builder, KbError,
    build::{Draft, Note, Page, Selection},
    class::is_plainly_unwanted,
    input,
    title::Title,
};

const FORM: &str = "give Wikidata's JSON dump, such as latest-all.json.gz, or items cut from it";
const CUT: &str = "download the dump again; a part of it needs a last line `]`, or no first line `[`";

/// `wikis` are the languages whose articles the build knows of.
pub(crate) fn read(builder: &mut Builder, path: &Path, selection: &Selection, wikis: &[String]) -> Result<(), KbError> {
    let mut lines = Lines { path, input: input::open(path)?, line: 0, records: 0, is_open: false };
    let parse = |(line, bytes): (u64, Vec<u8>)| {
        let records = json::parse(&bytes).map_err(|error| {
            let (line, help) =
                (line + (error.line() as u64).saturating_sub(1), if error.is_eof() { CUT } else { FORM });
            let cause = error.to_string().split(" at line ").next().unwrap_or_default().to_owned();
            KbError::Source {
                path: path.to_owned(),
                line,
                cause: format!("{cause} at column {}", error.column()),
                help,
            }
        })?;
        Ok(records.iter().flat_map(|record| notes(record, selection, wikis)).collect::<Vec<_>>())
    };
    let mut is_empty = true;
    pipe(
        || lines.next(),
        parse,
        |notes| {
            is_empty &= notes.is_empty();
            builder.take(notes)
        },
    )?;
    if is_empty { Err(KbError::content(path, "it holds no item that a newspaper might name", FORM)) } else { Ok(()) }
}

fn notes(record: &Record<'_>, selection: &Selection, wikis: &[String]) -> Vec<Note> {
    let Some(number) = qid(&record.id) else { return Vec::new() };
    let item = record.item(&selection.languages);
    let is_unwanted = selection.keep.is_empty() && is_plainly_unwanted(&item.classes());
    let mut notes: Vec<_> = item.lessons(number).into_iter().map(Note::Lesson).collect();
    notes.extend(record.redirects.iter().map(|redirect| Note::Merge(redirect.from.clone(), record.id.to_string())));
    for title in wikis.iter().filter_map(|language| Title::new(language, record.title(language)?)) {
        notes.push(Note::page(title, Page { item: Some(number), is_unwanted, ..Page::default() }));
    }
    if !is_unwanted {
        let item = Some(item.account(number, &selection.languages));
        notes.push(Note::draft(record.id.to_string(), Draft { item, ..Draft::default() }));
    }
    notes
}

struct Lines<'a, R> {
    path: &'a Path,
    input: R,
    line: u64,
    records: u64,
    /// Whether a `[` still waits for its `]`.
    is_open: bool,
}

/// A JSON value with the line on which it starts.
type Value = (u64, Vec<u8>);

impl<R: BufRead> Lines<'_, R> {
    fn next(&mut self) -> Result<Option<(Value, usize)>, KbError> {
        let mut bytes = Vec::new();
        loop {
            bytes.clear();
            self.line += 1;
            let mut input = self.input.by_ref().take(LONGEST_RECORD);
            input.read_until(b'\n', &mut bytes).map_err(KbError::io(self.path))?;
            let text = bytes.trim_ascii();
            let text = text.strip_suffix(b",").unwrap_or(text);
            match text {
                _ if bytes.is_empty() && self.is_open => return Err(self.error("the dump is cut short", CUT)),
                _ if bytes.is_empty() => return Ok(None),
                b"" => continue,
                b"[" | b"]" => {
                    self.is_open = text == b"[";
                    continue;
                }
                // JSON that was laid out for reading is taken whole.
                b"{" if self.records == 0 => {
                    input.read_to_end(&mut bytes).map_err(KbError::io(self.path))?;
                    if std::mem::take(&mut self.is_open) {
                        (self.line, bytes) = (self.line - 1, [b"[\n", &bytes[..]].concat());
                    }
                }
                _ => bytes.truncate(bytes.trim_ascii_end().len() - usize::from(bytes.trim_ascii_end().ends_with(b","))),
            }
            if input.limit() == 0 {
                return Err(
                    self.error("a value is longer than the limit of 64 MiB", "put each item on a line of its own")
                );
            }
            self.records += 1;
            let size = bytes.len();
            return Ok(Some(((self.line, bytes), size)));
        }
    }

    fn error(&self, cause: &str, help: &'static str) -> KbError {
        KbError::Source { path: self.path.to_owned(), line: self.line, cause: cause.to_owned(), help }
    }
}
