//! Tests of the shared neural parts, in one program because each links libtorch.

mod batcher;
mod crf;
mod encoder;
mod storage;
mod window;

use std::path::{Path, PathBuf};

use dateline_neural::{BlockShape, Model, Source, TagSet, WindowSize};
use proptest::test_runner::{Config, RngSeed};
use rand::{SeedableRng, rngs::StdRng};

fn seeded() -> Config {
    Config { cases: 128, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

fn data(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data").join(name)
}

fn checkpoint(name: impl AsRef<Path>) -> Model {
    Source::find(name.as_ref()).unwrap().load().unwrap()
}

fn layer(types: &[&str]) -> Vec<TagSet> {
    vec![TagSet { name: "coarse".into(), types: types.iter().map(|&name| name.into()).collect() }]
}

const STACK: BlockShape = BlockShape { blocks: 2, width: 32, heads: 2, head_size: 16, inner: 64 };

fn with_untrained_head(mut model: Model) -> Model {
    model.resize_window(WindowSize { subwords: 64, context: 4 }).unwrap();
    model.set_head(STACK, layer(&["loc", "pers"]), &mut StdRng::seed_from_u64(1)).unwrap();
    model
}

/// A BERT of two narrow layers with random weights, which spells every word letter by letter.
fn tiny_model() -> Model {
    with_untrained_head(checkpoint(data("tiny-bert")))
}

fn largest_difference(ours: &[f32], theirs: &[f32]) -> f32 {
    assert_eq!(ours.len(), theirs.len());
    let differences = ours.iter().zip(theirs).map(|(ours, theirs)| (ours - theirs).abs());
    differences.max_by(f32::total_cmp).unwrap()
}
