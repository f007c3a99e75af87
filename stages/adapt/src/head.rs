//! From a word's features to its tag: the fusion with the source domain's nodes, then a CRF.

use dateline_neural::{TypedSpan, backend::Torch};
use dateline_packs::{Arrays, Example, Finder, Found, Tagging, Tuning, unit_rows};
use rand::Rng;
use tch::Tensor;

use crate::Recipe;

const TAGS: &str = "words.tags";
/// Projects words, and the source's nodes with them, to the space in which the domains are aligned and fused.
pub(crate) const NODES: &str = "words.nodes";
/// The source's nodes in that space, as training left them.
pub(crate) const SOURCE: &str = "fixed.fusion.source";
const WIDTH: i64 = 64;
const HEADS: i64 = 4;
/// Multiplies the cosines by which a word chooses the source node that its gate lets through.
const SHARPNESS: f64 = 10.0;
/// Of a span, over all of the CRF's paths. Above a half, no two spans that have it can overlap.
const LEAST_PROBABILITY: f32 = 0.501;

#[derive(Clone)]
pub struct Head {
    pub(crate) recipe: Recipe,
    types: Vec<String>,
}

impl Head {
    pub fn new(recipe: Recipe, examples: &[Example]) -> Self {
        Self { recipe, types: Example::types(examples) }
    }

    pub(crate) fn tagging(&self) -> Tagging {
        Tagging { types: self.types.len(), crf: self.recipe.crf }
    }

    pub(crate) fn initialize(&self, arrays: &mut Arrays, features: i64, rng: &mut impl Rng) {
        let tagging = self.tagging();
        tagging.initialize(arrays);
        arrays.draw_linear(TAGS, features, tagging.columns(), 0.0, rng);
        if self.layers().contains(&NODES) {
            arrays.draw_linear(NODES, features, WIDTH, 1.0, rng);
        }
        if self.recipe.fusion {
            for part in ["queries", "keys", "values", "attended", "gate"] {
                arrays.draw_linear(&format!("fusion.{part}"), WIDTH, WIDTH, 1.0, rng);
            }
            arrays.draw_linear("fusion.mix", 4 * WIDTH, WIDTH, 1.0, rng);
            arrays.draw_linear("fusion.tags", WIDTH, tagging.columns(), 0.0, rng);
        }
    }

    /// The words in the space of [`NODES`].
    pub(crate) fn nodes(&self, rows: &Tensor) -> Tensor {
        rows.narrow(1, self.tagging().columns(), WIDTH)
    }

    /// A linear map of a word's own features and of their fusion with `source`, side by side.
    pub(crate) fn scores(&self, arrays: &Arrays, rows: &Tensor, source: Option<&Tensor>) -> Tensor {
        let mut input = rows.narrow(1, 0, self.tagging().columns());
        if let Some(source) = source.filter(|_| self.recipe.fusion) {
            input = &input + arrays.linear("fusion.tags", &fuse(arrays, &self.nodes(rows), source));
        }
        self.tagging().scores(arrays, &input, 0.0)
    }
}

/// Equations 11 to 13.
fn fuse(arrays: &Arrays, words: &Tensor, source: &Tensor) -> Tensor {
    let layer = |name: &str, input: &Tensor| arrays.linear(&format!("fusion.{name}"), input);
    let heads = |name: &str, input: &Tensor| layer(name, input).view([-1, HEADS, WIDTH / HEADS]).transpose(0, 1);
    let affinities = heads("queries", words).matmul(&heads("keys", source).transpose(1, 2));
    let mixed = (affinities / ((WIDTH / HEADS) as f64).sqrt()).softmax(2, None).matmul(&heads("values", source));
    let attended = layer("attended", &mixed.transpose(0, 1).reshape([-1, WIDTH]));

    // The gate needs a source vector for each word: that of the nodes which the word resembles.
    let nearest = (unit_rows(words).matmul(&unit_rows(source).tr()) * SHARPNESS).softmax(1, None).matmul(source);
    let gated = layer("gate", words).sigmoid() * nearest;
    layer("mix", &Tensor::cat(&[&attended, &(&attended - &gated).abs(), &(&attended * &gated), &gated], 1)).gelu("none")
}

impl Finder for Head {
    fn types(&self) -> &[String] {
        &self.types
    }

    fn tuning(&self) -> Tuning {
        self.recipe.tuning
    }

    fn layers(&self) -> &'static [&'static str] {
        if self.recipe.fusion || self.recipe.transport { &[TAGS, NODES] } else { &[TAGS] }
    }

    fn find(&self, arrays: &Arrays, rows: &Tensor, lengths: &[usize]) -> Vec<Found> {
        let scores = Torch::floats(&self.scores(arrays, rows, self.recipe.fusion.then(|| &arrays[SOURCE])));
        let (decoder, mut start, mut found) = (self.tagging().decoder(arrays), 0, Vec::new());
        for (run, length) in lengths.iter().enumerate() {
            let scores = self.tagging().open(&decoder, &scores, start..start + length);
            let posterior = decoder.posterior(&scores);
            let spans = if self.recipe.crf {
                posterior.spans(LEAST_PROBABILITY)
            } else {
                let spans = TypedSpan::read(&decoder.best_path(&scores)).into_iter();
                spans.map(|span| (span.clone(), posterior.span_probability(&span))).collect()
            };
            found.extend(spans.into_iter().map(|(span, confidence)| Found { run, span, confidence }));
            start += length;
        }
        found
    }
}
