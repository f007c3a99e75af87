//! Learns a directed acyclic graph over nodes from samples of their features (DAG-GNN, Yu et al. 2019).
//!
//! A variational autoencoder explains each sample by the structural equations f⁻¹(X) = Wᵀ f⁻¹(X) + Z. An augmented
//! Lagrangian drives the measure of cycles in W to zero.

use std::cell::Cell;

use anyhow::Result;
use dateline_neural::{
    backend::Parameter,
    train::{Loss, Rates, Schedule, Task, fit},
};
use dateline_packs::Arrays;
use rand::{SeedableRng, rngs::StdRng};
use tch::{Device, Kind, Tensor};

const EDGES: &str = "causal.edges";
/// The logarithms of the spread of the latent noise and of the reconstruction's error.
const SPREADS: &str = "causal.spreads";
const HIDDEN: i64 = 16;
/// The λ of equation 5.
const SPARSITY: f64 = 0.01;
/// The measure of cycles below which a graph counts as acyclic.
const ACYCLIC: f64 = 1e-7;
const ROUNDS: usize = 12;
const STEPS_A_ROUND: usize = 60;

/// The α and ρ of equation 5, and the measure of cycles when they last changed.
#[derive(Clone, Copy)]
struct Lagrangian {
    multiplier: f64,
    penalty: f64,
    cycles: f64,
}

pub struct CausalGraph {
    lagrangian: Cell<Lagrangian>,
    largest_penalty: f64,
}

impl CausalGraph {
    /// Adds the arrays of a graph without edges, whose f is the identity.
    pub fn new(arrays: &mut Arrays, nodes: i64, features: i64, largest_penalty: f64) -> Self {
        let rng = &mut StdRng::seed_from_u64(0);
        arrays.fill(EDGES, [nodes, nodes], 0.0);
        arrays.fill(SPREADS, [1, 2], -2.0);
        for name in ["encoder", "decoder"] {
            arrays.draw_linear(&format!("causal.{name}.in"), features, HIDDEN, 1.0, rng);
            arrays.draw_linear(&format!("causal.{name}.out"), HIDDEN, features, 0.0, rng);
        }
        Self { lagrangian: Cell::new(Lagrangian { multiplier: 0.0, penalty: 1.0, cycles: f64::MAX }), largest_penalty }
    }

    /// W: the weight of the edge from each row's node to each column's.
    pub fn edges(arrays: &Arrays) -> Tensor {
        arrays[EDGES].triu(1) + arrays[EDGES].tril(-1)
    }

    /// Equation 4 for samples laid out as [sample, node, feature]: the negative ELBO and the Lagrangian's terms.
    pub fn loss(&self, arrays: &Arrays, samples: &Tensor) -> Tensor {
        let edges = Self::edges(arrays);
        let nodes = edges.size()[0];
        let bend = |name: &str, input: &Tensor| {
            input
                + arrays
                    .linear(&format!("causal.{name}.out"), &arrays.linear(&format!("causal.{name}.in"), input).relu())
        };
        let [noise_spread, error_spread] = [0, 1].map(|place| arrays[SPREADS].get(0).get(place));
        let unmix = Tensor::eye(nodes, (Kind::Float, edges.device())) - edges.tr();

        // The posterior of Z is (I - Wᵀ) times a Gaussian around f⁻¹(X). The decoder's (I - Wᵀ)⁻¹ cancels that factor,
        // and without cycles its determinant is one. Independent noise on Z would shrink every edge by about half.
        let bent = bend("encoder", samples);
        let rebuilt = bend("decoder", &(&bent + bent.randn_like() * noise_spread.exp()));
        let variance = (&noise_spread * 2.0).exp() * unmix.square().sum(None) / nodes;
        let divergence = (unmix.matmul(&bent).square().mean(None) + variance - 1.0) / 2.0 - noise_spread;
        let surprise = (samples - rebuilt).square().mean(None) / (&error_spread * 2.0).exp() / 2.0 + error_spread;

        let (Lagrangian { multiplier, penalty, .. }, cycles) = (self.lagrangian.get(), cycles(&edges));
        let constraint = (&cycles * multiplier + cycles.square() * (penalty / 2.0)).to_kind(Kind::Float);
        divergence + surprise + (edges.abs().sum(None) * SPARSITY + constraint) / nodes
    }

    /// Raises the multiplier, and the penalty too if the cycles have not shrunk enough. Returns their measure.
    pub fn tighten(&self, arrays: &Arrays) -> f64 {
        let (old, now) = (self.lagrangian.get(), cycles(&Self::edges(arrays).detach()).double_value(&[]));
        let penalty = if now > old.cycles / 4.0 { old.penalty * 10.0 } else { old.penalty }.min(self.largest_penalty);
        self.lagrangian.set(Lagrangian { multiplier: old.multiplier + penalty * now, penalty, cycles: now });
        now
    }
}

/// Equation 6, which is zero if and only if the graph has no cycle.
fn cycles(edges: &Tensor) -> Tensor {
    let nodes = edges.size()[0];
    let steps = Tensor::eye(nodes, (Kind::Double, edges.device())) + edges.to_kind(Kind::Double).square() / nodes;
    steps.matrix_power(nodes).trace() - nodes
}

/// The edges that explain the samples, learned on their own.
pub fn learn(samples: &Tensor) -> Result<Tensor> {
    let (samples, mut arrays) = (samples.detach().to(Device::Cpu), Arrays::new(Device::Cpu));
    let (_, nodes, features) = samples.size3()?;
    let graph = CausalGraph::new(&mut arrays, nodes, features, f64::MAX);
    let task = Learning { parameters: arrays.parameters(), graph, arrays, samples };
    for round in 0..ROUNDS {
        let rates = Rates { embeddings: 0.0, encoder: 0.0, head: 0.03 };
        fit(&task, |_, _| Ok(()), Schedule { steps: STEPS_A_ROUND, rates, seed: round as u64, evaluations: 0 }, None)?;
        if task.graph.tighten(&task.arrays) < ACYCLIC {
            break;
        }
    }
    Ok(CausalGraph::edges(&task.arrays).detach())
}

struct Learning {
    graph: CausalGraph,
    arrays: Arrays,
    samples: Tensor,
    parameters: Vec<Parameter>,
}

impl Task for Learning {
    type Batch = ();

    fn parameters(&self) -> &[Parameter] {
        &self.parameters
    }

    fn loss(&self, (): &()) -> Loss {
        // Each step sees about as many numbers, however many features a node has.
        let count = (4096 / self.samples.size()[1] / self.samples.size()[2]).max(16);
        let drawn = Tensor::randint(self.samples.size()[0], [count], (Kind::Int64, Device::Cpu));
        let objective = self.graph.loss(&self.arrays, &self.samples.index_select(0, &drawn));
        Loss { value: objective.double_value(&[]) as f32, objective }
    }

    fn evaluate(&self) -> Result<String> {
        Ok(String::new())
    }
}

#[cfg(test)]
mod tests {
    use dateline_neural::backend::Torch;
    use rand::RngExt;

    use super::*;

    #[test]
    fn a_known_graph_is_recovered_with_the_directions_and_signs_of_its_edges() {
        // In causal order, which is not that of the nodes. Node 4 is a collider, and node 5 has no edge.
        let truth = [(3, 0, 1.0), (3, 2, -0.8), (0, 4, 0.9), (2, 4, 0.7), (4, 1, -1.1)];
        tch::set_num_threads(1);
        let rng = &mut StdRng::seed_from_u64(1);
        let mut values: Vec<f32> = (0..1000 * 6).map(|_| (0..12).map(|_| rng.random_range(-0.5..0.5)).sum()).collect();
        for sample in values.chunks_mut(6) {
            truth.iter().for_each(|&(cause, effect, weight)| sample[effect] += weight * sample[cause]);
        }

        let edges = learn(&Tensor::from_slice(&values).view([1000, 6, 1])).unwrap();

        let signs =
            Torch::floats(&edges).into_iter().map(|weight| if weight.abs() > 0.3 { weight.signum() } else { 0.0 });
        let mut expected = vec![0.0; 36];
        truth.iter().for_each(|&(cause, effect, weight)| expected[cause * 6 + effect] = weight.signum());
        assert_eq!(Vec::from_iter(signs), expected, "{edges}");
        assert!(cycles(&edges).double_value(&[]) < 1e-4);
    }

    #[test]
    fn only_a_graph_with_a_cycle_has_a_measure_above_zero() {
        let chain = Tensor::ones([4, 4], (Kind::Float, Device::Cpu)).triu(1);
        let ring = Tensor::eye(4, (Kind::Float, Device::Cpu)).roll(1, 1);

        assert_eq!([chain, ring].map(|edges| cycles(&edges).double_value(&[])), [0.0, 4.0 / 256.0]);
    }
}
