//! The training loop: batches made ahead, a learning-rate schedule, progress, and a checkpoint to resume from.

use std::{
    collections::HashMap,
    fs,
    path::Path,
    sync::mpsc,
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use rand::{SeedableRng, rngs::StdRng};
use tch::Tensor;

use super::optimizer::{Adam, Rates};
use crate::backend::Parameter;

/// The share of training over which the rate rises to its peak, before it falls linearly to nothing.
const WARM_UP: f64 = 0.06;
/// Checkpoints of a large model are spaced out, so that writing them takes a small share of the time.
const CHECKPOINT_VALUES_A_SECOND: f64 = 300_000.0;
const LONGEST_CHECKPOINT_INTERVAL: Duration = Duration::from_secs(300);
/// How often progress is written when there is no terminal to draw a bar on.
const LOG_INTERVAL: Duration = Duration::from_secs(30);
/// The array of a checkpoint that holds the number of steps taken.
const STEPS: &str = "steps";

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Schedule {
    pub steps: usize,
    pub rates: Rates,
    pub seed: u64,
    /// How many times the task is evaluated, at even intervals and last at the end.
    pub evaluations: usize,
}

pub struct Loss {
    /// A scalar with the loss's gradient. Its value may be any.
    pub objective: Tensor,
    pub value: f32,
}

/// What a stage brings to the loop.
pub trait Task {
    type Batch: Send;

    fn parameters(&self) -> &[Parameter];

    fn loss(&self, batch: &Self::Batch) -> Loss;

    /// The scores on the development data, as one line.
    fn evaluate(&self) -> Result<String>;

    /// Whether to stop early. It is asked after each evaluation.
    fn is_done(&self) -> bool {
        false
    }
}

/// Sets the process up for training on `threads` cores.
pub fn prepare_process(threads: usize) {
    tch::set_num_threads(threads.max(1) as i32);
    // Fails only if the pool exists already.
    drop(rayon::ThreadPoolBuilder::new().num_threads(threads).build_global());
    // glibc would return each large tensor to the kernel, which then has to clear it again at every step.
    #[cfg(target_env = "gnu")]
    // SAFETY: these only change the allocator's thresholds.
    unsafe {
        libc::mallopt(libc::M_MMAP_MAX, 0);
        libc::mallopt(libc::M_TRIM_THRESHOLD, i32::MAX);
    }
}

/// A bar on the terminal, if there is one.
pub fn progress_bar(label: String, steps: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{prefix} {wide_bar} {pos}/{len} {msg} ({eta} left)");
    ProgressBar::new(steps as u64).with_prefix(label).with_style(style.expect("the template is valid"))
}

/// Trains the task's parameters in place, going on from `checkpoint` if that file exists.
///
/// Other threads call `batch` ahead of time with each step, counted from 0, and a generator seeded by it. So on the
/// CPU, a run that was interrupted ends with the same weights as one that was not.
pub fn fit<T: Task>(
    task: &T,
    batch: impl Fn(usize, &mut StdRng) -> Result<T::Batch> + Sync,
    schedule: Schedule,
    checkpoint: Option<&Path>,
) -> Result<()> {
    let mut optimizer = Adam::new(task.parameters(), schedule.rates);
    let first = match checkpoint.filter(|path| path.exists()) {
        Some(path) => restore(&optimizer, path).with_context(|| format!("cannot resume from {}", path.display()))?,
        None => 0,
    };
    let values: usize = task.parameters().iter().map(|parameter| parameter.tensor.numel()).sum();
    let interval = Duration::from_secs_f64(values as f64 / CHECKPOINT_VALUES_A_SECOND).min(LONGEST_CHECKPOINT_INTERVAL);
    let seed = |step: usize| schedule.seed.rotate_left(32) ^ step as u64;

    thread::scope(|scope| {
        let makers = rayon::current_num_threads().div_ceil(2);
        let start_maker = |maker| {
            let (batch, (made, queue)) = (&batch, mpsc::sync_channel(2));
            let mut steps = (first + maker..schedule.steps).step_by(makers);
            scope.spawn(move || {
                steps.try_for_each(|step| made.send(batch(step, &mut StdRng::seed_from_u64(seed(step)))).ok())
            });
            queue
        };
        let queues: Vec<_> = (0..makers).map(start_maker).collect();

        let (mut progress, mut saved) = (Progress::new(first, schedule.steps), Instant::now());
        for (step, queue) in (first + 1..=schedule.steps).zip(queues.iter().cycle()) {
            tch::manual_seed(seed(step).cast_signed());
            let loss = task.loss(&queue.recv()??);
            ensure!(loss.value.is_finite(), "training diverged at step {step}\nhelp: lower the learning rates");
            let done = (step as f64 - 0.5) / schedule.steps as f64;
            optimizer.step(&loss.objective, step, (done / WARM_UP).min((1.0 - done) / (1.0 - WARM_UP)));

            progress.count(loss.value);
            if let Some(path) = checkpoint.filter(|_| saved.elapsed() > interval) {
                save(&optimizer, step, path).with_context(|| format!("cannot write {}", path.display()))?;
                saved = Instant::now();
            }
            let evaluations = |steps| steps * schedule.evaluations / schedule.steps;
            if evaluations(step) > evaluations(step - 1) {
                progress.log(&format!("; {}", tch::no_grad(|| task.evaluate())?));
                if task.is_done() {
                    break;
                }
            }
        }
        progress.bar.finish_and_clear();
        Ok(())
    })
}

struct Progress {
    bar: ProgressBar,
    steps: usize,
    logged: Instant,
    /// Since the last line was written.
    losses: Vec<f32>,
}

impl Progress {
    fn new(first: usize, steps: usize) -> Self {
        let bar = progress_bar("training".into(), steps).with_position(first as u64);
        Self { bar, steps, logged: Instant::now(), losses: Vec::new() }
    }

    fn count(&mut self, loss: f32) {
        if self.bar.is_hidden() && self.logged.elapsed() > LOG_INTERVAL && !self.losses.is_empty() {
            self.log("");
        }
        self.losses.push(loss);
        self.bar.set_message(format!("loss {loss:.3}"));
        self.bar.inc(1);
    }

    fn log(&mut self, more: &str) {
        let loss = self.losses.iter().sum::<f32>() / self.losses.len() as f32;
        let (step, steps, seconds) = (self.bar.position(), self.steps, self.bar.elapsed().as_secs());
        self.bar.suspend(|| eprintln!("step {step}/{steps}: {seconds} s, loss {loss:.4}{more}"));
        (self.logged, self.losses) = (Instant::now(), Vec::new());
    }
}

fn save(optimizer: &Adam, steps: usize, path: &Path) -> Result<()> {
    let state = Vec::from_iter(optimizer.state().into_iter().chain([(STEPS, Tensor::from_slice(&[steps as i64]))]));
    let unfinished = path.with_extension("part");
    fs::create_dir_all(path.parent().context("it has no folder")?)?;
    Tensor::write_safetensors(&state, &unfinished)?;
    Ok(fs::rename(&unfinished, path)?)
}

/// Returns the number of steps taken.
fn restore(optimizer: &Adam, path: &Path) -> Result<usize> {
    let saved: HashMap<_, _> = Tensor::read_safetensors(path)?.into_iter().collect();
    let array = |name: &str| saved.get(name).with_context(|| format!("it has no array `{name}`"));
    for (name, mut tensor) in optimizer.state() {
        tensor.f_copy_(array(name)?)?;
    }
    let steps = array(STEPS)?.f_int64_value(&[0])?;
    eprintln!("resuming after step {steps}");
    Ok(steps as usize)
}
