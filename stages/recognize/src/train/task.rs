//! The model in training: its loss on a step, and its scores on the development files.

use anyhow::Result;
use dateline_document::Mention;
use dateline_neural::{
    Backend, Batch, Crf, Input, Model, TagSet, Tagger,
    backend::{self, Named, Parameter, Torch},
    train::{Loss, Task},
};
use dateline_score::Counts;
use rayon::prelude::*;
use tch::{Device, Kind, Reduction, Tensor};

use super::{
    Corpus, Recipe,
    feed::Step,
    loss::{Criterion, Gradient},
    recipe::Training,
    teacher::Teachers,
};
use crate::{calibration, decode::Decoder};

const WINDOWS_A_DEV_BATCH: usize = 32;

pub struct Tagging<'a> {
    model: Model,
    tagger: Tagger<Torch>,
    /// Those of each layer's CRF.
    transitions: Vec<Tensor>,
    teachers: Option<&'a Teachers>,
    dev: &'a [Corpus],
    settings: Training,
}

/// How the model does on the coarse layer of one file, counting only the types that the file has.
#[derive(Default)]
struct Verdicts {
    counts: Counts,
    /// The confidence of each mention found, and whether it was right.
    mentions: Vec<(f32, bool)>,
}

impl<'a> Tagging<'a> {
    pub fn new(
        model: Model,
        recipe: &Recipe,
        teachers: Option<&'a Teachers>,
        dev: &'a [Corpus],
        device: Device,
    ) -> Result<Self> {
        let training = backend::Training {
            low_rank: recipe.network.low_rank,
            embeddings: recipe.training.embedding_learning_rate > 0.0,
            round_embeddings: recipe.vocabulary.is_some(),
            frozen_blocks: recipe.training.frozen_layers,
        };
        tch::manual_seed(recipe.training.seed.cast_signed());
        let mut tagger = Tagger::load(Torch::for_training(device, training), &model)?;
        let load = |layer: &TagSet| {
            let name = layer.transitions_name();
            Ok(tagger.backend.load(Named { name: &name, stored: model.weights.get(&name)? }, Kind::Float))
        };
        let transitions = model.manifest.layers.iter().map(load).collect::<Result<_>>()?;
        Ok(Self { model, tagger, transitions, teachers, dev, settings: recipe.training })
    }

    pub fn backend(&self) -> &Torch {
        &self.tagger.backend
    }

    /// The model with the weights that training has reached.
    pub fn into_model(mut self) -> Model {
        for Parameter { name, tensor } in self.tagger.backend.parameters() {
            self.model.weights.insert(name, Torch::store(tensor));
        }
        self.model
    }

    /// Fits the mentions' confidence to how often they are right in the development files.
    pub fn calibrate(&mut self) -> Result<()> {
        let _no_grad = tch::no_grad_guard();
        let mentions: Vec<_> = self.verdicts()?.into_iter().flat_map(|file| file.mentions).collect();
        self.model.manifest.calibration = calibration::fit(&mentions);
        Ok(())
    }

    /// `transitions` are those of all layers, one after another.
    fn crfs(&self, mut transitions: &[f32]) -> Vec<Crf> {
        let crf = |tags: usize| Crf::new(tags, transitions.split_off(..tags * tags).unwrap_or_default());
        self.model.manifest.layers.iter().map(TagSet::tag_count).map(crf).collect()
    }

    fn verdicts(&self) -> Result<Vec<Verdicts>> {
        self.tagger.backend.set_dropout(0.0);
        let (manifest, encoder) = (&self.model.manifest, self.model.word_encoder()?);
        let decoder =
            Decoder::new(manifest, self.crfs(&Vec::from_iter(self.transitions.iter().flat_map(Torch::floats))))?;
        let judge = |Corpus { documents, .. }: &Corpus| {
            let inputs = documents.iter().map(|document| Input::new(document, &encoder)).collect::<Result<Vec<_>>>()?;
            let windows: Vec<_> = inputs.iter().flat_map(|input| input.windows(manifest)).collect();
            let batches = windows.chunks(WINDOWS_A_DEV_BATCH).map(Batch::from_iter);
            let rows: Vec<f32> = batches.flat_map(|batch| self.tagger.scores(&batch)).collect();
            let is_labelled = |kind: &str| documents.iter().flat_map(|it| &it.mentions).any(|gold| gold.kind == kind);

            let (mut verdicts, mut rows) = (Verdicts::default(), &rows[..]);
            for (document, input) in documents.iter().zip(&inputs) {
                let rows = rows.split_off(..input.spans.len() * manifest.tag_count()).unwrap_or_default();
                let mut found = decoder.mentions(input, rows);
                found.retain(|mention| is_labelled(&mention.kind));
                let key = |mention: &Mention| (input.words(mention.span), mention.kind.clone());
                let gold: Vec<_> = document.mentions.iter().map(key).collect();
                verdicts.counts += Counts::exact(&gold, &Vec::from_iter(found.iter().map(key)));
                verdicts.mentions.extend(found.iter().map(|it| (it.confidence, gold.contains(&key(it)))));
            }
            Ok(verdicts)
        };
        self.dev.iter().map(judge).collect()
    }

    /// The CRFs' loss summed over the step. `outputs` holds the scores of its words, then the transitions.
    fn judge(&self, step: &Step, outputs: &[f32], taught: Option<&[f32]>) -> Gradient {
        let (manifest, words) = (&self.model.manifest, step.student.core_words.len());
        let (width, temperature) = (manifest.tag_count(), self.settings.temperature);
        let crfs = self.crfs(&outputs[words * width..]);
        let criterion = Criterion {
            manifest,
            crfs: &crfs,
            soft_crfs: &Vec::from_iter(crfs.iter().map(|crf| crf.softened(temperature))),
            teacher_crfs: self.teachers.map_or(&[], |teachers| &teachers.crfs),
            temperature,
        };
        let mut end = 0;
        let places = Vec::from_iter(step.samples.iter().map(|sample| {
            end += sample.tokens.len();
            (sample, end - sample.tokens.len()..end)
        }));
        let gradients = places.into_par_iter().map(|(sample, place)| {
            let taught = taught.map(|rows| &rows[place.start * rows.len() / words..place.end * rows.len() / words]);
            criterion.judge(sample, &outputs[place.start * width..place.end * width], taught)
        });
        // Summed in order, so that the result does not depend on the threads.
        gradients.collect::<Vec<_>>().into_iter().reduce(Gradient::followed_by).expect("a step has a passage")
    }
}

impl Task for Tagging<'_> {
    type Batch = Step;

    fn parameters(&self) -> &[Parameter] {
        self.tagger.backend.parameters()
    }

    fn loss(&self, step: &Step) -> Loss {
        let (Tagger { backend, encoder, head }, batch) = (&self.tagger, &step.student);
        let lesson = self.teachers.map(|teachers| teachers.teach(&step.teachers));
        backend.set_dropout(self.settings.dropout);
        let states = encoder.forward(backend, batch);
        let scores = head.forward(backend, &states, batch).to_kind(Kind::Float);
        let distance = lesson.as_ref().filter(|_| self.settings.states > 0.0).map(|lesson| {
            let states = backend.select(&states, &batch.core_words);
            states.mse_loss(&lesson.states, Reduction::Mean) * self.settings.states
        });

        // The CRFs work out their own gradients. A product with those hands them to libtorch's backward pass.
        let outputs = [&scores].into_iter().chain(&self.transitions).map(|output| output.view(-1));
        let outputs = Tensor::cat(&Vec::from_iter(outputs), 0);
        let taught = lesson.map(|lesson| Torch::floats(&lesson.scores));
        let Gradient { loss, scores, transitions } = self.judge(step, &Torch::floats(&outputs), taught.as_deref());
        let words = batch.core_words.len() as f64;
        let value = f64::from(loss) / words + distance.as_ref().map_or(0.0, |distance| distance.double_value(&[]));
        let objective = outputs.dot(&backend.upload(&[scores, transitions].concat())) / words;
        Loss { objective: distance.into_iter().fold(objective, |sum, distance| sum + distance), value: value as f32 }
    }

    fn evaluate(&self) -> Result<String> {
        let files = self.dev.iter().zip(self.verdicts()?);
        let scores = Vec::from_iter(files.map(|(corpus, it)| format!("{} {:.3}", corpus.name, it.counts.f1())));
        Ok(if scores.is_empty() { "no dev files".to_owned() } else { format!("dev F1: {}", scores.join(", ")) })
    }
}
