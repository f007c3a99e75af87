//! The loss of one episode, in training on a source corpus and in fine-tuning on the user's examples alike.

use std::ops::Range;

use anyhow::Result;
use dateline_neural::{
    backend::{Parameter, Torch},
    train::{Loss, Task},
};
use dateline_packs::{Arrays, Finder, Sheet, Trunk};
use tch::Tensor;

use crate::{
    Head,
    extractor::{IMPOSSIBLE, span_loss},
    prototypes::Support,
};

/// The tagger's loss is a mean over words, of which few are hard; the others are means over windows and spans.
const TAGGER_WEIGHT: f64 = 10.0;
const FEWEST_NEGATIVES: usize = 4;

pub struct Episode {
    pub sheets: Vec<Sheet>,
    /// For each type, whether its spans count as none of the types this time.
    pub hidden: Vec<bool>,
}

/// Spans among the words of some sheets, each with its type or none.
pub struct Labelled {
    pub spans: Vec<Range<usize>>,
    pub kinds: Vec<Option<usize>>,
}

impl Labelled {
    /// The marked spans of the sheets, then the unmarked ones that look most like a mention.
    ///
    /// Without the extractor's `band`, every span is one word.
    pub fn new(head: &Head, sheets: &[Sheet], band: Option<&Tensor>) -> Self {
        let (mut spans, mut kinds, mut free) = (Vec::new(), Vec::new(), Vec::new());
        for sheet in sheets {
            let first = free.len();
            free.resize(first + sheet.words.len(), true);
            for span in &sheet.spans {
                let words = first + span.words.start..first + span.words.end;
                free[words.clone()].fill(false);
                match band {
                    Some(_) => spans.push(words),
                    None => spans.extend(words.map(|word| word..word + 1)),
                }
                kinds.resize(spans.len(), Some(span.kind));
            }
        }
        let wanted = spans.len().max(FEWEST_NEGATIVES);
        if let Some(band) = band {
            // A span that overlaps a marked one has its embedding too, and is the extractor's to reject.
            let scores = Torch::floats(band);
            let is_negative =
                |&cell: &usize| scores[cell] > IMPOSSIBLE as f32 && free[head.span_of(cell)].iter().all(|&it| it);
            let ranked =
                Torch::floats(&band.detach().view(-1).topk((40 * wanted).min(scores.len()) as i64, 0, true, true).1);
            spans.extend(
                ranked.iter().map(|&cell| cell as usize).filter(is_negative).take(wanted).map(|it| head.span_of(it)),
            );
        } else {
            let outside = (0..free.len()).filter(|&word| free[word]).map(|word| word..word + 1);
            spans.extend(outside.step_by(free.len().div_ceil(3 * wanted)));
        }
        kinds.resize(spans.len(), None);
        Self { spans, kinds }
    }
}

pub struct Episodes<'a> {
    pub trunk: &'a Trunk,
    pub head: &'a Head,
    pub arrays: &'a Arrays,
    pub parameters: Vec<Parameter>,
}

impl Task for Episodes<'_> {
    type Batch = Episode;

    fn parameters(&self) -> &[Parameter] {
        &self.parameters
    }

    fn loss(&self, Episode { sheets, hidden }: &Episode) -> Loss {
        let Self { trunk, head, arrays, .. } = *self;
        let features = Trunk::standardize(arrays, &trunk.training_features(sheets)).dropout(head.recipe.dropout, true);
        let rows = trunk.rows(arrays, head.layers(), &features);
        let lengths = Sheet::lengths(sheets);
        let band = head.recipe.extractor.then(|| head.band(arrays, &rows, &lengths));
        let Labelled { spans, kinds } = Labelled::new(head, sheets, band.as_ref());

        let shown: Vec<_> = kinds.iter().map(|kind| kind.filter(|&kind| !hidden[kind])).collect();
        let support = Support::new(head.embed(arrays, &rows, &spans), &shown, hidden.len());
        let mut objective = support.episode_loss(arrays, head.recipe.prototypes);
        if let Some(band) = &band {
            let marked = spans.iter().zip(&kinds).filter_map(|(words, kind)| kind.and(head.cell(words)));
            let gold = band.zeros_like().view(-1).index_fill(0, &arrays.indices(marked), 1.0).view_as(band);
            objective += span_loss(band, &gold, &lengths);
        }
        let mut value = objective.double_value(&[]) as f32;
        if let Some(tagging) = head.tagging() {
            let loss = tagging.loss(arrays, &head.tag_scores(arrays, tagging, &rows, 0.0), sheets);
            objective += loss.objective * TAGGER_WEIGHT;
            value += loss.value * TAGGER_WEIGHT as f32;
        }
        Loss { objective, value }
    }

    fn evaluate(&self) -> Result<String> {
        Ok(String::new())
    }
}
