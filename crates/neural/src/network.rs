//! The one definition of the network: a BERT encoder over subwords, then stacked blocks and tag scores over words.

use std::{cell::OnceCell, collections::BTreeMap};

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use crate::{
    Backend, Batch, Manifest, Model, Weights,
    backend::{Activation, Named},
    subwords::CASINGS,
};

pub(crate) const SUBWORD_TABLE: &str = "encoder.subwords";
pub(crate) const POSITION_TABLE: &str = "encoder.positions";
pub(crate) const CASING_TABLE: &str = "encoder.casings";
pub(crate) const STACK_POSITION_TABLE: &str = "stack.positions";
pub(crate) const SCORES: &str = "stack.scores";

/// The sizes of a stack of Transformer blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BlockShape {
    pub blocks: usize,
    pub width: usize,
    pub heads: usize,
    /// After pruning, `heads * head_size` is less than `width`.
    pub head_size: usize,
    /// The units of the feed-forward layer.
    pub inner: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shape {
    pub vocabulary: usize,
    pub encoder: BlockShape,
    /// How many of the encoder's blocks see every subword. The later ones see only the first subword of each word.
    pub subword_blocks: usize,
    /// `None` in a checkpoint from elsewhere, which scores the encoder's states as they are.
    pub stack: Option<BlockShape>,
    /// Of layer normalisation.
    pub epsilon: f32,
}

/// Hands arrays to a backend once their sizes are checked, so that no operation can go out of bounds.
struct Loader<'a, B> {
    backend: &'a mut B,
    weights: &'a Weights,
    epsilon: f32,
}

impl<B: Backend> Loader<'_, B> {
    fn linear(&mut self, name: &str, inputs: usize, outputs: usize) -> Result<B::Linear> {
        let (weight, bias) = (format!("{name}.weight"), format!("{name}.bias"));
        let weight = Named { name: &weight, stored: self.weights.sized(&weight, outputs, inputs)? };
        Ok(self.backend.load_linear(weight, Named { name: &bias, stored: self.weights.sized(&bias, 1, outputs)? }))
    }

    fn norm(&mut self, name: &str, width: usize) -> Result<B::Norm> {
        let (gain, bias) = (format!("{name}.gain"), format!("{name}.bias"));
        let gain = Named { name: &gain, stored: self.weights.sized(&gain, 1, width)? };
        let bias = Named { name: &bias, stored: self.weights.sized(&bias, 1, width)? };
        Ok(self.backend.load_norm(gain, bias, self.epsilon))
    }

    fn table(&mut self, name: &str, rows: usize, width: usize) -> Result<B::Table> {
        Ok(self.backend.load_table(Named { name, stored: self.weights.sized(name, rows, width)? }))
    }

    fn blocks(&mut self, prefix: &str, shape: BlockShape) -> Result<Vec<Block<B>>> {
        let BlockShape { blocks, width, heads, head_size, inner } = shape;
        ensure!([width, heads, head_size, inner].iter().all(|&size| size > 0), "a size of the {prefix} is zero");
        let block = |index| {
            Ok(Block {
                heads,
                projections: self.linear(&format!("{prefix}.{index}.projections"), width, 3 * heads * head_size)?,
                merge: self.linear(&format!("{prefix}.{index}.merge"), heads * head_size, width)?,
                attention_norm: self.norm(&format!("{prefix}.{index}.attention_norm"), width)?,
                expand: self.linear(&format!("{prefix}.{index}.expand"), width, inner)?,
                contract: self.linear(&format!("{prefix}.{index}.contract"), inner, width)?,
                output_norm: self.norm(&format!("{prefix}.{index}.output_norm"), width)?,
            })
        };
        (0..blocks).map(block).collect()
    }
}

struct Block<B: Backend> {
    heads: usize,
    projections: B::Linear,
    merge: B::Linear,
    attention_norm: B::Norm,
    expand: B::Linear,
    contract: B::Linear,
    output_norm: B::Norm,
}

impl<B: Backend> Block<B> {
    /// With `wanted`, only those rows are finished and returned; the others are still attended to.
    fn forward(&self, backend: &B, input: &B::Rows, layout: &B::Layout, wanted: Option<&[u32]>) -> B::Rows {
        let projections = backend.linear(input, &self.projections, Activation::None);
        let mixed = backend.attend(&projections, self.heads, layout);
        let selected = wanted.map(|rows| (backend.select(input, rows), backend.select(&mixed, rows)));
        let (input, mixed) = selected.as_ref().map_or((input, &mixed), |(input, mixed)| (input, mixed));
        let merged = backend.linear(mixed, &self.merge, Activation::None);
        let attended = backend.add_norm(merged, input, &self.attention_norm);
        let inner = backend.linear(&attended, &self.expand, Activation::Gelu);
        backend.add_norm(backend.linear(&inner, &self.contract, Activation::None), &attended, &self.output_norm)
    }
}

/// BERT, with one more embedding for the letter case that a word had on the page.
pub struct Encoder<B: Backend> {
    subwords: B::Table,
    casings: B::Table,
    positions: B::Table,
    norm: B::Norm,
    blocks: Vec<Block<B>>,
    subword_blocks: usize,
}

impl<B: Backend> Encoder<B> {
    pub fn load(backend: &mut B, model: &Model) -> Result<Self> {
        let Manifest { shape, window, .. } = model.manifest;
        ensure!((1..=shape.encoder.blocks).contains(&shape.subword_blocks), "the encoder's layers do not add up");
        let mut load = Loader { backend, weights: &model.weights, epsilon: shape.epsilon };
        let width = shape.encoder.width;
        Ok(Self {
            subwords: load.table(SUBWORD_TABLE, shape.vocabulary, width)?,
            casings: load.table(CASING_TABLE, CASINGS, width)?,
            positions: load.table(POSITION_TABLE, window.subwords, width)?,
            norm: load.norm("encoder.norm", width)?,
            blocks: load.blocks("encoder", shape.encoder)?,
            subword_blocks: shape.subword_blocks,
        })
    }

    /// The last hidden state at the first subword of each word, context included.
    pub fn forward(&self, backend: &B, batch: &Batch) -> B::Rows {
        self.states(backend, batch, None, &[self.blocks.len()]).pop_last().expect("the encoder has a block").1
    }

    /// The states after each of the `wanted` numbers of blocks. With `from`, it goes on from the states that another
    /// encoder had after so many blocks, and gives only the later ones.
    pub fn states(
        &self,
        backend: &B,
        batch: &Batch,
        from: Option<(usize, &B::Rows)>,
        wanted: &[usize],
    ) -> BTreeMap<usize, B::Rows> {
        let (first, mut states) = (from.map_or(0, |(depth, _)| depth), BTreeMap::new());
        if from.is_none() {
            let contents = backend.embed(&[(&self.subwords, &batch.subwords), (&self.casings, &batch.casings)]);
            let positions = backend.embed(&[(&self.positions, &positions(&batch.subword_counts))]);
            states.insert(0, backend.add_norm(contents, &positions, &self.norm));
        }
        // The framing tokens stay, since a head with nothing to say attends to them.
        let (framed, layouts) = (batch.framed_words(), [OnceCell::new(), OnceCell::new()]);
        for depth in first + 1..=wanted.iter().copied().max().unwrap_or(0) {
            let on_words = depth > self.subword_blocks;
            let lengths = if on_words { &framed.counts } else { &batch.subword_counts };
            let layout = layouts[usize::from(on_words)].get_or_init(|| backend.layout(lengths));
            let rows = match (depth == self.blocks.len(), on_words) {
                (true, true) => Some(&framed.words[..]),
                (true, false) => Some(&batch.word_rows[..]),
                (false, _) => (depth == self.subword_blocks).then_some(&framed.rows[..]),
            };
            let input = states.get(&(depth - 1)).or(from.map(|(_, rows)| rows)).expect("the block before has run");
            states.insert(depth, self.blocks[depth - 1].forward(backend, input, layout, rows));
            if !wanted.contains(&(depth - 1)) {
                states.remove(&(depth - 1));
            }
        }
        states
    }

    /// Of the [`states`](Self::states) after `depth` blocks, those of the words outside the context.
    pub fn core_words(&self, backend: &B, batch: &Batch, depth: usize, states: &B::Rows) -> B::Rows {
        if depth == self.blocks.len() {
            return backend.select(states, &batch.core_words);
        }
        let rows = if depth < self.subword_blocks { &batch.word_rows } else { &batch.framed_words().words };
        backend.select(states, &Vec::from_iter(batch.core_words.iter().map(|&word| rows[word as usize])))
    }
}

/// Takes windows of the given lengths through the blocks, and returns the `wanted` rows.
fn run<B: Backend>(backend: &B, blocks: &[Block<B>], input: B::Rows, lengths: &[usize], wanted: &[u32]) -> B::Rows {
    let Some((last, others)) = blocks.split_last() else { return backend.select(&input, wanted) };
    let layout = backend.layout(lengths);
    let rows = others.iter().fold(input, |rows, block| block.forward(backend, &rows, &layout, None));
    last.forward(backend, &rows, &layout, Some(wanted))
}

/// The stacked Transformer blocks, and the scores of every tag of every layer.
pub struct Head<B: Backend> {
    stack: Option<Stack<B>>,
    scores: B::Linear,
}

struct Stack<B: Backend> {
    input: B::Linear,
    positions: B::Table,
    norm: B::Norm,
    blocks: Vec<Block<B>>,
}

impl<B: Backend> Head<B> {
    pub fn load(backend: &mut B, model: &Model) -> Result<Self> {
        let Manifest { shape, window, .. } = model.manifest;
        let mut load = Loader { backend, weights: &model.weights, epsilon: shape.epsilon };
        let stack = |stack: BlockShape| {
            anyhow::Ok(Stack {
                input: load.linear("stack.input", shape.encoder.width, stack.width)?,
                positions: load.table(STACK_POSITION_TABLE, window.subwords, stack.width)?,
                norm: load.norm("stack.norm", stack.width)?,
                blocks: load.blocks("stack", stack)?,
            })
        };
        let width = shape.stack.unwrap_or(shape.encoder).width;
        let stack = shape.stack.map(stack).transpose()?;
        Ok(Self { stack, scores: load.linear(SCORES, width, model.manifest.tag_count())? })
    }

    /// From the encoder's states, a row of scores for each word outside the context.
    pub fn forward(&self, backend: &B, states: &B::Rows, batch: &Batch) -> B::Rows {
        let words = match &self.stack {
            None => backend.select(states, &batch.core_words),
            Some(stack) => {
                let positions = backend.embed(&[(&stack.positions, &positions(&batch.word_counts))]);
                let input = backend.linear(states, &stack.input, Activation::None);
                let input = backend.add_norm(input, &positions, &stack.norm);
                run(backend, &stack.blocks, input, &batch.word_counts, &batch.core_words)
            }
        };
        backend.linear(&words, &self.scores, Activation::None)
    }
}

/// An encoder and a head on one backend.
pub struct Tagger<B: Backend> {
    pub backend: B,
    pub encoder: Encoder<B>,
    pub head: Head<B>,
}

impl<B: Backend> Tagger<B> {
    pub fn load(mut backend: B, model: &Model) -> Result<Self> {
        Ok(Self { encoder: Encoder::load(&mut backend, model)?, head: Head::load(&mut backend, model)?, backend })
    }

    /// A row of tag scores for each word outside the context.
    pub fn scores(&self, batch: &Batch) -> Vec<f32> {
        let states = self.encoder.forward(&self.backend, batch);
        self.backend.to_floats(self.head.forward(&self.backend, &states, batch))
    }
}

/// The place of each packed row in its window.
fn positions(window_lengths: &[usize]) -> Vec<u32> {
    window_lengths.iter().flat_map(|&length| 0..length as u32).collect()
}
