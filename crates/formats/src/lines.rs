//! Numbered lines for the formats that stream.

use std::{
    io::{BufRead, Read},
    iter,
};

use crate::{ReadError, limits, text};

pub(crate) struct Line {
    /// Counted from 1.
    pub number: usize,
    /// Without its line break.
    pub text: String,
}

/// Lines end at LF, CRLF or CR. One that is not UTF-8 is an error in its place; any other error is the last item.
pub(crate) fn lines(mut input: impl BufRead) -> impl Iterator<Item = Result<Line, ReadError>> {
    let mut broken = false;
    let chunks = iter::from_fn(move || {
        let mut bytes = Vec::new();
        let limit = if broken { 0 } else { limits::FILE_BYTES as u64 + 1 };
        let chunk = match input.by_ref().take(limit).read_until(b'\n', &mut bytes) {
            Ok(0) => return None,
            Ok(length) if length > limits::FILE_BYTES => Err(limits::too_large("the line", limits::FILE_BYTES)),
            Ok(_) => Ok(bytes),
            Err(error) => Err(error.into()),
        };
        broken = chunk.is_err();
        Some(chunk.and_then(text::from_utf8))
    });
    let lines = chunks.flat_map(split).scan(0, |empty, text| {
        if *empty > limits::EMPTY_LINES {
            return None;
        }
        *empty = if text.as_ref().is_ok_and(|text| text.trim().is_empty()) { *empty + 1 } else { 0 };
        Some(if *empty > limits::EMPTY_LINES { Err(too_empty()) } else { text })
    });
    lines.zip(1..).map(|(text, number)| match text {
        // Files that were joined end to end have a byte order mark where each began.
        Ok(text) if text.starts_with('\u{feff}') => Ok(Line { number, text: text.replacen('\u{feff}', "", 1) }),
        Ok(text) => Ok(Line { number, text }),
        Err(error) => Err(error.at(number)),
    })
}

fn too_empty() -> ReadError {
    ReadError::new(
        format!("more than the limit of {} empty lines follow each other", limits::EMPTY_LINES),
        "remove them",
    )
}

/// Cuts what ends at one LF at each CR in it.
fn split(chunk: Result<String, ReadError>) -> impl Iterator<Item = Result<String, ReadError>> {
    let (mut chunk, mut start) = (Some(chunk), 0);
    iter::from_fn(move || {
        if let Some(Ok(text)) = &chunk
            && let Some((line, rest)) = text[start..].split_once('\r')
            && !matches!(rest, "" | "\n" | "\r\n")
        {
            start += line.len() + 1;
            return Some(Ok(line.to_owned()));
        }
        Some(chunk.take()?.map(|mut text| {
            text.truncate(text.trim_end_matches(['\r', '\n']).len().max(start));
            text.drain(..start);
            text
        }))
    })
}

/// Gathers the rows of one document of a token table.
#[derive(Default)]
pub(crate) struct Batch {
    pub rows: Vec<Line>,
    failure: Option<ReadError>,
}

impl Batch {
    /// A row that cannot be read fails its document alone. Fails at once if the document is too long.
    pub fn push(&mut self, line: Result<Line, ReadError>) -> Result<(), ReadError> {
        match line {
            Ok(line) => {
                limits::check_words(self.rows.len()).map_err(|error| error.at(line.number))?;
                self.rows.push(line);
            }
            Err(error) => self.failure = self.failure.take().or(Some(error)),
        }
        Ok(())
    }

    /// Returns `None` if there was no row.
    pub fn finish(self) -> Option<Result<Vec<Line>, ReadError>> {
        self.failure.map(Err).or((!self.rows.is_empty()).then_some(Ok(self.rows)))
    }
}
