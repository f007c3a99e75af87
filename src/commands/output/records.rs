//! An open output, with the count of what went into it and what was left out.

use std::{
    mem,
    process::ExitCode,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use anyhow::{Context, Result};
use dateline_document::Document;
use dateline_formats::{Unwritable, Writer};

use super::{interrupt, journal::Journal};
use crate::commands::progress::Progress;

/// Dropped without [`finish`](Self::finish), it leaves an earlier file as it was.
pub struct Output {
    writer: Writer,
    /// Locked for every write, with or without a journal, so that an interruption waits for the end of the record.
    journal: Arc<Mutex<Option<Journal>>>,
    name: String,
    progress: Progress,
    /// Whether it holds no document, of this run or the one that it continues.
    is_empty: bool,
}

fn lock(journal: &Mutex<Option<Journal>>) -> MutexGuard<'_, Option<Journal>> {
    journal.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Output {
    pub(super) fn new(writer: Writer, journal: Option<Journal>, name: String, progress: Progress) -> Result<Self> {
        let is_empty = journal.as_ref().is_none_or(Journal::is_empty);
        let journal = Arc::new(Mutex::new(journal));
        let shared = Arc::downgrade(&journal);
        interrupt::before_exit(move || {
            let Some(shared) = shared.upgrade() else { return };
            let mut journal = lock(&shared);
            journal.take().into_iter().for_each(Journal::suspend);
            // Nothing more may be written.
            mem::forget(journal);
        })?;
        Ok(Self { writer, journal, name, progress, is_empty })
    }

    /// A document that the format cannot hold is reported and left out. After an error the output is of no more use.
    pub fn write(&mut self, document: &Document) -> Result<()> {
        let mut journal = lock(&self.journal);
        match self.writer.write(document).and_then(|()| journal.as_mut().map_or(Ok(()), |it| it.note(document))) {
            Ok(()) => {
                self.is_empty = false;
                self.progress.done(document);
            }
            Err(error) if Unwritable::is(&error) => {
                drop(journal);
                self.leave_out(&error.into());
            }
            Err(error) => {
                // The file may end in half a record, which no checkpoint must cover.
                *journal = None;
                return Err(error).with_context(|| format!("cannot write {}", self.name));
            }
        }
        Ok(())
    }

    /// Reports an input that is missing here. A run that goes on with this output tries it again.
    pub fn leave_out(&mut self, error: &anyhow::Error) {
        lock(&self.journal).iter_mut().for_each(Journal::note_failure);
        self.progress.failed(error);
    }

    /// Prints the summary, with the number of files that were `passed_over`, and gives the exit status.
    pub fn finish(self, passed_over: u64) -> Result<ExitCode> {
        // A run in which everything failed must not empty the results of an earlier one.
        if !self.is_empty || self.progress.failures() == 0 {
            let mut journal = lock(&self.journal);
            let outcome = self.writer.finish().and_then(|()| journal.as_mut().map_or(Ok(()), Journal::finish));
            *journal = None;
            outcome.with_context(|| format!("cannot write {}", self.name))?;
        }
        Ok(self.progress.finish(passed_over))
    }
}
