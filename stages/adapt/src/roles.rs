//! The nodes of a domain's feature graph: the roles that its words play, in mentions and around them.
//!
//! The paper's nodes are a sentence's words, but a graph that is learned from many sentences needs the same nodes in
//! each. So the words are clustered, and each window gives one sample of every cluster's features.

use anyhow::{Result, ensure};
use dateline_neural::{Model, Weights, backend::Torch};
use dateline_packs::{Arrays, Example, Sheet, Trunk, unit_rows};
use rand::{SeedableRng, rngs::StdRng, seq::SliceRandom};
use tch::{Device, Kind, Tensor};

use crate::{Recipe, causal};

/// Half of them for the words of mentions, and half for the others.
pub const NODES: i64 = 24;
/// How many features of a node the causal graph is learned on.
pub const SAMPLE_FEATURES: i64 = 8;
const CLUSTERING_STEPS: usize = 10;
/// How much of a source corpus is read.
pub const SOURCE_WORDS: usize = 16_000;

pub const SOURCE_NODES: &str = "fixed.source.nodes";
pub const SOURCE_EDGES: &str = "fixed.source.edges";

pub struct Roles {
    /// A row of raw features for each node.
    pub centres: Tensor,
    mean: Tensor,
    /// Maps the words' deviations from their centres to a few features of unit variance.
    projection: Tensor,
}

impl Roles {
    /// Clusters the words of the first sheets, whose raw `features` are given.
    pub fn new(features: &Tensor, sheets: &[Sheet]) -> Self {
        let (words, width) = (features.size()[0] as usize, features.size()[1]);
        let marked = |sheet: &Sheet| {
            Vec::from_iter((0..sheet.words.len()).map(|word| sheet.spans.iter().any(|it| it.words.contains(&word))))
        };
        let marked: Vec<_> = sheets.iter().flat_map(marked).take(words).collect();
        let mut arrays = Arrays::new(features.device());
        let mean = features.mean_dim(0, true, None);
        let half = |inside: bool| {
            let own: Vec<_> = (0..words).filter(|&word| marked[word] == inside).collect();
            let own = if own.is_empty() { Vec::from_iter(0..words) } else { own };
            let seeds =
                arrays.indices((0..NODES as usize / 2).map(|node| own[node * own.len() / (NODES as usize / 2)]));
            cluster(&(features.index_select(0, &arrays.indices(own)) - &mean), features.index_select(0, &seeds) - &mean)
        };
        let centres = Tensor::cat(&[true, false].map(half), 0) + &mean;
        arrays.draw("projection", [SAMPLE_FEATURES, width], 1.0, &mut StdRng::seed_from_u64(0));
        let spread = (features - &mean).square().mean(None).sqrt() + 1e-6;
        Self { centres, mean, projection: arrays["projection"].tr() / spread }
    }

    /// For each word, a one in the column of its node.
    pub fn assign(&self, features: &Tensor) -> Tensor {
        assign(&(features.detach() - &self.mean), &(&self.centres - &self.mean))
    }

    /// One sample for each window, laid out as [window, node, feature].
    pub fn samples(&self, features: &Tensor, members: &Tensor, sheets: &[Sheet]) -> Tensor {
        let deviations = (features - members.matmul(&self.centres)).matmul(&self.projection);
        let lengths: Vec<_> = sheets.iter().map(|sheet| sheet.words.len() as i64).collect();
        let pad = |rows: &Tensor| Tensor::pad_sequence(&rows.split_with_sizes(&lengths[..], 0), true, 0.0, "right");
        let [members, deviations] = [members, &deviations].map(pad);
        let members = members.transpose(1, 2);
        members.matmul(&deviations) / members.sum_dim_intlist(2, true, None).clamp_min(1.0).sqrt()
    }
}

fn assign(points: &Tensor, centres: &Tensor) -> Tensor {
    points.matmul(&unit_rows(centres).tr()).argmax(1, false).one_hot(centres.size()[0]).to_kind(Kind::Float)
}

/// k-means by the cosine. A centre that loses all its points stays where it is.
fn cluster(points: &Tensor, mut centres: Tensor) -> Tensor {
    for _ in 0..CLUSTERING_STEPS {
        let members = assign(points, &centres).tr();
        centres = (members.matmul(points) + &centres * 1e-3) / (members.sum_dim_intlist(1, true, None) + 1e-3);
    }
    centres
}

/// The source domain's graph: the mean features of each role, and the causal edges between them. It holds no text.
pub fn source_graph(trunk: &Trunk, source: &[Example]) -> Result<Weights> {
    ensure!(!source.is_empty(), "the source corpus has no text");
    let mut source = source.to_vec();
    source.shuffle(&mut StdRng::seed_from_u64(0));
    let sheets = &trunk.dealer.lay_out(&source, &Example::types(&source))?;
    trunk.restore(&Weights::default())?;
    let read = |sheets: &[Sheet]| tch::no_grad(|| trunk.raw_features(sheets.iter().map(|sheet| &sheet.window)));
    let features = Tensor::cat(&Vec::from_iter(Sheet::batches(sheets, 1024).into_iter().map(read)), 0);
    let roles = Roles::new(&features, sheets);
    let edges = causal::learn(&roles.samples(&features, &roles.assign(&features), sheets))?;

    let mut weights = Weights::default();
    weights.insert(SOURCE_NODES, Torch::store(&roles.centres.to(Device::Cpu)).to_int8());
    weights.insert(SOURCE_EDGES, Torch::store(&edges));
    Ok(weights)
}

/// A graph for the features that `recipe` reads, if `graph` has them: all of its own, or those of the last block.
pub fn graph_for(graph: &Weights, model: &Model, recipe: &Recipe) -> Option<Weights> {
    let (nodes, width) = (graph.get(SOURCE_NODES).ok()?, model.manifest.shape.encoder.width);
    let first = (recipe.tuning.taps == 1 || recipe.tuning.taps * width == nodes.columns)
        .then(|| nodes.columns - recipe.tuning.taps * width)?;
    let mut graph = graph.clone();
    graph.insert(SOURCE_NODES, nodes.select_columns(&Vec::from_iter(first..nodes.columns)));
    Some(graph)
}
