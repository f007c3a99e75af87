//! A tag for each word, scored by a CRF or by a plain softmax.

use std::ops::Range;

use dateline_neural::{Crf, Expectations, Tag, backend::Torch, train::Loss};
use tch::{Kind, Reduction, Tensor};

use crate::{Arrays, Sheet, example::outermost_tags};

const TRANSITIONS: &str = "tagging.transitions";
const SPREAD: &str = "fixed.tags";
/// The transitions are few, and must move further in a short training than the weights beside them.
const TRANSITION_GAIN: f64 = 10.0;
/// Nearly every word is outside any span.
const OUTSIDE_SCORE: f32 = 3.0;

#[derive(Clone, Copy)]
pub struct Tagging {
    pub types: usize,
    pub crf: bool,
}

impl Tagging {
    fn tags(self) -> usize {
        2 * self.types + 1
    }

    /// The width of its input: a column for each tag, for each type, for first words and for later words.
    ///
    /// Through the shared columns, a rare type learns its boundaries from the others.
    pub fn columns(self) -> i64 {
        (self.tags() + self.types + 2) as i64
    }

    pub fn initialize(self, arrays: &mut Arrays) {
        let (tags, mut spread) = (self.tags(), vec![0.0f32; self.columns() as usize * self.tags()]);
        for tag in (0..tags).map(Tag) {
            let shared = tag.kind().map(|kind| [tags + kind, tags + self.types + usize::from(tag.continues())]);
            shared.into_iter().flatten().chain([tag.0]).for_each(|column| spread[column * tags + tag.0] = 1.0);
        }
        arrays.set(SPREAD, &Tensor::from_slice(&spread).view([-1, tags as i64]));
        if self.crf {
            arrays.fill(TRANSITIONS, [tags as i64; 2], 0.0);
        }
    }

    /// A row of tag scores for each row of input. `lean` lowers the score of being outside any span.
    pub fn scores(self, arrays: &Arrays, input: &Tensor, lean: f64) -> Tensor {
        let outside = arrays[SPREAD].narrow(0, 0, 1) * (f64::from(OUTSIDE_SCORE) - lean);
        input.matmul(&arrays[SPREAD]) + outside
    }

    /// Without a CRF, this one only forbids impossible orders of tags.
    pub fn decoder(self, arrays: &Arrays) -> Crf {
        let learned = self.crf.then(|| Torch::floats(&(&arrays[TRANSITIONS] * TRANSITION_GAIN)));
        Crf::new(self.tags(), &learned.unwrap_or_else(|| vec![0.0; self.tags().pow(2)]))
    }

    /// The scores of a run of words that no span enters from before.
    pub fn open(self, decoder: &Crf, scores: &[f32], words: Range<usize>) -> Vec<f32> {
        let mut scores = scores[words.start * self.tags()..words.end * self.tags()].to_vec();
        decoder.open(&mut scores);
        scores
    }

    /// The negative log-likelihood of the sheets' tags, for each word.
    pub fn loss(self, arrays: &Arrays, scores: &Tensor, sheets: &[Sheet]) -> Loss {
        let paths = sheets.iter().map(|sheet| outermost_tags(&sheet.spans, sheet.words.len()));
        if !self.crf {
            let gold = arrays.indices(paths.flatten().map(|tag| tag.0));
            let objective = scores.cross_entropy_loss(&gold, None::<Tensor>, Reduction::Mean, -1, 0.0);
            return Loss { value: objective.double_value(&[]) as f32, objective };
        }
        let (decoder, values) = (self.decoder(arrays), Torch::floats(scores));
        let (mut total, mut by_scores, mut by_transitions) = (0.0, Vec::new(), vec![0.0; self.tags().pow(2)]);
        for path in paths {
            let values = &values[by_scores.len()..][..path.len() * self.tags()];
            let (loss, gradient) = decoder.loss(values, &Expectations::of_path(&path, self.tags()));
            total += loss;
            by_scores.extend(gradient.tags);
            by_transitions.iter_mut().zip(gradient.transitions).for_each(|(sum, part)| *sum += part);
        }
        // The CRF works out its own gradient. A product with that hands it to libtorch's backward pass.
        let product = |input: &Tensor, gradient: &[f32]| {
            (input.view(-1) * Tensor::from_slice(gradient).to(input.device())).sum(Kind::Float)
        };
        let objective = product(scores, &by_scores) + product(&arrays[TRANSITIONS], &by_transitions) * TRANSITION_GAIN;
        let words = scores.size()[0];
        Loss { objective: objective / words, value: total / words as f32 }
    }
}
