//! The network against Hugging Face's BERT on the same weights. `benches/peers/reference.py` wrote the expected states.

use std::fs;

use dateline_neural::{
    Backend, Batch, Model, Tagger, Window,
    backend::{Int8, Torch},
};
use rand::{SeedableRng, rngs::StdRng};
use serde::Deserialize;
use tch::{Device, Kind};

use crate::{STACK, checkpoint, data, largest_difference, layer, tiny_model, with_untrained_head};

#[derive(Deserialize)]
struct Sentence {
    words: Vec<String>,
    ids: Vec<u32>,
    /// The first numbers of the last hidden state at each word's first subword.
    states: Vec<Vec<f32>>,
}

fn reference(name: &str) -> Vec<Sentence> {
    serde_json::from_slice(&fs::read(data(name)).unwrap()).unwrap()
}

fn windows(model: &Model, sentences: &[Sentence]) -> Vec<Window> {
    let encoder = model.word_encoder().unwrap();
    let window = |sentence: &Sentence| {
        let subwords = encoder.encode(sentence.words.iter().map(String::as_str)).unwrap();
        model.manifest.window.cut(&subwords, &[], 0..sentence.words.len()).next().unwrap()
    };
    sentences.iter().map(window).collect()
}

/// How far the states are from the reference's, when all its sentences share a batch.
fn error(backend: impl Backend, model: &Model, sentences: &[Sentence]) -> f32 {
    let batch: Batch = windows(model, sentences).iter().collect();
    assert_eq!(batch.subwords, Vec::from_iter(sentences.iter().flat_map(|sentence| sentence.ids.clone())));
    let tagger = Tagger::load(backend, model).unwrap();
    let states = tagger.backend.to_floats(tagger.encoder.forward(&tagger.backend, &batch));

    let kept = sentences[0].states[0].len();
    let ours: Vec<_> =
        states.chunks(model.manifest.shape.encoder.width).flat_map(|row| &row[..kept]).copied().collect();
    largest_difference(&ours, &Vec::from_iter(sentences.iter().flat_map(|sentence| sentence.states.concat())))
}

#[test]
fn each_precision_gives_the_states_of_the_reference() {
    let (model, sentences) = (tiny_model(), reference("tiny-bert.json"));
    let torch = |kind| error(Torch::for_inference(Device::Cpu, kind), &model, &sentences);

    let errors = [torch(Kind::Float), torch(Kind::Half), error(Int8, &model, &sentences)];

    assert!(errors[0] < 1e-4 && errors[1] < 0.02 && errors[2] < 0.15, "{errors:?}");
}

#[test]
#[ignore = "needs the Hugging Face Hub"]
fn bert_roberta_and_xlm_roberta_give_the_states_of_the_reference() {
    for (name, file) in [
        ("google-bert/bert-base-multilingual-cased", "multilingual-bert.json"),
        ("FacebookAI/roberta-base", "roberta.json"),
        ("FacebookAI/xlm-roberta-base", "xlm-roberta.json"),
    ] {
        let model = with_untrained_head(checkpoint(name));

        let error = error(Torch::for_inference(Device::Cpu, Kind::Float), &model, &reference(file));

        assert!(error < 1e-3, "{name}: {error}");
    }
}

#[test]
fn int8_scores_are_the_same_to_the_bit_alone_and_in_any_batch() {
    let mut model = tiny_model();
    model.keep_blocks(2, 1);
    let (windows, tagger) = (windows(&model, &reference("tiny-bert.json")), Tagger::load(Int8, &model).unwrap());
    let alone: Vec<_> = windows.iter().map(|window| tagger.scores(&Batch::from_iter([window]))).collect();

    for order in [&[0, 1, 2, 3][..], &[3, 2, 1, 0], &[3, 3], &[1, 0, 3, 1, 2, 2, 0, 1, 3, 0, 0, 2]] {
        let together = tagger.scores(&order.iter().map(|&index| &windows[index]).collect());

        assert_eq!(together, Vec::from_iter(order.iter().flat_map(|&index| alone[index].clone())));
    }
}

fn scores(model: &Model) -> Vec<f32> {
    let tagger = Tagger::load(Torch::for_inference(Device::Cpu, Kind::Float), model).unwrap();
    tagger.scores(&windows(model, &reference("tiny-bert.json")).iter().collect())
}

/// `tests/data/model-1` is never written again: it stands for the models that users have stored.
#[test]
fn a_model_of_the_first_format_gives_the_scores_that_it_gave() {
    let expected: Vec<f32> = serde_json::from_slice(&fs::read(data("model-1/scores.json")).unwrap()).unwrap();

    assert!(largest_difference(&scores(&checkpoint(data("model-1"))), &expected) < 1e-4);
}

#[test]
fn a_new_type_leaves_the_scores_of_the_known_ones_as_they_were() {
    let (old, mut new) = (tiny_model(), tiny_model());

    new.set_head(STACK, layer(&["loc", "org", "pers"]), &mut StdRng::seed_from_u64(2)).unwrap();

    let known: Vec<_> = scores(&new).chunks(7).flat_map(|row| [0, 1, 2, 5, 6].map(|tag| row[tag])).collect();
    assert!(largest_difference(&known, &scores(&old)) < 1e-5);
}

#[test]
fn dropping_unused_subwords_and_centring_the_rest_changes_no_score() {
    let (old, mut new) = (tiny_model(), tiny_model());

    new.cut_vocabulary(["Bern"].into_iter(), 177).unwrap();
    new.center_embeddings().unwrap();

    assert_eq!([old.manifest.shape.vocabulary, new.manifest.shape.vocabulary], [179, 177]);
    assert!(largest_difference(&scores(&new), &scores(&old)) < 1e-4);
}

#[test]
fn the_word_that_saves_most_subwords_joins_the_vocabulary() {
    let mut model = tiny_model();

    model.enrich_vocabulary(["Bern", "LAUSANNE", "Lausanne", "Bern"].repeat(3).into_iter(), 1).unwrap();

    assert_eq!(model.word_encoder().unwrap().encode(["Lausanne", "Bern"]).unwrap().starts, [0, 1, 5]);
}
