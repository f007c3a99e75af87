//! Exact t-SNE (van der Maaten and Hinton, 2008), for the few hundred points of a pack.

use rand::{RngExt, SeedableRng, rngs::StdRng};
use tch::{Device, Kind, Tensor};

const STEPS: usize = 500;
/// At first the attraction is exaggerated, so that clusters form before they settle.
const EARLY_STEPS: usize = 100;
const EXAGGERATION: f64 = 4.0;

/// A place in the plane for each row of `points`, of which there are at least two.
pub fn embed(points: &Tensor) -> Vec<[f64; 2]> {
    let count = points.size()[0];
    let attraction = affinities(&points.to(Device::Cpu).to_kind(Kind::Double), (count as f64 / 4.0).clamp(1.5, 30.0));
    let mut rng = StdRng::seed_from_u64(0);
    let noise: Vec<f64> = (0..2 * count).map(|_| rng.random_range(-1e-2..1e-2)).collect();
    let mut places = Tensor::from_slice(&noise).view([count, 2]);
    let mut velocity = places.zeros_like();
    for step in 0..STEPS {
        let (pull, momentum) = if step < EARLY_STEPS { (EXAGGERATION, 0.5) } else { (1.0, 0.8) };
        let nearness = (squared_distances(&places) + 1.0).reciprocal().fill_diagonal_(0.0, false);
        let forces = (&attraction * pull - &nearness / nearness.sum(None)) * nearness;
        let gradient = forces.sum_dim_intlist(1, true, None) * &places - forces.matmul(&places);
        velocity = velocity * momentum - gradient * (count as f64 / pull);
        places += &velocity;
    }
    (0..count).map(|point| [0, 1].map(|axis| places.double_value(&[point, axis]))).collect()
}

fn squared_distances(points: &Tensor) -> Tensor {
    Tensor::cdist(points, points, 2.0, None).square()
}

/// How likely each two points are to be neighbours, when each point has `perplexity` of them.
fn affinities(points: &Tensor, perplexity: f64) -> Tensor {
    let distances = squared_distances(points);
    let distances = (&distances / (distances.mean(None) + 1e-12)).fill_diagonal_(1e30, false);
    let neighbours = |log_precision: &Tensor| (-&distances * log_precision.exp()).softmax(1, None);
    let mut log_precision = Tensor::zeros([points.size()[0], 1], (Kind::Double, Device::Cpu));
    for halving in 0..24 {
        let shares = neighbours(&log_precision);
        let entropy = -shares.xlogy(&shares).sum_dim_intlist(1, true, None);
        log_precision += (entropy - perplexity.ln()).sign() * (8.0 / f64::from(1 << halving));
    }
    let shares = neighbours(&log_precision);
    (&shares + shares.tr()) / (2 * points.size()[0])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_point_lands_nearer_to_its_own_cluster_than_to_any_other() {
        let mut rng = StdRng::seed_from_u64(3);
        let coordinate = |at: usize| f64::from(at % 20 == at / 20 % 3) * 3.0 + rng.random_range(-0.3..0.3);
        let points = Tensor::from_slice(&Vec::from_iter((0..30 * 20).map(coordinate))).view([30, 20]);

        let places = embed(&points);

        let distance = |a: usize, b: usize| (places[a][0] - places[b][0]).hypot(places[a][1] - places[b][1]);
        for point in 0..30 {
            let own = (0..30).filter(|it| it % 3 == point % 3).map(|it| distance(point, it)).fold(0.0, f64::max);
            assert!((0..30).filter(|it| it % 3 != point % 3).all(|it| distance(point, it) > own), "point {point}");
        }
    }
}
