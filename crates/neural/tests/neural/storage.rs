//! Quantised arrays, and models on disk.

use std::fs;

use dateline_neural::{Model, ModelFiles, Stored};
use proptest::{collection::vec, prelude::*};

use crate::{largest_difference, seeded, tiny_model};

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn quantising_moves_a_value_by_half_a_step_at_most(values in vec(-1.0..1.0_f32, 192), scale in 0.0..50.0_f32) {
        let stored = Stored::new(64, values.iter().map(|value| value * scale).collect());

        prop_assert!(largest_difference(&stored.to_int8().floats(), &stored.floats()) <= scale * 0.501 / 63.0);
        prop_assert!(largest_difference(&stored.to_int2().unwrap().floats(), &stored.floats()) <= scale * 0.5);
    }
}

fn quantized_model() -> Model {
    let mut model = tiny_model();
    model.weights.quantize_linear_layers();
    model.round_embeddings().unwrap();
    model
}

#[test]
fn a_saved_model_loads_as_it_was() {
    let (model, folder) = (quantized_model(), tempfile::tempdir().unwrap());

    model.save(folder.path()).unwrap();

    assert!(ModelFiles::open(folder.path()).unwrap().load().unwrap() == model);
}

#[test]
fn a_file_that_is_cut_short_is_named_as_damaged() {
    for name in ["model.json", "tokenizer.json", "weights.safetensors"] {
        let folder = tempfile::tempdir().unwrap();
        quantized_model().save(folder.path()).unwrap();
        let path = folder.path().join(name);
        fs::write(&path, &fs::read(&path).unwrap()[..100]).unwrap();

        let error = ModelFiles::open(folder.path()).unwrap().load().map(drop).unwrap_err();

        assert!(format!("{error:#}").starts_with(&format!("{}: the file is damaged", path.display())), "{error:#}");
    }
}

#[test]
fn a_later_format_is_refused_by_name() {
    let folder = tempfile::tempdir().unwrap();
    tiny_model().save(folder.path()).unwrap();
    let path = folder.path().join("model.json");
    fs::write(&path, fs::read_to_string(&path).unwrap().replace("dateline-model/1", "dateline-model/2")).unwrap();

    let error = ModelFiles::open(folder.path()).unwrap().load().map(drop).unwrap_err();

    assert_eq!(
        error.root_cause().to_string(),
        "the model's format is `dateline-model/2`, and this version of dateline reads `dateline-model/1`"
    );
}
