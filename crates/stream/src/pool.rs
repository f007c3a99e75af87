//! The threads on which groups of documents run, several at once.

use std::thread::{self, JoinHandle};

use crossbeam_channel::{Receiver, Sender, bounded, unbounded};

use crate::stages::catch_panic;

type Job = Box<dyn FnOnce() + Send>;

/// Starts jobs in the order in which they come. Callers bound its queue by holding a bounded number of [`Ticket`]s.
///
/// Dropping it waits for the jobs, so that no stage is still at work when the process ends.
pub(crate) struct Pool {
    jobs: Sender<Job>,
    lanes: Vec<JoinHandle<()>>,
}

/// Delivers a job's result, or the message of its panic.
pub(crate) type Ticket<T> = Receiver<Result<T, String>>;

impl Pool {
    /// Has one lane more than the model has threads, so that a group is ready whenever one of them is free.
    pub fn new(threads: usize) -> Self {
        let (jobs, queue) = unbounded::<Job>();
        let lane = |queue: Receiver<Job>| thread::spawn(move || queue.into_iter().for_each(|job| job()));
        Self { jobs, lanes: (0..=threads).map(|_| lane(queue.clone())).collect() }
    }

    /// How many tickets keep every lane busy while results are taken in order.
    pub fn depth(&self) -> usize {
        2 * self.lanes.len()
    }

    /// Unparks the calling thread once the result is there.
    pub fn submit<T: Send + 'static>(&self, job: impl FnOnce() -> T + Send + 'static) -> Ticket<T> {
        let (result, ticket) = bounded(1);
        let caller = thread::current();
        let job = move || {
            // A caller who has dropped the ticket no longer wants the result.
            result.send(catch_panic(job)).ok();
            caller.unpark();
        };
        self.jobs.send(Box::new(job)).expect("the lanes run until the pool is dropped");
        ticket
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.jobs = unbounded().0;
        for lane in self.lanes.drain(..) {
            lane.join().ok();
        }
    }
}
