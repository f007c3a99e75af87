//! Entity vectors after Ganea and Hofmann (2017): close to the words of an entity's page and of the contexts of the
//! links to it, and far from words at large.
//!
//! They train each vector on the unit sphere with a hinge loss. With a margin wide enough that every pair of words
//! counts, the optimum is the normalised difference of the two means, which a single pass over a dump can sum up.

use std::sync::Arc;

use dateline_vectors::WordVectors;
use serde::{Deserialize, Serialize};

/// The length of a stored vector.
const LENGTH: f32 = 127.0;

type Embed = dyn Fn(&str) -> Vec<f32> + Send + Sync;

/// Maps a text to the mean of its word vectors, less the mean of words at large.
#[derive(Clone)]
pub struct Embedder {
    pub id: String,
    pub embed: Arc<Embed>,
}

impl Embedder {
    /// The word vectors that the ranker uses.
    pub fn bundled() -> Self {
        Self { id: WordVectors::ID.to_owned(), embed: Arc::new(|text| WordVectors::bundled().embed(text).0.to_vec()) }
    }
}

/// A sum of the directions of texts. It is in integers, so that the order of adding does not matter.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Sum(Vec<i64>);

impl Sum {
    pub fn of(embedder: Option<&Embedder>, text: &str) -> Self {
        let vector = embedder.and_then(|embedder| scaled((embedder.embed)(text)));
        Self(vector.into_iter().flatten().map(|value| value.round() as i64).collect())
    }

    pub fn add(&mut self, other: &Self) {
        self.0.resize(self.0.len().max(other.0.len()), 0);
        self.0.iter_mut().zip(&other.0).for_each(|(sum, value)| *sum += value);
    }

    /// The direction that gives each of the parts the same weight, as `i8`. It is empty if all of them are.
    pub fn blend(parts: [&Self; 3]) -> Vec<u8> {
        let mut blend: Vec<f32> = Vec::new();
        for part in parts.iter().filter_map(|part| scaled(part.0.iter().map(|&value| value as f32).collect())) {
            blend.resize(part.len(), 0.0);
            blend.iter_mut().zip(part).for_each(|(sum, value)| *sum += value);
        }
        scaled(blend).into_iter().flatten().map(|value| (value.round() as i8).cast_unsigned()).collect()
    }
}

fn scaled(mut vector: Vec<f32>) -> Option<Vec<f32>> {
    let length = vector.iter().map(|value| value * value).sum::<f32>().sqrt();
    vector.iter_mut().for_each(|value| *value *= LENGTH / length);
    (length > 0.0).then_some(vector)
}
