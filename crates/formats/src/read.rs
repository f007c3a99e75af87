//! Finds the documents in files, folders, archives and messages.

mod address;
mod archive;
mod dates;
mod detect;
mod file;
mod folder;
mod ids;
mod issue;
mod origin;
mod run;
mod unpack;

use std::{
    fs::File,
    panic::resume_unwind,
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
        mpsc::{Receiver, sync_channel},
    },
    thread::{self, JoinHandle},
};

use dateline_document::Document;
pub(crate) use dates::in_path as date_in_path;
pub use detect::is_plain_text;
use file::Input;
pub use file::should_be_readable;
pub use ids::IdSet;
use origin::Origin;
use run::Run;

use crate::{ReadError, ReadOptions, limits, text};

type Outcome = Result<Document, ReadError>;

/// Reads files, folders, archives and `-` in order. What cannot be read is an error in its place, and the rest is read.
pub fn read_paths(paths: &[PathBuf], options: &ReadOptions) -> Documents {
    let job = Job { paths: paths.to_vec(), options: options.clone(), done: IdSet::default() };
    Documents { job: Some(job), reader: None, passed_over: Counter::default() }
}

/// Reads the content of one file or message. Ids that it lacks are made from `name`.
pub fn read_bytes(name: &str, bytes: &[u8], options: &ReadOptions) -> Vec<Outcome> {
    let mut outcomes = Vec::new();
    let mut emit = |outcome| {
        outcomes.push(outcome);
        Ok(())
    };
    let origin = Origin::named(name);
    let read = |run: &mut Run| run.file(&mut { bytes }, &Input::new(&origin));
    Run::new(options, &mut emit).attempt(&origin, read).expect("a vector takes every outcome");
    outcomes
}

/// The text of a file, unpacked and without a byte order mark, for a format that has no reader here.
pub fn read_text(path: &Path) -> Result<String, ReadError> {
    let read = || {
        let budget = unpack::Budget::default();
        let (_, input) = budget.unpack(budget.earning(File::open(path)?))?;
        text::from_utf8(limits::read_whole(input, limits::FILE_BYTES)?)
    };
    read().map_err(|error| error.of(path.display()))
}

/// The documents of [`read_paths`]. They are read on a thread of their own, one ahead of the caller.
pub struct Documents {
    /// `None` once reading has begun.
    job: Option<Job>,
    reader: Option<(Receiver<Outcome>, JoinHandle<()>)>,
    passed_over: Counter,
}

struct Job {
    paths: Vec<PathBuf>,
    options: ReadOptions,
    done: IdSet,
}

/// A count that goes on rising after the iterator has been handed to someone else.
#[derive(Clone, Debug, Default)]
pub struct Counter(Arc<AtomicU64>);

impl Counter {
    pub fn get(&self) -> u64 {
        self.0.load(Ordering::Relaxed)
    }

    fn raise(&self) {
        self.0.fetch_add(1, Ordering::Relaxed);
    }
}

impl Documents {
    /// Counts the files in folders and archives that hold no text to read, such as images.
    pub fn passed_over(&self) -> Counter {
        self.passed_over.clone()
    }

    /// Leaves out the documents and the issues with these ids. A page file or issue among them is not even parsed.
    pub fn except(mut self, done: IdSet) -> Self {
        self.job = self.job.map(|job| Job { done, ..job });
        self
    }
}

impl Iterator for Documents {
    type Item = Outcome;

    fn next(&mut self) -> Option<Outcome> {
        if let Some(Job { paths, options, done }) = self.job.take() {
            let ((sender, receiver), passed_over) = (sync_channel(1), self.passed_over.clone());
            let read = move || {
                let mut emit = |outcome| sender.send(outcome).map_err(|_| run::Closed);
                // It stops early only when nobody wants more.
                let _ = Run { done, passed_over, ..Run::new(&options, &mut emit) }.paths(&paths);
            };
            self.reader = Some((receiver, thread::spawn(read)));
        }
        let outcome = self.reader.as_ref()?.0.recv().ok();
        if outcome.is_none() {
            // A reader that panicked must not pass for one that finished.
            self.reader.take()?.1.join().unwrap_or_else(|panic| resume_unwind(panic));
        }
        outcome
    }
}
