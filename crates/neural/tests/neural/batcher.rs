//! The micro-batcher, with executors that echo their input.

use std::{thread, time::Duration};

use dateline_neural::{Batch, Batcher, Executor, Limits, Window};

const LIMITS: Limits = Limits { budget: 10, patience: Duration::ZERO, queue: 4 };

/// One word to a subword, with no context.
fn window(ids: impl IntoIterator<Item = u32>) -> Window {
    let subwords = Vec::from_iter(ids);
    let count = subwords.len();
    Window { core: 0..count, lead: 0, subwords, casings: vec![0; count], word_starts: (0..count as u32).collect() }
}

fn echo() -> Executor {
    Box::new(|batch: &Batch| {
        assert!(!batch.subwords.contains(&u32::MAX), "out of memory");
        batch.subwords.iter().map(|&id| id as f32).collect()
    })
}

#[test]
fn callers_that_share_executors_each_get_their_own_rows_in_order() {
    let batcher = Batcher::start(vec![echo(), echo(), echo()], LIMITS).unwrap();

    thread::scope(|scope| {
        for first in [0, 1000, 2000, 3000] {
            let batcher = &batcher;
            scope.spawn(move || {
                let ids = Vec::from_iter(first..first + 600);
                let rows = batcher.submit(ids.chunks(3).map(|ids| window(ids.to_vec()))).wait().unwrap();
                assert_eq!(rows, Vec::from_iter(ids.iter().map(|&id| id as f32)));
            });
        }
    });
}

#[test]
fn a_batch_fills_to_the_budget_and_a_larger_window_goes_alone() {
    let batcher = Batcher::start(vec![echo()], Limits { patience: Duration::from_secs(600), ..LIMITS }).unwrap();

    batcher.submit([0..4, 0..4, 0..5, 0..5, 0..25].map(window)).wait().unwrap();

    let usage = batcher.usage();
    assert_eq!((usage.batches, usage.subwords, usage.capacity), (3, 43, 45));
}

#[test]
fn a_failed_batch_is_an_error_and_the_next_one_is_served() {
    let batcher = Batcher::start(vec![echo()], LIMITS).unwrap();

    let error = batcher.submit([window([u32::MAX])]).wait().unwrap_err();

    assert_eq!(error.to_string(), "the model failed: out of memory");
    assert_eq!(batcher.submit([window([7])]).wait().unwrap(), [7.0]);
}

#[test]
fn a_batch_that_runs_out_of_memory_is_split_and_every_window_is_answered() {
    let small_device = Box::new(|batch: &Batch| {
        assert!(batch.subwords.len() <= 3, "CUDA out of memory");
        echo()(batch)
    });
    let batcher = Batcher::start(vec![small_device], Limits { patience: Duration::from_secs(600), ..LIMITS }).unwrap();

    let rows = batcher.submit([0..2, 2..5, 5..7, 7..10].map(window)).wait().unwrap();

    assert_eq!(rows, Vec::from_iter((0..10).map(|id| id as f32)));
}
