//! The in-process runner: reads ahead, runs several groups of documents at once, and keeps their order.

use std::{
    collections::VecDeque,
    panic::resume_unwind,
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use crossbeam_channel::{Receiver, bounded, never, select_biased};
use dateline_document::Document;

use crate::{
    Failure, Stages,
    pool::{Pool, Ticket},
};

/// A group closes at this many documents, at this much text, or when the input has kept it waiting this long.
pub(crate) const GROUP_DOCUMENTS: usize = 64;
pub(crate) const GROUP_BYTES: usize = 16 << 10;
const GROUP_WAIT: Duration = Duration::from_millis(10);
/// How many documents are read before a group has room for them.
const READ_AHEAD: usize = 16;

/// Why an item of the input gave no document.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RunError<E> {
    /// The input's own error, in its place.
    #[error(transparent)]
    Input(E),
    #[error(transparent)]
    Failed(Failure),
}

type Outcome<E> = Result<Document, RunError<E>>;

/// One outcome for each item of the input, in the input's order.
///
/// Ends early, just after a [`Failure`] that is not [isolated](Failure::is_isolated). Holds a bounded number of
/// documents, however long the input is.
pub struct Outcomes<E> {
    stages: Stages,
    /// `None` once the input has ended.
    input: Option<Receiver<Result<Document, E>>>,
    reader: Option<JoinHandle<()>>,
    running: VecDeque<Ticket<Vec<Outcome<E>>>>,
    finished: std::vec::IntoIter<Outcome<E>>,
    pool: Pool,
}

impl Stages {
    /// Runs the stages over `input`, which is read on a thread of its own, keeping `threads` cores busy.
    pub fn stream<E: Send + 'static>(
        &self,
        input: impl Iterator<Item = Result<Document, E>> + Send + 'static,
        threads: usize,
    ) -> Outcomes<E> {
        let (sender, receiver) = bounded(READ_AHEAD);
        let reader = thread::spawn(move || input.map_while(|item| sender.send(item).ok()).for_each(drop));
        Outcomes {
            stages: self.clone(),
            input: Some(receiver),
            reader: Some(reader),
            running: VecDeque::new(),
            finished: Vec::new().into_iter(),
            pool: Pool::new(threads),
        }
    }

    /// Like [`run`](Self::run), with the errors among `items` left in their places.
    pub(crate) fn run_around_errors<E>(&self, items: Vec<Result<Document, E>>) -> Vec<Outcome<E>> {
        let mut documents = Vec::with_capacity(items.len());
        let places: Vec<_> = items.into_iter().map(|item| item.map(|document| documents.push(document))).collect();
        let mut results = self.run(documents).into_iter();
        let fill = |place: Result<(), E>| {
            place.map_err(RunError::Input)?;
            results.next().expect("one result for each document").map_err(RunError::Failed)
        };
        places.into_iter().map(fill).collect()
    }
}

impl<E: Send + 'static> Outcomes<E> {
    /// Waits until a group has been started or has finished. Returns `None` when neither can happen again.
    fn advance(&mut self) -> Option<()> {
        if self.input.is_none() && self.running.is_empty() {
            // An input that panicked must not pass for one that ended.
            self.reader.take()?.join().unwrap_or_else(|panic| resume_unwind(panic));
            return None;
        }
        let input = self.input.clone().filter(|_| self.running.len() < self.pool.depth()).unwrap_or_else(never);
        let oldest = self.running.front().cloned().unwrap_or_else(never);
        select_biased! {
            recv(input) -> first => match first {
                Ok(first) => {
                    let (stages, group) = (self.stages.clone(), gather(first, &input));
                    self.running.push_back(self.pool.submit(move || stages.run_around_errors(group)));
                }
                Err(_) => self.input = None,
            },
            recv(oldest) -> group => {
                self.running.pop_front();
                let group = group.expect("every job reports").expect("the stages' panics are caught");
                self.finished = group.into_iter();
            }
        }
        Some(())
    }
}

impl<E: Send + 'static> Iterator for Outcomes<E> {
    type Item = Outcome<E>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.finished.as_slice().is_empty() {
            self.advance()?;
        }
        let outcome = self.finished.next()?;
        if matches!(&outcome, Err(RunError::Failed(failure)) if !failure.is_isolated()) {
            // The reader is left behind, since it may be waiting for input that never comes.
            (self.input, self.reader, self.finished) = (None, None, Vec::new().into_iter());
            self.running.clear();
        }
        Some(outcome)
    }
}

fn gather<E>(first: Result<Document, E>, input: &Receiver<Result<Document, E>>) -> Vec<Result<Document, E>> {
    let size = |item: &Result<Document, E>| item.as_ref().map_or(0, |document| document.text.len());
    let deadline = Instant::now() + GROUP_WAIT;
    let (mut bytes, mut group) = (size(&first), vec![first]);
    while bytes < GROUP_BYTES
        && group.len() < GROUP_DOCUMENTS
        && let Ok(item) = input.recv_deadline(deadline)
    {
        bytes += size(&item);
        group.push(item);
    }
    group
}
