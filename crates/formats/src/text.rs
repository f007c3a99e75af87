//! Plain text: a file is one document.

use std::io::Read;

use dateline_document::Document;

use crate::{ReadError, limits};

pub(crate) fn read(input: impl Read) -> Result<Document, ReadError> {
    let text = from_utf8(limits::read_whole(input, limits::TEXT_BYTES)?)?;
    Ok(Document::from_text("", text.replace("\r\n", "\n").replace('\r', "\n")))
}

pub(crate) fn from_utf8(bytes: Vec<u8>) -> Result<String, ReadError> {
    String::from_utf8(bytes).map_err(|error| {
        let (valid, rest) = error.as_bytes().split_at(error.utf8_error().valid_up_to());
        let help = "save the file as UTF-8; from Latin-1, `iconv -f WINDOWS-1252 -t UTF-8` does it";
        ReadError::new(format!("byte {:#04X} is not valid UTF-8", rest[0]), help).at(line_after(valid))
    })
}

/// The number of the line on which `before` ends.
pub(crate) fn line_after(before: &[u8]) -> usize {
    1 + before.iter().filter(|&&byte| byte == b'\n').count()
}
