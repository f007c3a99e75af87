//! How large and how deep an input may be. Each limit lies far above any real page.

use std::io::{self, Read, Seek};

use crate::ReadError;

/// Bytes in one XML file or one line of JSONL, unpacked. A dense broadsheet page in ALTO has 3 MB.
pub const FILE_BYTES: usize = 64 << 20;
/// Bytes in the text of one document.
pub const TEXT_BYTES: usize = 16 << 20;
/// Words in one page file or article, or rows in one document of a table.
pub const WORDS: usize = 500_000;
/// Empty lines in a row, in JSONL or a table.
pub const EMPTY_LINES: usize = 100_000;
/// Words in all the pages of one METS issue.
pub const ISSUE_WORDS: usize = 5_000_000;
/// Elements in one XML file.
pub const ELEMENTS: usize = 1_000_000;
/// Levels of elements in one XML file.
pub const NESTING: usize = 128;
/// Archives and compressions around one file.
pub const WRAPPINGS: usize = 4;
/// How many times its own size a file may unpack to, beyond [`FREE_EXPANSION`].
pub const EXPANSION: u64 = 200;
/// Bytes that any file may unpack to.
pub const FREE_EXPANSION: u64 = 32 << 20;

pub(crate) fn too_large(what: &str, limit: usize) -> ReadError {
    let cause = format!("{what} is larger than the limit of {} MiB", limit >> 20);
    ReadError::new(cause, "split it into pages or articles")
}

/// Fails if a document that has `count` words has no room for another.
pub(crate) fn check_words(count: usize) -> Result<(), ReadError> {
    if count < WORDS {
        return Ok(());
    }
    Err(ReadError::new(format!("the document is longer than the limit of {WORDS} words"), "split it into several"))
}

pub(crate) fn check_issue(words: usize) -> Result<(), ReadError> {
    if words <= ISSUE_WORDS {
        return Ok(());
    }
    let cause = format!("the issue is longer than the limit of {ISSUE_WORDS} words");
    Err(ReadError::new(cause, "give its pages without the METS file"))
}

/// An input that is too large never fills the memory: what follows its first bytes waits in a temporary file.
pub(crate) fn read_whole(input: impl Read, limit: usize) -> Result<Vec<u8>, ReadError> {
    const FIRST_BYTES: usize = 16 << 20;
    let (mut input, mut bytes) = (input.take(limit as u64 + 1), Vec::new());
    if input.by_ref().take(FIRST_BYTES as u64 + 1).read_to_end(&mut bytes)? > FIRST_BYTES && input.limit() > 0 {
        let mut rest = tempfile::tempfile()?;
        io::copy(&mut input, &mut rest)?;
        if input.limit() > 0 {
            rest.rewind()?;
            rest.read_to_end(&mut bytes)?;
        }
    }
    if input.limit() == 0 { Err(too_large("the file", limit)) } else { Ok(bytes) }
}
