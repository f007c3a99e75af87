//! What a harvest has gathered so far: a JSON line for its settings, then one for each page.

use std::{
    fs::{self, File},
    io::{self, BufRead, BufReader, Seek, Write},
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{KbError, build::Note};

const FILE: &str = "harvest.journal";
/// It changes with [`Note`] and all that one holds.
const FORMAT: u32 = 1;
const RESTART: &str = "repeat the command as it was, or delete this file to start afresh";

#[derive(Serialize, Deserialize)]
pub(super) struct Page {
    /// The number of the first item that is still to be done.
    pub next: u32,
    pub notes: Vec<Note>,
}

pub(super) struct Journal {
    path: PathBuf,
    file: File,
}

impl Journal {
    /// Opens or starts the journal in `folder`, and hands over the pages that it has.
    pub fn open(
        folder: &Path,
        settings: Value,
        mut take: impl FnMut(Page) -> Result<(), KbError>,
    ) -> Result<Self, KbError> {
        let path = folder.join(FILE);
        fs::create_dir_all(folder).map_err(KbError::io(folder))?;
        let file = File::options().read(true).append(true).create(true).open(&path).map_err(KbError::io(&path))?;
        if file.try_lock().is_err() {
            return Err(KbError::content(&path, "another harvest is writing to it", "wait for that one, or stop it"));
        }
        let header = json!({"format": FORMAT, "settings": settings});
        let (mut input, mut line, mut whole) = (BufReader::new(&file), Vec::new(), 0);
        // A last line without its end is what a killed run left.
        while input.read_until(b'\n', &mut line).map_err(KbError::io(&path))? > 0 && line.ends_with(b"\n") {
            let damaged =
                |error| KbError::content(&path, format_args!("it is damaged: {error}"), "delete it to start afresh");
            if whole > 0 {
                take(serde_json::from_slice(&line).map_err(damaged)?)?;
            } else if serde_json::from_slice::<Value>(&line).map_err(damaged)? != header {
                return Err(KbError::content(&path, "it is of an unfinished harvest with other settings", RESTART));
            }
            whole += line.len() as u64;
            line.clear();
        }
        let mut journal = Self { path, file };
        journal.file.set_len(whole).and_then(|()| journal.file.rewind()).map_err(KbError::io(&journal.path))?;
        if whole == 0 {
            journal.append(&header)?;
        }
        Ok(journal)
    }

    pub fn append(&mut self, record: &impl Serialize) -> Result<(), KbError> {
        let mut write = || -> io::Result<()> {
            let mut line = serde_json::to_vec(record)?;
            line.push(b'\n');
            self.file.write_all(&line)?;
            self.file.sync_data()
        };
        write().map_err(KbError::io(&self.path))
    }

    pub fn remove(self) -> Result<(), KbError> {
        fs::remove_file(&self.path).map_err(KbError::io(&self.path))
    }
}
