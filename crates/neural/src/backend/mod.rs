//! The few operations that the network is written in, and the two ways of running them.

mod int8;
mod simd;
mod torch;

use std::sync::Arc;

pub use int8::Int8;
pub use torch::{Parameter, Torch, Training};

use crate::Stored;

/// An array of the model under its name.
#[derive(Clone, Copy)]
pub struct Named<'a> {
    pub name: &'a str,
    pub stored: &'a Arc<Stored>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activation {
    None,
    Gelu,
}

/// Runs the network's operations on packed rows: one row a subword or word, window after window, with no padding.
///
/// Every operation but [`attend`](Self::attend) treats each row on its own.
pub trait Backend {
    type Rows;
    type Linear;
    type Norm;
    type Table;
    /// Where the windows begin and end among the rows.
    type Layout;

    /// `weight` has a row for each output.
    fn load_linear(&mut self, weight: Named, bias: Named) -> Self::Linear;
    fn load_norm(&mut self, gain: Named, bias: Named, epsilon: f32) -> Self::Norm;
    fn load_table(&mut self, table: Named) -> Self::Table;

    fn layout(&self, window_lengths: &[usize]) -> Self::Layout;

    /// Looks each list of ids up in its table, and adds the results. The lists are equally long.
    fn embed(&self, lookups: &[(&Self::Table, &[u32])]) -> Self::Rows;

    fn linear(&self, input: &Self::Rows, layer: &Self::Linear, activation: Activation) -> Self::Rows;

    /// Layer normalisation of `update + residual`. In training, dropout applies to `update`.
    fn add_norm(&self, update: Self::Rows, residual: &Self::Rows, norm: &Self::Norm) -> Self::Rows;

    /// Self-attention within each window. A row holds the queries of all heads, then the keys, then the values.
    fn attend(&self, projections: &Self::Rows, heads: usize, layout: &Self::Layout) -> Self::Rows;

    fn select(&self, input: &Self::Rows, rows: &[u32]) -> Self::Rows;

    fn to_floats(&self, rows: Self::Rows) -> Vec<f32>;
}
