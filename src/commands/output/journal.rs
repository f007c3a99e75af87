//! Keeps an unfinished output so that an interrupted run can go on with it.
//!
//! Records go to `OUT.partial`. `OUT.resume` names the run on its first line. Each further line is a checkpoint: a
//! length of the partial file that is safely on disk, and the ids that it has gained since the line before.

use std::{
    fs::{self, File, TryLockError},
    io::{self, BufRead, BufReader, IsTerminal, Write},
    mem,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use anyhow::{Result, bail, ensure};
use dateline_document::Document;
use dateline_formats::IdSet;
use serde::{Deserialize, Serialize};

const VERSION: &str = "dateline-resume/1";
/// At most this much work is done twice.
const INTERVAL: Duration = Duration::from_millis(500);

pub struct Places {
    pub output: PathBuf,
    pub partial: PathBuf,
    pub journal: PathBuf,
    is_folder: bool,
}

impl Places {
    /// The files of a folder are each replaced on their own, and its partial file stays empty.
    pub fn of(output: &Path, is_folder: bool) -> Self {
        let output = output.canonicalize().unwrap_or_else(|_| output.to_owned());
        let stem = if is_folder { output.join(".dateline") } else { output.clone() };
        Self {
            partial: stem.with_added_extension("partial"),
            journal: stem.with_added_extension("resume"),
            output,
            is_folder,
        }
    }
}

/// Where a later run can take the output up.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Resumption {
    Never,
    ByDocument,
    /// An issue's articles reach the output only together.
    ByIssue,
}

#[derive(Default, Serialize, Deserialize)]
struct Checkpoint {
    length: u64,
    ids: Vec<String>,
}

/// The issue whose articles are being written.
struct Issue {
    id: String,
    is_whole: bool,
}

pub struct Journal {
    places: Places,
    file: File,
    partial: File,
    resumption: Resumption,
    next: Checkpoint,
    saved: Option<Instant>,
    has_checkpoint: bool,
    issue: Option<Issue>,
    /// Whether something has failed since the last document. It may belong to the issue before or after.
    failed: bool,
}

impl Journal {
    /// Starts afresh or, with `resume`, from the last checkpoint of the same `run`. Gives the ids up to there.
    pub fn open(places: Places, run: &str, resume: bool, resumption: Resumption) -> Result<(Self, IdSet)> {
        let open = |path| File::options().read(true).append(true).create(true).open(path);
        let mut file = open(&places.journal)?;
        // Some network file systems have no locks.
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            bail!("another run is writing it");
        }
        let heading = format!("{VERSION} {}\n", blake3::hash(run.as_bytes()));
        let (mut done, mut lines, mut line) = (IdSet::default(), BufReader::new(&file), Vec::new());
        let (mut kept, mut length) = (lines.read_until(b'\n', &mut line)?, None);
        ensure!(kept == 0 || line.starts_with(b"dateline-resume/"), "{} is in the way", places.journal.display());
        if resume && kept > 0 {
            ensure!(
                line == heading.as_bytes(),
                "the interrupted run had other inputs or options\nhelp: repeat its command with --resume, or start again without"
            );
            // The last line may have been cut short.
            for line in lines.split(b'\n') {
                let line = line?;
                let Ok(checkpoint) = serde_json::from_slice::<Checkpoint>(&line) else { break };
                checkpoint.ids.iter().try_for_each(|id| done.insert(id, ""))?;
                (kept, length) = (kept + line.len() + 1, Some(checkpoint.length));
            }
        }
        let partial = open(&places.partial)?;
        if length.is_some_and(|length| partial.metadata().is_ok_and(|found| found.len() >= length)) {
            file.set_len(kept as u64 - 1)?;
            file.write_all(b"\n")?;
            eprintln!("going on with the interrupted run");
        } else {
            (done, length) = (IdSet::default(), None);
            file.set_len(0)?;
            file.write_all(heading.as_bytes())?;
            if resume {
                eprintln!("there is no interrupted run to go on with, so this one starts at the beginning");
            }
        }
        partial.set_len(length.unwrap_or(0))?;
        if let Some(earlier) = places.output.metadata().ok().filter(|earlier| earlier.is_file()) {
            partial.set_permissions(earlier.permissions())?;
        }
        let (next, has_checkpoint) = (Checkpoint::default(), length.is_some());
        Ok((
            Self { places, file, partial, resumption, next, saved: None, has_checkpoint, issue: None, failed: false },
            done,
        ))
    }

    pub fn partial(&self) -> io::Result<File> {
        self.partial.try_clone()
    }

    pub fn is_empty(&self) -> bool {
        !self.has_checkpoint
    }

    /// Notes a document that has just been written.
    pub fn note(&mut self, document: &Document) -> io::Result<()> {
        let failed = mem::take(&mut self.failed);
        // An issue that is known to be done is not even read again.
        let ended = self.issue.take_if(|issue| Some(&issue.id) != document.issue_id.as_ref());
        self.next.ids.extend(ended.filter(|issue| issue.is_whole && !failed).map(|issue| issue.id));
        if let Some(id) = &document.issue_id {
            let issue =
                self.issue.get_or_insert_with(|| Issue { id: id.clone(), is_whole: document.provenance.whole_issue });
            issue.is_whole &= !failed;
        }
        if !(self.resumption == Resumption::ByIssue && self.issue.is_some()) {
            self.next.ids.push(document.id.clone());
        }
        if self.saved.is_some_and(|saved| saved.elapsed() < INTERVAL) { Ok(()) } else { self.save() }
    }

    /// Keeps all that has been noted for a later run.
    pub fn suspend(mut self) {
        if self.has_checkpoint {
            // The checkpoint before this one still holds.
            let _ = self.save();
        }
    }

    fn save(&mut self) -> io::Result<()> {
        self.partial.sync_data()?;
        self.next.length = self.partial.metadata()?.len();
        self.file.write_all((serde_json::to_string(&mem::take(&mut self.next))? + "\n").as_bytes())?;
        (self.saved, self.has_checkpoint) = (Some(Instant::now()), true);
        Ok(())
    }

    pub fn note_failure(&mut self) {
        self.failed = true;
    }

    pub fn finish(&mut self) -> io::Result<()> {
        if !self.places.is_folder {
            self.partial.sync_all()?;
            fs::rename(&self.places.partial, &self.places.output)?;
        }
        self.has_checkpoint = false;
        Ok(())
    }
}

impl Drop for Journal {
    fn drop(&mut self) {
        if !self.has_checkpoint || self.resumption == Resumption::Never {
            let _ = [&self.places.partial, &self.places.journal].map(fs::remove_file);
        } else if io::stderr().is_terminal() {
            eprintln!("\nthe work so far is kept; repeat the command with --resume to go on");
        }
    }
}
