//! Keeps members of an archive until they are needed.

use std::{
    cell::RefCell,
    collections::HashMap,
    io::{self, Cursor, Read, Seek, SeekFrom},
    ops::Range,
    path::{Path, PathBuf},
};

use tempfile::SpooledTempFile;

use crate::{ReadError, limits};

/// Held members move from memory to a temporary file past this size.
const SPOOL_BYTES: usize = 16 << 20;

pub(super) struct Held {
    content: RefCell<SpooledTempFile>,
    places: HashMap<PathBuf, Range<u64>>,
}

impl Default for Held {
    fn default() -> Self {
        Self { content: RefCell::new(SpooledTempFile::new(SPOOL_BYTES)), places: HashMap::new() }
    }
}

impl Held {
    pub fn keep(&mut self, path: &Path, member: &mut dyn Read) -> Result<(), ReadError> {
        let content = self.content.get_mut();
        let start = content.seek(SeekFrom::End(0))?;
        let length = io::copy(&mut member.take(limits::FILE_BYTES as u64 + 1), content)?;
        if length > limits::FILE_BYTES as u64 {
            return Err(limits::too_large("the file", limits::FILE_BYTES));
        }
        self.places.insert(path.to_owned(), start..start + length);
        Ok(())
    }

    pub fn open(&self, path: &Path) -> io::Result<Box<dyn Read>> {
        let place = self.places.get(path).ok_or(io::ErrorKind::NotFound)?;
        let (mut content, mut bytes) = (self.content.borrow_mut(), vec![0; (place.end - place.start) as usize]);
        content.seek(SeekFrom::Start(place.start))?;
        content.read_exact(&mut bytes)?;
        Ok(Box::new(Cursor::new(bytes)))
    }
}
