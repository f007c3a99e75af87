//! Makes a small encoder from a large one by keeping the attention heads and inner units that matter most.
//!
//! The matrix that they feed is then refitted by least squares, so that those kept stand in for the others.

use std::collections::HashMap;

use anyhow::{Result, ensure};
use tch::{Device, Kind, Tensor};

use super::optimizer::gradients;
use crate::{
    BlockShape, Model, Weights,
    backend::{Parameter, Torch},
};

/// How strongly a refitted matrix is held to what it was, as a share of its inputs' mean square.
const RIDGE: f64 = 0.01;

/// How much the loss would change without each head and inner unit, to first order, summed over batches.
pub struct Importance {
    head_size: usize,
    /// By the name of the matrix that the heads or units feed.
    sums: HashMap<String, Vec<f32>>,
    /// By the same names: the sum of the outer products of the matrix's inputs, each followed by a 1 for the bias.
    moments: HashMap<String, Tensor>,
}

impl BlockShape {
    /// Fails unless there is that much to keep.
    pub fn check_pruning(self, blocks: usize, heads: usize, inner: usize) -> Result<()> {
        for (what, kept, all) in
            [("layers", blocks, self.blocks), ("heads", heads, self.heads), ("inner units", inner, self.inner)]
        {
            ensure!((1..=all).contains(&kept), "cannot keep {kept} of the base's {all} {what}");
        }
        Ok(())
    }
}

impl Model {
    /// Keeps the encoder's first `blocks` layers, of which the first `subword_blocks` see every subword.
    pub fn keep_blocks(&mut self, blocks: usize, subword_blocks: usize) {
        let shape = &mut self.manifest.shape;
        for index in blocks..shape.encoder.blocks {
            self.weights.retain(|name| !name.starts_with(&format!("encoder.{index}.")));
        }
        shape.encoder.blocks = blocks.min(shape.encoder.blocks);
        shape.subword_blocks = subword_blocks.clamp(1, shape.encoder.blocks);
    }
}

impl Importance {
    pub fn new(model: &Model) -> Self {
        Self { head_size: model.manifest.shape.encoder.head_size, sums: HashMap::new(), moments: HashMap::new() }
    }

    /// Counts one batch, whose loss `objective` works out on `backend`.
    pub fn add(&mut self, backend: &Torch, objective: impl FnOnce() -> Tensor) {
        let ((objective, inputs), parameters) = (backend.with_inputs(objective), backend.parameters());
        for Parameter { name, tensor } in inputs {
            if self.columns_a_unit(&name).is_some() {
                let rows = Tensor::cat(&[&tensor, &tensor.narrow(1, 0, 1).ones_like()], 1).to_kind(Kind::Float);
                let moments = rows.tr().mm(&rows);
                self.moments.entry(name).and_modify(|sum| *sum += &moments).or_insert(moments);
            }
        }
        for (Parameter { name, tensor }, gradient) in parameters.iter().zip(gradients(&objective, parameters)) {
            let Some(columns_a_unit) = self.columns_a_unit(name) else { continue };
            let columns = Torch::floats(&(tensor.detach() * gradient).sum_dim_intlist(0, false, Kind::Float));
            let sums = self.sums.entry(name.clone()).or_insert_with(|| vec![0.0; columns.len() / columns_a_unit]);
            for (sum, unit) in sums.iter_mut().zip(columns.chunks(columns_a_unit)) {
                *sum += unit.iter().sum::<f32>().abs();
            }
        }
    }

    /// `None` unless heads or inner units feed this matrix.
    fn columns_a_unit(&self, matrix: &str) -> Option<usize> {
        match matrix.strip_prefix("encoder.")?.split_once('.')?.1 {
            "merge.weight" => Some(self.head_size),
            "contract.weight" => Some(1),
            _ => None,
        }
    }

    /// Keeps the best `heads` heads and `inner` units of each layer.
    pub fn prune(&self, model: &mut Model, heads: usize, inner: usize) -> Result<()> {
        let shape = &mut model.manifest.shape.encoder;
        shape.check_pruning(shape.blocks, heads, inner)?;
        let weights = &mut model.weights;
        for index in 0..shape.blocks {
            let size = self.head_size;
            let kept_heads = self.best(&format!("encoder.{index}.merge.weight"), heads);
            let columns: Vec<_> = kept_heads.iter().flat_map(|head| head * size..(head + 1) * size).collect();
            let rows = (0..3).flat_map(|part| columns.iter().map(move |column| (part, column)));
            let rows: Vec<_> = rows.map(|(part, column)| part * shape.heads * size + column).collect();
            let units = self.best(&format!("encoder.{index}.contract.weight"), inner);
            for (first, outputs, second, inputs) in
                [("projections", &rows, "merge", &columns), ("expand", &units, "contract", &units)]
            {
                let [weight, bias] = ["weight", "bias"].map(|array| format!("encoder.{index}.{first}.{array}"));
                weights.insert(&weight, weights.get(&weight)?.select_rows(outputs));
                weights.insert(&bias, weights.get(&bias)?.select_columns(outputs));
                self.refit(weights, &format!("encoder.{index}.{second}"), inputs)?;
            }
        }
        (shape.heads, shape.inner) = (heads, inner);
        Ok(())
    }

    /// Leaves a linear layer only the inputs `kept`, with the outputs closest to what they were.
    fn refit(&self, weights: &mut Weights, layer: &str, kept: &[usize]) -> Result<()> {
        let [weight, bias] = ["weight", "bias"].map(|array| format!("{layer}.{array}"));
        let moments = self.moments[&weight].to(Device::Cpu).to_kind(Kind::Double);
        let whole = Tensor::cat(&[Torch::copy(weights.get(&weight)?).tr(), Torch::copy(weights.get(&bias)?)], 0);
        let (whole, count) = (whole.to_kind(Kind::Double), kept.len() as i64);
        let kept = Vec::from_iter(kept.iter().map(|&input| input as i64).chain([moments.size()[0] - 1]));
        let kept = Tensor::from_slice(&kept);

        let ridge = moments.diag(0).mean(None).double_value(&[]) * RIDGE;
        let moments = moments.index_select(0, &kept);
        let own = moments.index_select(1, &kept) + Tensor::eye(count + 1, (Kind::Double, Device::Cpu)) * ridge;
        let fitted = Tensor::linalg_solve(&own, &(moments.mm(&whole) + whole.index_select(0, &kept) * ridge), true);
        weights.insert(&weight, Torch::store(&fitted.narrow(0, 0, count).tr()));
        weights.insert(&bias, Torch::store(&fitted.narrow(0, count, 1)));
        Ok(())
    }

    fn best(&self, matrix: &str, count: usize) -> Vec<usize> {
        let sums = &self.sums[matrix];
        let mut units = Vec::from_iter(0..sums.len());
        units.sort_by(|&a, &b| sums[b].total_cmp(&sums[a]));
        units.truncate(count);
        units.sort_unstable();
        units
    }
}
