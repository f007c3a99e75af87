//! Adam with gradient clipping. `tch`'s own cannot save its moments, which resuming needs.
//!
//! All parameters live in one flat buffer, so that a step is a dozen kernels however many arrays there are.

use tch::Tensor;

use crate::{backend::Parameter, network::SUBWORD_TABLE};

const MEAN_DECAY: f64 = 0.9;
const SQUARE_DECAY: f64 = 0.99;
const EPSILON: f64 = 1e-8;
const MAX_GRADIENT_NORM: f64 = 1.0;

/// Peak learning rates, by where an array's name puts it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rates {
    /// For the subword embeddings, if they are trained.
    pub embeddings: f64,
    pub encoder: f64,
    /// For everything above the encoder.
    pub head: f64,
}

impl Rates {
    fn of(self, parameter: &Parameter) -> f64 {
        match &parameter.name[..] {
            SUBWORD_TABLE => self.embeddings,
            name if name.starts_with("encoder.") => self.encoder,
            _ => self.head,
        }
    }
}

pub struct Adam<'a> {
    parameters: &'a [Parameter],
    /// The length and the peak rate of each run of parameters that share one.
    runs: Vec<(i64, f64)>,
    values: Tensor,
    /// The running means of the gradient and of its square.
    mean: Tensor,
    square: Tensor,
}

impl<'a> Adam<'a> {
    /// Moves the parameters' storage into the optimiser's buffer.
    pub fn new(parameters: &'a [Parameter], rates: Rates) -> Self {
        let length = |parameter: &Parameter| parameter.tensor.numel() as i64;
        let values = flatten(parameters.iter().map(|parameter| parameter.tensor.detach()));
        let places = values.split_with_sizes(Vec::from_iter(parameters.iter().map(length)), 0);
        for (Parameter { tensor, .. }, place) in parameters.iter().zip(places) {
            tensor.shallow_clone().set_data(&place.view_as(tensor));
        }
        let runs = parameters.chunk_by(|a, b| rates.of(a) == rates.of(b));
        let runs = runs.map(|run| (run.iter().map(length).sum(), rates.of(&run[0]))).collect();
        Self { parameters, runs, mean: values.zeros_like(), square: values.zeros_like(), values }
    }

    /// Everything that a step changes, by name. The tensors share their storage with the optimiser's.
    pub fn state(&self) -> [(&'static str, Tensor); 3] {
        [("values", &self.values), ("mean", &self.mean), ("square", &self.square)].map(|(name, it)| (name, it.detach()))
    }

    /// Takes step `number`, counted from 1, at `share` of the peak rates.
    pub fn step(&mut self, objective: &Tensor, number: usize, share: f64) {
        let mut gradient = flatten(gradients(objective, self.parameters).into_iter());
        let _no_grad = tch::no_grad_guard();
        gradient *= (gradient.dot(&gradient).rsqrt() * MAX_GRADIENT_NORM).clamp_max(1.0);
        let mean_share = 1.0 - MEAN_DECAY.powi(number as i32);
        let square_share = (1.0 - SQUARE_DECAY.powi(number as i32)).sqrt();

        // The gradient's storage holds each intermediate result in turn.
        drop(self.mean.lerp_(&gradient, 1.0 - MEAN_DECAY));
        drop(self.square.lerp_(&gradient.square_(), 1.0 - SQUARE_DECAY));
        let mut divisors = self.square.sqrt_out(&gradient);
        divisors += EPSILON * square_share;
        let mut start = 0;
        for &(length, rate) in &self.runs {
            let [mut values, mean, mut divisor] =
                [&self.values, &self.mean, &divisors].map(|it| it.narrow(0, start, length));
            divisor *= -mean_share / (share * rate * square_share);
            drop(values.addcdiv_(&mean, &divisor));
            start += length;
        }
    }
}

fn flatten(tensors: impl Iterator<Item = Tensor>) -> Tensor {
    Tensor::cat(&Vec::from_iter(tensors.map(|tensor| tensor.reshape(-1))), 0)
}

/// The gradient of `objective` with respect to each parameter.
pub fn gradients(objective: &Tensor, parameters: &[Parameter]) -> Vec<Tensor> {
    let inputs: Vec<_> = parameters.iter().map(|parameter| &parameter.tensor).collect();
    Tensor::run_backward(&[objective], &inputs, false, false)
}
