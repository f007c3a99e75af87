//! How much of the processor's int8 matrix rate the network reaches, on one thread.
//!
//! Both are timed by this thread's CPU time, in turns, and the best turn of each counts.

use std::{hint::black_box, mem::MaybeUninit, path::Path};

use anyhow::Result;
use dateline_neural::{Batch, BlockShape, Source, Tagger, backend::Int8};
use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB};
use rten_tensor::NdTensorView;

const TEXT: &str = "Der Bundesrath hat gestern den Gesandten Herrn Dr . Kern in Paris beauftragt , wegen der \
    Eisenbahn durch das Wallis zu unterhandeln . On écrit de Neuchâtel que le Grand Conseil s ' est réuni hier sous la \
    présidence de M . Favre . The steamer left Liverpool on Tuesday with the mails for Halifax and New York .";
const TURNS: usize = 30;

fn cpu_seconds(work: impl FnOnce()) -> f64 {
    let now = || {
        let mut time = libc::timespec::default();
        // SAFETY: `time` is valid for writing.
        unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut time) };
        time.tv_sec as f64 + time.tv_nsec as f64 / 1e9
    };
    let started = now();
    work();
    now() - started
}

/// A multiplication and an addition for each weight of one block.
fn operations(shape: BlockShape) -> usize {
    2 * shape.width * (4 * shape.heads * shape.head_size + 2 * shape.inner)
}

fn measure(folder: &Path) -> Result<()> {
    let model = Source::find(folder)?.load()?;
    let words: Vec<_> = TEXT.split(' ').cycle().take(2000).collect();
    let subwords = model.word_encoder()?.encode(words.iter().copied())?;
    let windows: Vec<_> = model.manifest.window.cut(&subwords, &[], 0..words.len()).collect();
    let batches: Vec<Batch> = windows.chunks(2).map(Batch::from_iter).collect();
    let tagger = Tagger::load(Int8, &model)?;

    // The last block on subwords finishes only the words' rows, so it is counted among the blocks on words.
    let shape = model.manifest.shape;
    let (on_subwords, on_words) = (shape.subword_blocks - 1, shape.encoder.blocks - shape.subword_blocks + 1);
    let stack = shape.stack.map_or(0, |stack| stack.blocks * operations(stack));
    let count = |it: &Batch| {
        operations(shape.encoder) * (on_subwords * it.subwords.len() + on_words * it.word_rows.len())
            + stack * it.word_rows.len()
    };
    let network_operations: usize = batches.iter().map(count).sum();

    const SIZE: usize = 768;
    let (gemm, a, b) = (GemmExecutor::<u8, i8, i32>::new(), vec![3; SIZE * SIZE], vec![-2; SIZE * SIZE]);
    let b = gemm.prepack_b(NdTensorView::from_data([SIZE, SIZE], &b[..]));
    let mut sums = vec![MaybeUninit::uninit(); SIZE * SIZE];
    let mut product = || {
        let a = GemmInputA::Unpacked(NdTensorView::from_data([SIZE, SIZE], &a[..]));
        black_box(gemm.gemm_uninit(&mut sums, a, GemmInputB::Packed(&b), Default::default()).is_ok());
    };

    let (mut network, mut matrix) = (f64::MAX, f64::MAX);
    for _ in 0..TURNS {
        network = network.min(cpu_seconds(|| batches.iter().for_each(|batch| drop(black_box(tagger.scores(batch))))));
        matrix = matrix.min(cpu_seconds(|| (0..10).for_each(|_| product())) / 10.0);
    }
    let (reached, limit) = (network_operations as f64 / network / 1e9, 2.0 * SIZE.pow(3) as f64 / matrix / 1e9);
    println!("{}: {limit:.0} GOP/s", gemm.kernel_name());
    println!("network: {reached:.0} GOP/s, {:.0}% of that, {:.0} words/s", 100.0 * reached / limit, 2000.0 / network);
    Ok(())
}

fn main() -> Result<()> {
    let given = std::env::args().skip(1).find(|argument| !argument.starts_with('-'));
    let folder = given.unwrap_or_else(|| concat!(env!("CARGO_MANIFEST_DIR"), "/../../models/compact").to_owned());
    rayon::ThreadPoolBuilder::new().num_threads(1).build()?.install(|| measure(folder.as_ref()))
}
