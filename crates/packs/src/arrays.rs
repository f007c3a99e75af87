//! The named tensors of a pack's head, in training and in use alike.

use std::collections::BTreeMap;

use dateline_neural::{
    Weights,
    backend::{Parameter, Torch},
};
use rand::{Rng, RngExt};
use tch::{Device, Kind, Tensor};

/// Arrays under this prefix are measured and not learned.
const FIXED: &str = "fixed.";

/// Every tensor is a matrix in fp32.
pub struct Arrays {
    device: Device,
    tensors: BTreeMap<String, Tensor>,
}

impl Arrays {
    /// Takes all but the arrays of the encoder.
    pub fn load(weights: &Weights, device: Device) -> Self {
        let mut arrays = Self { device, tensors: BTreeMap::new() };
        for (name, stored) in weights.iter().filter(|(name, _)| !name.starts_with("encoder.")) {
            arrays.set(name, &Tensor::from_slice(&stored.floats()).view([-1, stored.columns as i64]));
        }
        arrays
    }

    pub fn new(device: Device) -> Self {
        Self::load(&Weights::default(), device)
    }

    pub fn device(&self) -> Device {
        self.device
    }

    pub fn has(&self, name: &str) -> bool {
        self.tensors.contains_key(name)
    }

    pub fn set(&mut self, name: &str, values: &Tensor) {
        self.tensors.insert(name.to_owned(), values.detach().to_kind(Kind::Float).to(self.device).copy());
    }

    /// Adds a matrix that holds one value, unless there is one of that name.
    pub fn fill(&mut self, name: &str, size: [i64; 2], value: f64) {
        if !self.has(name) {
            self.set(name, &Tensor::full(size, value, (Kind::Float, Device::Cpu)));
        }
    }

    /// Adds a matrix of noise, unless there is one of that name. A `gain` of 1 keeps the variance of what it maps.
    pub fn draw(&mut self, name: &str, size: [i64; 2], gain: f32, rng: &mut impl Rng) {
        if !self.has(name) {
            let bound = gain * (3.0 / size[1] as f32).sqrt();
            let values: Vec<f32> = (0..size[0] * size[1]).map(|_| bound * rng.random_range(-1.0..1.0)).collect();
            self.set(name, &Tensor::from_slice(&values).view(size));
        }
    }

    /// Adds a linear layer, unless there is one of that name.
    pub fn draw_linear(&mut self, name: &str, inputs: i64, outputs: i64, gain: f32, rng: &mut impl Rng) {
        self.draw(&format!("{name}.weight"), [outputs, inputs], gain, rng);
        self.fill(&format!("{name}.bias"), [1, outputs], 0.0);
    }

    /// Computes in the number kind of `input`, and answers in fp32.
    pub fn linear(&self, name: &str, input: &Tensor) -> Tensor {
        let weight = self[&format!("{name}.weight")].to_kind(input.kind());
        input.matmul(&weight.tr()).to_kind(Kind::Float) + &self[&format!("{name}.bias")]
    }

    /// Makes every array trainable but the fixed ones.
    pub fn parameters(&self) -> Vec<Parameter> {
        let learned = self.tensors.iter().filter(|(name, _)| !name.starts_with(FIXED));
        learned.map(|(name, it)| Parameter { name: name.clone(), tensor: it.set_requires_grad(true) }).collect()
    }

    pub fn store_in(&self, weights: &mut Weights) {
        self.tensors.iter().for_each(|(name, tensor)| weights.insert(name, Torch::store(tensor)));
    }

    /// The same tensors, for another thread.
    pub fn share(&self) -> Self {
        let tensors = self.tensors.iter().map(|(name, tensor)| (name.clone(), tensor.shallow_clone())).collect();
        Self { device: self.device, tensors }
    }

    /// Positions as a tensor on this device.
    pub fn indices(&self, positions: impl IntoIterator<Item = usize>) -> Tensor {
        Tensor::from_slice(&Vec::from_iter(positions.into_iter().map(|at| at as i64))).to(self.device)
    }
}

impl<S: AsRef<str> + ?Sized> std::ops::Index<&S> for Arrays {
    type Output = Tensor;

    fn index(&self, name: &S) -> &Tensor {
        self.tensors.get(name.as_ref()).unwrap_or_else(|| panic!("the pack has no array `{}`", name.as_ref()))
    }
}

/// Each row scaled to length one.
pub fn unit_rows(rows: &Tensor) -> Tensor {
    rows * (rows.square().sum_dim_intlist(-1, true, None) + 1e-12).rsqrt()
}
