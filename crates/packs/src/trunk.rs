//! The encoder under a pack's head while it is trained: frozen, or with its last blocks tuned.

use std::{cell::RefCell, collections::HashMap, ops::Range};

use anyhow::{Result, ensure};
use dateline_neural::{
    Backend, Batch, Encoder, Model, Probe, Weights, Window,
    backend::{Int8, Parameter, Torch, Training},
};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use tch::{Device, Kind, Tensor};

use crate::{Arrays, Dealer, Example, Finder, Mark, Sheet, Tally, applied::find_in_runs, deck::pieces};

const MEAN: &str = "fixed.mean";
const SCALE: &str = "fixed.scale";
/// How many words are read at once outside training, and how many the features are measured on.
const WORDS: usize = 2048;
/// So many stay in a core's cache.
const INT8_WINDOWS: usize = 4;
/// The most features that a frozen encoder keeps: a gigabyte.
const MEMORY: usize = 256 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tuning {
    /// How many of the encoder's last blocks are tuned. The others are shared with `recognize`.
    pub blocks: usize,
    /// Of the update to each of their matrices; 0 tunes the matrices whole.
    pub rank: usize,
    /// How many evenly spaced blocks, the last among them, give a word's features.
    pub taps: usize,
}

impl Tuning {
    /// More blocks than any encoder has.
    pub const ALL: usize = 99;

    pub fn check(self) -> Result<()> {
        ensure!(self.taps > 0, "`taps` must be at least 1");
        ensure!(self.rank <= 512, "`rank` must be at most 512; 0 tunes the matrices whole");
        Ok(())
    }

    fn frozen_blocks(self, model: &Model) -> usize {
        model.manifest.shape.encoder.blocks.saturating_sub(self.blocks)
    }

    fn depths(self, model: &Model) -> Vec<usize> {
        let blocks = model.manifest.shape.encoder.blocks;
        let taps = self.taps.min(blocks);
        (1..=taps).map(|tap| blocks * tap / taps).collect()
    }

    /// What the micro-batcher computes for a pack: its `layers` side by side, with the standardising folded in.
    pub(crate) fn probe(self, model: &Model, weights: &Weights, layers: &[&str]) -> Result<Probe> {
        let arrays = Arrays::load(weights, Device::Cpu);
        let joined =
            |part, axis| Tensor::cat(&Vec::from_iter(layers.iter().map(|it| &arrays[&format!("{it}.{part}")])), axis);
        let weight = joined("weight", 0) * &arrays[SCALE];
        let bias = joined("bias", 1) - arrays[MEAN].matmul(&weight.tr());
        let parts = weight.split(model.manifest.shape.encoder.width as i64, 1);
        Ok(Probe {
            branch: (self.blocks > 0)
                .then(|| model.updated(weights))
                .transpose()?
                .map(|it| (self.frozen_blocks(model), it)),
            taps: self.depths(model).into_iter().zip(parts.iter().map(|part| Torch::store(part).into())).collect(),
            bias: Torch::store(&bias).into(),
        })
    }
}

pub struct Trunk {
    pub dealer: Dealer,
    model: Model,
    tuning: Tuning,
    device: Device,
    backend: Torch,
    encoder: Body,
    /// The values that the tuned arrays began with.
    first: Weights,
    /// While the encoder is frozen, a window's features do not change.
    known: RefCell<HashMap<Window, Tensor>>,
}

enum Body {
    Torch(Encoder<Torch>),
    /// For a frozen encoder on the CPU, where it is several times faster.
    Int8(Encoder<Int8>),
}

/// For each depth, a row for each word outside the context.
fn tap<B: Backend>(encoder: &Encoder<B>, backend: &B, windows: &[&Window], depths: &[usize]) -> Vec<B::Rows> {
    let batch = Batch::from_iter(windows.iter().copied());
    let states = encoder.states(backend, &batch, None, depths);
    depths.iter().map(|depth| encoder.core_words(backend, &batch, *depth, &states[depth])).collect()
}

impl Trunk {
    pub fn new(model: &Model, tuning: Tuning, device: Device) -> Result<Self> {
        // The first factor of each low-rank update is drawn at random.
        tch::manual_seed(0);
        let training =
            Training { low_rank: tuning.rank, frozen_blocks: tuning.frozen_blocks(model), ..Training::default() };
        let mut backend = Torch::for_training(device, training);
        let encoder = match tuning.blocks == 0 && !device.is_cuda() {
            true => Body::Int8(Encoder::load(&mut Int8, model)?),
            false => Body::Torch(Encoder::load(&mut backend, model)?),
        };
        let (dealer, model, known) = (Dealer::new(model)?, model.clone(), RefCell::default());
        let mut trunk = Self { dealer, model, tuning, device, backend, encoder, first: Weights::default(), known };
        trunk.first = trunk.snapshot(&Arrays::new(device));
        Ok(trunk)
    }

    pub fn tuning(&self) -> Tuning {
        self.tuning
    }

    /// The number of a word's features.
    pub fn width(&self) -> i64 {
        (self.tuning.depths(&self.model).len() * self.model.manifest.shape.encoder.width) as i64
    }

    /// The encoder's parameters, then the head's.
    pub fn parameters(&self, head: &Arrays) -> Vec<Parameter> {
        let share = |it: &Parameter| Parameter { name: it.name.clone(), tensor: it.tensor.shallow_clone() };
        self.backend.parameters().iter().map(share).chain(head.parameters()).collect()
    }

    /// The values that the encoder and the head have now.
    pub fn snapshot(&self, head: &Arrays) -> Weights {
        let mut weights = Weights::default();
        self.backend.parameters().iter().for_each(|it| weights.insert(&it.name, Torch::store(&it.tensor)));
        head.store_in(&mut weights);
        weights
    }

    /// Goes back to a snapshot, and returns its head. What it lacks of the encoder is as it was at first.
    pub fn restore(&self, snapshot: &Weights) -> Result<Arrays> {
        for Parameter { name, tensor } in self.backend.parameters() {
            let stored = snapshot.get(name).or_else(|_| self.first.get(name))?;
            tensor.detach().f_copy_(&Tensor::from_slice(&stored.floats()).f_view_as(tensor)?)?;
        }
        Ok(Arrays::load(snapshot, self.device))
    }

    /// The head, and what differs from the model in the encoder: the arrays of a pack.
    pub fn export(&self, head: &Arrays) -> Weights {
        let mut weights = self.snapshot(head);
        for Parameter { name, tensor } in self.backend.parameters() {
            // The factors of a low-rank update are not in the model, and are a difference as they are.
            let old = self.model.weights.get(name).ok().map(|old| Torch::copy(old).to(self.device));
            let change = Torch::store(&old.map_or_else(|| tensor.detach(), |old| tensor.detach() - old));
            weights.insert(name, if change.rows > 1 { change.to_int8() } else { change });
        }
        weights
    }

    /// A row for each word, as the encoder gives it.
    pub fn raw_features<'a>(&self, windows: impl IntoIterator<Item = &'a Window>) -> Tensor {
        let windows: Vec<_> = windows.into_iter().collect();
        if self.tuning.blocks > 0 {
            return self.encode(&windows).to_kind(Kind::Float);
        }
        let mut known = self.known.borrow_mut();
        if known.keys().map(|window| window.core.len()).sum::<usize>() * self.width() as usize > MEMORY {
            known.clear();
        }
        let new: Vec<_> = windows.iter().copied().filter(|window| !known.contains_key(*window)).collect();
        if !new.is_empty() {
            let lengths: Vec<_> = new.iter().map(|window| window.core.len() as i64).collect();
            let features = self.encode(&new).to_kind(Torch::training_kind(self.device));
            known.extend(new.into_iter().cloned().zip(features.split_with_sizes(lengths, 0)));
        }
        Tensor::cat(&Vec::from_iter(windows.iter().map(|window| &known[*window])), 0).to_kind(Kind::Float)
    }

    fn encode(&self, windows: &[&Window]) -> Tensor {
        let (depths, width) = (self.tuning.depths(&self.model), self.model.manifest.shape.encoder.width as i64);
        match &self.encoder {
            Body::Torch(encoder) => Tensor::cat(&tap(encoder, &self.backend, windows, &depths), 1),
            Body::Int8(encoder) => {
                let tensor = |rows| Tensor::from_slice(&Int8.to_floats(rows)).view([-1, width]);
                let joined = |taps: Vec<_>| Tensor::cat(&Vec::from_iter(taps.into_iter().map(tensor)), 1);
                let parts = windows.par_chunks(INT8_WINDOWS).map(|part| joined(tap(encoder, &Int8, part, &depths)));
                Tensor::cat(&parts.collect::<Vec<_>>(), 0)
            }
        }
    }

    /// The raw features of the first few sheets.
    pub fn sample(&self, sheets: &[Sheet]) -> Tensor {
        tch::no_grad(|| self.raw_features(Sheet::batches(sheets, WORDS)[0].iter().map(|sheet| &sheet.window)))
    }

    /// Measures how to standardise the features of text like these sheets. A trained `layer` keeps its meaning.
    pub fn measure(&self, head: &mut Arrays, sheets: &[Sheet], layer: Option<&str>) {
        let features = self.sample(sheets);
        let mean = features.mean_dim(0, true, None);
        if let Some(layer) = layer.filter(|_| head.has(MEAN)) {
            head.set(&format!("{layer}.bias"), &head.linear(layer, &Self::standardize(head, &mean)));
        } else {
            let variances = (&features - &mean).square().mean_dim(0, true, None);
            head.set(SCALE, &(&variances + variances.mean(None) * 0.1 + 1e-6).rsqrt());
        }
        head.set(MEAN, &mean);
    }

    pub fn standardize(head: &Arrays, raw_features: &Tensor) -> Tensor {
        (raw_features - &head[MEAN]) * &head[SCALE]
    }

    /// The raw features of a batch in training, with dropout in the encoder if it is tuned.
    pub fn training_features(&self, sheets: &[Sheet]) -> Tensor {
        self.backend.set_dropout(if self.tuning.blocks > 0 { 0.1 } else { 0.0 });
        let raw = self.raw_features(sheets.iter().map(|sheet| &sheet.window));
        self.backend.set_dropout(0.0);
        raw
    }

    /// What the `layers` make of standardised features, side by side.
    pub fn rows(&self, head: &Arrays, layers: &[&str], features: &Tensor) -> Tensor {
        // On the CPU, a bf16 product is compiled anew for each number of rows.
        let (words, kind) = (features.size()[0], Torch::training_kind(self.device));
        let features = features.to_kind(kind).constant_pad_nd([0, 0, 0, (-words).rem_euclid(64)]);
        Tensor::cat(&Vec::from_iter(layers.iter().map(|layer| head.linear(layer, &features))), 1).narrow(0, 0, words)
    }

    /// The rows of some windows outside training.
    pub fn read(&self, head: &Arrays, layers: &[&str], windows: &[Window]) -> Tensor {
        let _no_grad = tch::no_grad_guard();
        let lengths: Vec<_> = windows.iter().map(|window| window.core.len()).collect();
        let rows = |piece: Range<usize>| {
            self.rows(head, layers, &Self::standardize(head, &self.raw_features(&windows[piece])))
        };
        Tensor::cat(&Vec::from_iter(pieces(&lengths, WORDS).into_iter().map(rows)), 0)
    }

    /// The examples with the marks that the head finds, in place of their own.
    pub fn label(&self, head: &Arrays, finder: &impl Finder, examples: &[Example]) -> Result<Vec<Example>> {
        let mut labelled: Vec<_> = examples.iter().map(Example::unmarked).collect();
        if examples.is_empty() {
            return Ok(labelled);
        }
        let rows = self.read(head, finder.layers(), &self.dealer.windows(examples)?);
        let lengths: Vec<_> = examples.iter().map(|example| example.words.len()).collect();
        for found in find_in_runs(finder, head, &rows, &lengths) {
            let kind = finder.types()[found.span.kind].clone();
            labelled[found.run].marks.push(Mark { words: found.span.words, kind });
        }
        Ok(labelled)
    }

    /// Adds to `tally` how the head does on the examples.
    pub fn score(&self, head: &Arrays, finder: &impl Finder, examples: &[Example], tally: &mut Tally) -> Result<()> {
        let labelled = self.label(head, finder, examples)?;
        examples.iter().zip(labelled).for_each(|(gold, found)| tally.add(&gold.marks, &found.marks));
        Ok(())
    }
}
