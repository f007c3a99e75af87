//! The joint loss of equation 15, and the watch that is kept on the development data.

use std::cell::{Cell, RefCell};

use anyhow::Result;
use dateline_neural::{
    Weights,
    backend::Parameter,
    train::{Loss, Task},
};
use dateline_packs::{Arrays, Example, Finder, Sheet, Tally, Trunk, unit_rows};
use tch::Tensor;

use crate::{
    Head,
    causal::CausalGraph,
    head::{NODES, SOURCE},
    roles::{Roles, SOURCE_EDGES, SOURCE_NODES},
    transport::{Graph, alignment_loss},
};

const TRANSPORT_STEPS: usize = 6;
/// How many steps pass between two updates of the Lagrangian.
const TIGHTENING: usize = 25;
/// How many evaluations in a row must be clearly below the best before training stops.
const PATIENCE: usize = 3;

/// The state that is best on the development data so far.
pub struct Best {
    pub tally: Tally,
    pub weights: Weights,
}

/// Whether the tally's F1 is at most two standard errors below `highest`.
pub fn is_level(tally: &Tally, highest: f64) -> bool {
    let counts = tally.total();
    let marked = (counts.true_positives + counts.false_negatives).max(1) as f64;
    counts.f1() + 2.0 * (counts.f1() * (1.0 - counts.f1()) / marked).sqrt() >= highest
}

pub struct Joint<'a> {
    pub trunk: &'a Trunk,
    pub head: &'a Head,
    pub arrays: &'a Arrays,
    /// The target domain's nodes, if the recipe needs them.
    pub roles: Option<&'a Roles>,
    pub graph: Option<&'a CausalGraph>,
    pub dev: &'a [Example],
    pub parameters: Vec<Parameter>,
    pub progress: Progress,
}

#[derive(Default)]
pub struct Progress {
    pub best: RefCell<Option<Best>>,
    steps: Cell<usize>,
    /// The highest F1 so far.
    highest: Cell<f64>,
    /// How many evaluations have passed since the best.
    stale: Cell<usize>,
}

impl Joint<'_> {
    /// The source's nodes in the space that the target's words are projected to.
    fn source_nodes(&self) -> Option<Tensor> {
        let project = || self.arrays.linear(NODES, &Trunk::standardize(self.arrays, &self.arrays[SOURCE_NODES]));
        self.head.layers().contains(&NODES).then(project)
    }

    /// The head as a pack would hold it now.
    pub fn finished_head(&self) -> Arrays {
        let mut arrays = self.arrays.share();
        if let Some(source) = self.source_nodes() {
            arrays.set(SOURCE, &source);
        }
        arrays
    }

    /// λ1 times the loss of the target's causal graph, plus λ2 times its distance from the source's.
    fn structure_loss(
        &self,
        roles: &Roles,
        raw: &Tensor,
        rows: &Tensor,
        source: Option<Tensor>,
        sheets: &[Sheet],
    ) -> Tensor {
        let (recipe, members) = (self.head.recipe, roles.assign(raw));
        let elbo = self.graph.map(|graph| {
            if self.progress.steps.replace(self.progress.steps.get() + 1) % TIGHTENING == TIGHTENING - 1 {
                graph.tighten(self.arrays);
            }
            graph.loss(self.arrays, &roles.samples(raw, &members, sheets)) * recipe.lambda1
        });
        let alignment = source.filter(|_| recipe.transport).map(|source| {
            // A node's centre counts as one more word, so that a node which the batch lacks keeps its place.
            let centres = self.arrays.linear(NODES, &Trunk::standardize(self.arrays, &roles.centres));
            let target = members.tr().matmul(&self.head.nodes(rows)) + centres;
            let edges = match self.graph {
                Some(_) => [self.arrays[SOURCE_EDGES].shallow_clone(), CausalGraph::edges(self.arrays)],
                None => [&source, &target].map(|nodes| unit_rows(nodes).matmul(&unit_rows(nodes).tr())),
            };
            let [source_edges, target_edges] = edges;
            let (source, target) =
                (Graph { nodes: source, edges: source_edges }, Graph { nodes: target, edges: target_edges });
            alignment_loss(&source, &target, TRANSPORT_STEPS) * recipe.lambda2
        });
        elbo.into_iter().chain(alignment).sum()
    }
}

impl Task for Joint<'_> {
    type Batch = Vec<Sheet>;

    fn parameters(&self) -> &[Parameter] {
        &self.parameters
    }

    fn loss(&self, sheets: &Vec<Sheet>) -> Loss {
        let Self { trunk, head, arrays, .. } = *self;
        let raw = trunk.training_features(sheets);
        let features = Trunk::standardize(arrays, &raw).dropout(head.recipe.dropout, true);
        let (rows, source) = (trunk.rows(arrays, head.layers(), &features), self.source_nodes());
        let mut loss = head.tagging().loss(arrays, &head.scores(arrays, &rows, source.as_ref()), sheets);
        if let Some(roles) = self.roles {
            loss.objective += self.structure_loss(roles, &raw, &rows, source, sheets);
        }
        loss
    }

    /// A later state replaces the best unless it is clearly worse: on little data, the highest score is mostly luck.
    fn evaluate(&self) -> Result<String> {
        let (arrays, mut tally) = (self.finished_head(), Tally::default());
        self.trunk.score(&arrays, self.head, self.dev, &mut tally)?;
        let f1 = tally.total().f1();
        self.progress.highest.update(|highest| highest.max(f1));
        if is_level(&tally, self.progress.highest.get()) {
            self.progress.best.replace(Some(Best { tally, weights: self.trunk.snapshot(&arrays) }));
            self.progress.stale.set(0);
        } else {
            self.progress.stale.set(self.progress.stale.get() + 1);
        }
        Ok(format!("dev F1 {f1:.3}"))
    }

    fn is_done(&self) -> bool {
        self.progress.stale.get() >= PATIENCE
    }
}
