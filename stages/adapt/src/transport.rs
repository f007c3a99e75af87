//! Optimal transport between two graphs whose nodes all weigh the same.
//!
//! A plan is found by proximal steps (IPOT), which reach the exact optimum and not an entropic blur of it. Gradients
//! flow through the costs with the plan held fixed, which at an optimum is the gradient of the distance.

use dateline_packs::unit_rows;
use tch::{Device, Kind, Tensor};

/// Of a proximal step, as a share of the range of the costs.
const TEMPERATURE: f64 = 0.05;
/// How often the plan's rows and columns are rescaled after a step.
const BALANCINGS: usize = 4;

/// Nodes as rows of features, and a square matrix of the weights of the directed edges.
pub struct Graph {
    pub nodes: Tensor,
    pub edges: Tensor,
}

/// The paper's alignment loss: the Wasserstein distance of the nodes under the cosine cost, plus the
/// Gromov-Wasserstein distance of the edges.
pub fn alignment_loss(source: &Graph, target: &Graph, steps: usize) -> Tensor {
    let cost = 1.0 - unit_rows(&source.nodes).matmul(&unit_rows(&target.nodes).tr());
    wasserstein(&cost, steps) + gromov_wasserstein(&source.edges, &target.edges, steps)
}

pub fn wasserstein(cost: &Tensor, steps: usize) -> Tensor {
    let fixed = doubles(cost);
    let plan = solve(fixed.size2().expect("costs are a matrix"), steps, |_| fixed.shallow_clone());
    (cost * plan.to_kind(cost.kind()).to(cost.device())).sum(None)
}

/// The least mean squared difference between the edges that a plan puts in correspondence.
///
/// The problem is not convex, so this is a local optimum.
pub fn gromov_wasserstein(first: &Tensor, second: &Tensor, steps: usize) -> Tensor {
    let (a, b) = (doubles(first), doubles(second));
    // The edges are directed, so the gradient has a term for those that leave a node and one for those that enter it.
    let gradient = |plan: &Tensor| edge_cost(&a, &b, plan) + edge_cost(&a.tr(), &b.tr(), plan);
    let plan = solve((a.size()[0], b.size()[0]), steps, gradient).to_kind(first.kind()).to(first.device());
    (edge_cost(first, second, &plan) * &plan).sum(None)
}

/// For nodes i and j, the sum over k and l of (a[i, k] - b[j, l])² plan[k, l], in cubic time.
fn edge_cost(a: &Tensor, b: &Tensor, plan: &Tensor) -> Tensor {
    let own = a.square().matmul(&plan.sum_dim_intlist(1, true, None));
    let other = plan.sum_dim_intlist(0, true, None).matmul(&b.square().tr());
    own + other - 2.0 * a.matmul(plan).matmul(&b.tr())
}

/// The graphs are small, so their plans are found on the CPU whatever the device.
fn doubles(matrix: &Tensor) -> Tensor {
    matrix.detach().to(Device::Cpu).to_kind(Kind::Double)
}

/// Descends from the uniform plan along the costs that `gradient` gives for the current one.
fn solve((rows, columns): (i64, i64), steps: usize, gradient: impl Fn(&Tensor) -> Tensor) -> Tensor {
    let mut plan = Tensor::full([rows, columns], 1.0 / (rows * columns) as f64, (Kind::Double, Device::Cpu));
    let mut column_scales = Tensor::ones([columns], (Kind::Double, Device::Cpu));
    for _ in 0..steps {
        let cost = gradient(&plan);
        let cost = &cost - cost.min();
        let kernel = (&cost / (cost.max() + 1e-12) / -TEMPERATURE).exp() * plan;
        let mut row_scales = Tensor::new();
        for _ in 0..BALANCINGS {
            row_scales = (kernel.mv(&column_scales) * rows).reciprocal();
            column_scales = (kernel.tr().mv(&row_scales) * columns).reciprocal();
        }
        // A plan that has underflowed to zero somewhere could never move mass there again.
        plan = (kernel * row_scales.outer(&column_scales)).clamp_min(1e-100);
    }
    plan
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng, rngs::StdRng, seq::SliceRandom};

    use super::*;

    fn permutations(size: usize) -> Vec<Vec<usize>> {
        let Some(last) = size.checked_sub(1) else { return vec![Vec::new()] };
        let with_last =
            |shorter: Vec<usize>| (0..size).map(move |at| [&shorter[..at], &[last], &shorter[at..]].concat());
        permutations(last).into_iter().flat_map(with_last).collect()
    }

    /// With equal weights, some permutation is an optimal plan.
    fn exact(size: usize, cost: impl Fn(&[usize]) -> f64) -> f64 {
        permutations(size).iter().map(|to| cost(to)).fold(f64::MAX, f64::min)
    }

    fn matrix(values: &[f64], columns: usize) -> Tensor {
        Tensor::from_slice(values).view([-1, columns as i64])
    }

    #[test]
    fn the_distance_between_nodes_is_that_of_an_exhaustive_search() {
        let rng = &mut StdRng::seed_from_u64(1);
        // Six points of mass stand for six nodes, or for three or two that are each split evenly.
        for (rows, columns) in [(6, 6), (6, 6), (6, 6), (6, 6), (6, 3), (2, 6), (3, 2)] {
            let costs: Vec<f64> = (0..rows * columns).map(|_| rng.random()).collect();
            let least = exact(6, |to| (0..6).map(|i| costs[i % rows * columns + to[i] % columns]).sum::<f64>() / 6.0);

            let found = wasserstein(&matrix(&costs, columns), 200).double_value(&[]);

            assert!((found - least).abs() < 1e-4, "{found} is not {least}");
        }
    }

    #[test]
    fn the_distance_between_a_graph_and_its_shuffled_noisy_copy_is_that_of_an_exhaustive_search() {
        let rng = &mut StdRng::seed_from_u64(2);
        for _ in 0..8 {
            let a: Vec<f64> = (0..36).map(|at| if at / 6 < at % 6 { rng.random() } else { 0.0 }).collect();
            let mut from = Vec::from_iter(0..6);
            from.shuffle(rng);
            let b: Vec<f64> =
                (0..36).map(|at| a[from[at / 6] * 6 + from[at % 6]] + rng.random_range(0.0..0.1)).collect();
            let error = |to: &[usize], at: usize| (a[at] - b[to[at / 6] * 6 + to[at % 6]]).powi(2);
            let least = exact(6, |to| (0..36).map(|at| error(to, at)).sum::<f64>() / 36.0);

            let found = gromov_wasserstein(&matrix(&a, 6), &matrix(&b, 6), 100).double_value(&[]);

            assert!((found - least).abs() < 1e-4, "{found} is not {least}");
        }
    }

    #[test]
    fn the_gradient_of_the_distance_is_the_optimal_plan() {
        let cost = matrix(&[0.9, 0.1, 0.2, 0.8], 2).set_requires_grad(true);

        wasserstein(&cost, 20).backward();

        assert!(cost.grad().allclose(&matrix(&[0.0, 0.5, 0.5, 0.0], 2), 0.0, 1e-6, false));
    }
}
