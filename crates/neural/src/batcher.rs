//! The micro-batcher: pools windows from any number of callers and documents, and feeds them to the executors.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{Arc, Mutex},
    thread::JoinHandle,
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use crossbeam_channel::{Receiver, Sender};

use crate::{Batch, Window};

/// Turns a batch into equally wide rows, one for each word to label. Each executor gets a thread of its own.
pub type Executor = Box<dyn FnMut(&Batch) -> Vec<f32> + Send>;

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// The most subwords in a batch, unless one window alone has more.
    pub budget: usize,
    /// How long an executor waits for a batch to fill.
    pub patience: Duration,
    /// How many windows may wait before a caller must.
    pub queue: usize,
}

/// Running totals since the batcher started.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    pub batches: u64,
    pub subwords: u64,
    /// The subwords that those batches had room for.
    pub capacity: u64,
    pub device_time: Duration,
}

struct Job {
    window: Window,
    reply: Sender<Result<Vec<f32>, String>>,
}

pub struct Batcher {
    jobs: Option<Sender<Job>>,
    threads: Vec<JoinHandle<()>>,
    usage: Arc<Mutex<Usage>>,
}

/// The rows of windows that have been submitted.
pub struct Pending(Vec<Receiver<Result<Vec<f32>, String>>>);

impl Batcher {
    pub fn start(executors: Vec<Executor>, limits: Limits) -> Result<Self> {
        let (jobs, queue) = crossbeam_channel::bounded(limits.queue);
        let usage = Arc::<Mutex<Usage>>::default();
        let spawn = |executor| {
            let (queue, usage) = (queue.clone(), Arc::clone(&usage));
            std::thread::Builder::new().name("executor".into()).spawn(move || serve(executor, &queue, limits, &usage))
        };
        let threads = executors.into_iter().map(spawn).collect::<Result<_, _>>().context("cannot start a thread")?;
        Ok(Self { jobs: Some(jobs), threads, usage })
    }

    /// Queues the windows, waiting while the queue is full.
    pub fn submit(&self, windows: impl IntoIterator<Item = Window>) -> Pending {
        let submit = |window| {
            let (reply, answer) = crossbeam_channel::bounded(1);
            // A job that no executor is left to take drops its `reply`, which `wait` reports.
            drop(self.jobs.as_ref().map(|jobs| jobs.send(Job { window, reply })));
            answer
        };
        Pending(windows.into_iter().map(submit).collect())
    }

    pub fn usage(&self) -> Usage {
        *self.usage.lock().expect("nothing panics while counting")
    }
}

impl Drop for Batcher {
    fn drop(&mut self) {
        self.jobs = None;
        self.threads.drain(..).for_each(|thread| drop(thread.join()));
    }
}

impl Pending {
    /// The rows of all the windows, in the order in which they were submitted.
    pub fn wait(self) -> Result<Vec<f32>> {
        let mut rows = Vec::new();
        for answer in self.0 {
            rows.extend(answer.recv().context("the model has stopped")?.map_err(anyhow::Error::msg)?);
        }
        Ok(rows)
    }
}

fn serve(mut executor: Executor, queue: &Receiver<Job>, mut limits: Limits, usage: &Mutex<Usage>) {
    let mut left_over = None;
    while let Some(first) = left_over.take().or_else(|| queue.recv().ok()) {
        let deadline = Instant::now() + limits.patience;
        let mut subwords = first.window.subwords.len();
        let mut jobs = vec![first];
        while subwords < limits.budget
            && let Ok(job) = queue.recv_deadline(deadline)
        {
            if subwords + job.window.subwords.len() > limits.budget {
                left_over = Some(job);
                break;
            }
            subwords += job.window.subwords.len();
            jobs.push(job);
        }

        let (capacity, started) = (limits.budget.max(subwords), Instant::now());
        let answers = execute(&mut executor, &jobs, &mut limits.budget);
        {
            let mut usage = usage.lock().expect("nothing panics while counting");
            usage.batches += 1;
            usage.subwords += subwords as u64;
            usage.capacity += capacity as u64;
            usage.device_time += started.elapsed();
        }
        // The caller may have given up after an earlier window failed.
        jobs.iter().zip(answers).for_each(|(job, answer)| drop(job.reply.send(answer)));
    }
}

/// The rows of each job. A batch that fails is halved and tried again; if memory ran out, so is the budget.
fn execute(executor: &mut Executor, jobs: &[Job], budget: &mut usize) -> Vec<Result<Vec<f32>, String>> {
    let batch: Batch = jobs.iter().map(|job| &job.window).collect();
    // libtorch reports its errors, running out of device memory among them, by panicking.
    let panic = match catch_unwind(AssertUnwindSafe(|| executor(&batch))) {
        Ok(rows) => {
            let (width, mut rest) = (rows.len() / batch.core_words.len(), &rows[..]);
            let share = |job: &Job| Ok(rest.split_off(..job.window.core.len() * width).unwrap_or_default().to_vec());
            return jobs.iter().map(share).collect();
        }
        Err(panic) => panic,
    };
    let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
    let cause = cause.and_then(|cause| cause.lines().next()).unwrap_or("no cause given");
    if jobs.len() == 1 {
        return vec![Err(format!("the model failed: {cause}"))];
    }
    if cause.contains("out of memory") {
        *budget = (batch.subwords.len() / 2).min(*budget);
    }
    jobs.chunks(jobs.len().div_ceil(2)).flat_map(|half| execute(executor, half, budget)).collect()
}
