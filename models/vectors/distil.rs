//! Distils the table of word vectors from a multilingual sentence encoder. `build.sh` runs it.
//!
//! Each word is encoded alone, as a sentence. The results are centred and cut to their principal components.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashMap},
    env, fs,
    path::PathBuf,
};

use anyhow::{Result, bail};
use dateline_formats::{ReadOptions, read_paths};
use dateline_neural::{Batch, Encoder, Source, backend::Torch};
use dateline_vectors::{DIMENSIONS, Vector, Word, WordVectors, key};
use tch::{Device, Kind, Tensor};

const ENCODER: &str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2";
/// How many words come from the corpora, and how many from the list of modern English that descriptions need.
const FROM_CORPORA: usize = 36_000;
const FROM_LIST: usize = 18_000;
/// A word with this share of the corpora has half the weight of a rare one.
const HALF_WEIGHT: f32 = 1e-4;
const BATCH: usize = 256;

/// A word in its commonest spelling, and its weight.
type Entry = (String, f32);

fn main() -> Result<()> {
    let arguments: Vec<PathBuf> = env::args_os().skip(1).map(PathBuf::from).collect();
    let [output, list, corpora @ ..] = &arguments[..] else { bail!("usage: distil-vectors OUTPUT WORDS CORPUS...") };
    let vocabulary = vocabulary(&fs::read_to_string(list)?, corpora)?;
    let _inference = tch::no_grad_guard();
    let states = encode(vocabulary.values().map(|(spelling, _)| spelling.as_str()))?;
    let values = Vec::<f32>::try_from(reduce(&states).flatten(0, -1))?;
    let words = vocabulary.into_iter().zip(values.as_chunks().0);
    let words = words.map(|((key, (_, weight)), &values)| (key, Word { vector: Vector(values), weight })).collect();
    Ok(fs::write(output, WordVectors::write(&words))?)
}

fn is_word(text: &str) -> bool {
    text.chars().count() > 2 && text.chars().all(char::is_alphabetic)
}

fn vocabulary(list: &str, corpora: &[PathBuf]) -> Result<BTreeMap<String, Entry>> {
    let mut spellings = HashMap::<String, BTreeMap<String, u32>>::new();
    for document in read_paths(corpora, &ReadOptions::default()) {
        for word in dateline_document::words(&document?.text).iter().filter(|word| is_word(word.text)) {
            *spellings.entry(key(word.text)).or_default().entry(word.text.to_owned()).or_default() += 1;
        }
    }
    let mut counted: Vec<_> = spellings.iter().map(|(key, all)| (Reverse(all.values().sum::<u32>()), key)).collect();
    counted.sort_unstable();
    let total: f32 = counted.iter().map(|(count, _)| count.0 as f32).sum();

    let listed = list.lines().filter(|word| is_word(word) && word.is_ascii()).take(FROM_LIST);
    let mut vocabulary: BTreeMap<_, _> = listed.map(|word| (key(word), (word.to_owned(), 1.0))).collect();
    for (Reverse(count), key) in counted.into_iter().take(FROM_CORPORA) {
        let spelling = spellings[key].iter().max_by_key(|&(_, count)| count).map_or(key, |(spelling, _)| spelling);
        vocabulary.insert(key.clone(), (spelling.clone(), HALF_WEIGHT / (HALF_WEIGHT + count as f32 / total)));
    }
    Ok(vocabulary)
}

/// A row for each word: the mean of the encoder's last states.
fn encode<'a>(words: impl Iterator<Item = &'a str>) -> Result<Tensor> {
    let model = Source::find(ENCODER.as_ref())?.load()?;
    let subwords = model.word_encoder()?.encode(words)?;
    let mut backend = Torch::for_inference(Device::Cpu, Torch::training_kind(Device::Cpu));
    let encoder = Encoder::load(&mut backend, &model)?;

    let [open, close] = subwords.frame;
    let framed =
        subwords.starts.array_windows().map(|&[start, end]| [&[open], &subwords.ids[start..end], &[close]].concat());
    let mut sentences: Vec<(usize, Vec<u32>)> = framed.enumerate().collect();
    sentences.sort_by_key(|(_, ids)| ids.len());
    let states =
        Tensor::zeros([sentences.len() as i64, model.manifest.shape.encoder.width as i64], (Kind::Float, Device::Cpu));
    for chunk in sentences.chunk_by(|a, b| a.1.len() == b.1.len()).flat_map(|alike| alike.chunks(BATCH)) {
        let ids: Vec<u32> = chunk.iter().flat_map(|(_, ids)| ids).copied().collect();
        let length = chunk[0].1.len();
        let batch = Batch {
            casings: vec![0; ids.len()],
            word_rows: (0..ids.len() as u32).collect(),
            subwords: ids,
            subword_counts: vec![length; chunk.len()],
            ..Batch::default()
        };
        let rows = encoder.forward(&backend, &batch).reshape([chunk.len() as i64, length as i64, -1]);
        let positions: Vec<i64> = chunk.iter().map(|&(position, _)| position as i64).collect();
        let _ = states.shallow_clone().index_copy_(
            0,
            &Tensor::from_slice(&positions),
            &rows.mean_dim(1, false, Kind::Float),
        );
    }
    Ok(states)
}

/// The principal components, whitened so that the first few do not decide every comparison.
fn reduce(states: &Tensor) -> Tensor {
    let directions = states / states.norm_scalaropt_dim(2, [1], true);
    let centred = &directions - directions.mean_dim(0, true, Kind::Float);
    let (_, variances, axes) = centred.tr().matmul(&centred).svd(true, true);
    let kept = DIMENSIONS as i64;
    centred.matmul(&axes.narrow(1, 0, kept)) / variances.narrow(0, 0, kept).sqrt()
}
