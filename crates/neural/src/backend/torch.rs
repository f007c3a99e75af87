//! The network on libtorch: for training, for CUDA, and for unquantised models on the CPU.

use std::cell::{Cell, RefCell};

use tch::{Device, Kind, Tensor, kind::Element};

use super::{Activation, Backend, Named};
use crate::{
    Stored,
    low_rank::{DOWN, UP, is_inherited},
    network::SUBWORD_TABLE,
    quantize::Int2Rows,
};

/// CUDA's fused attention wants the rows of its mask aligned.
const CUDA_WINDOW_MULTIPLE: usize = 16;
/// On the CPU, a bf16 product is compiled anew for each number of rows, so they are padded to a multiple of this.
const BF16_ROW_MULTIPLE: usize = 32;

/// An array that training changes.
pub struct Parameter {
    pub name: String,
    pub tensor: Tensor,
}

/// Which arrays training changes. By default, all but the subword embeddings.
#[derive(Clone, Copy, Debug, Default)]
pub struct Training {
    /// Above 0, the encoder's matrices stay as they are, and each gets an update of this rank.
    pub low_rank: usize,
    pub embeddings: bool,
    /// Whether the subword embeddings are used as they will be stored, in two bits.
    pub round_embeddings: bool,
    /// How many of the encoder's first blocks stay as they are. If any do, so does all that lies under them.
    pub frozen_blocks: usize,
}

impl Training {
    fn is_frozen(self, name: &str) -> bool {
        let block = |rest: &str| rest.split('.').next().and_then(|number| number.parse().ok()).unwrap_or(0);
        name.strip_prefix("encoder.").is_some_and(|rest| self.frozen_blocks > block(rest))
    }
}

/// Matrix products and attention run in `compute`. With bf16, the residual stream and normalisation stay in fp32.
pub struct Torch {
    device: Device,
    compute: Kind,
    /// `Some` in training, where the parameters stay in fp32 and are cast as they are used.
    training: Option<Training>,
    parameters: Vec<Parameter>,
    dropout: Cell<f64>,
    /// `Some` during [`with_inputs`](Self::with_inputs).
    inputs: RefCell<Option<Vec<Parameter>>>,
}

pub struct Affine {
    weight: Tensor,
    bias: Tensor,
}

pub struct Linear {
    name: String,
    affine: Affine,
    /// The two factors of a low-rank update that is being trained.
    update: Option<[Tensor; 2]>,
}

pub struct Table {
    rows: Tensor,
    rounded: bool,
}

/// Attention needs a rectangle, so the windows are padded for it alone.
pub struct Padding {
    windows: i64,
    /// The packed row for each padded place.
    spread: Tensor,
    /// The padded place of each packed row.
    gather: Tensor,
    /// Minus infinity for the keys that are padding, and 0 for the others, in the kind that attention runs in.
    mask: Tensor,
}

impl Torch {
    pub fn for_inference(device: Device, compute: Kind) -> Self {
        Self {
            device,
            compute,
            training: None,
            parameters: Vec::new(),
            dropout: Cell::new(0.0),
            inputs: RefCell::new(None),
        }
    }

    pub fn for_training(device: Device, training: Training) -> Self {
        Self { training: Some(training), ..Self::for_inference(device, Self::training_kind(device)) }
    }

    /// bf16 where the hardware has it, which is several times faster than fp32. libtorch's own variable can rule it out.
    pub fn training_kind(device: Device) -> Kind {
        #[cfg(target_arch = "x86_64")]
        let fast_on_cpu = is_x86_feature_detected!("avx512bf16")
            && std::env::var_os("ATEN_CPU_CAPABILITY").is_none_or(|most| most == "avx512");
        #[cfg(not(target_arch = "x86_64"))]
        let fast_on_cpu = false;
        if device.is_cuda() || fast_on_cpu { Kind::BFloat16 } else { Kind::Float }
    }

    pub fn parameters(&self) -> &[Parameter] {
        &self.parameters
    }

    pub fn set_dropout(&self, rate: f64) {
        self.dropout.set(rate);
    }

    /// Runs `pass`, and also gives the input of each linear layer that it ran, under the name of the layer's matrix.
    pub(crate) fn with_inputs<T>(&self, pass: impl FnOnce() -> T) -> (T, Vec<Parameter>) {
        self.inputs.replace(Some(Vec::new()));
        (pass(), self.inputs.take().unwrap_or_default())
    }

    /// A vector on this backend's device. The copy to a GPU is from pinned memory, and does not wait for the GPU.
    pub fn upload<T: Element>(&self, values: &[T]) -> Tensor {
        let tensor = Tensor::from_slice(values);
        if !self.device.is_cuda() {
            return tensor;
        }
        tensor.internal_pin_memory(self.device).to_device_(self.device, T::KIND, true, false)
    }

    /// A copy of a tensor of two dimensions.
    pub fn store(tensor: &Tensor) -> Stored {
        Stored::new(tensor.size()[1] as usize, Self::floats(tensor))
    }

    /// A copy of an array, on the CPU.
    pub fn copy(stored: &Stored) -> Tensor {
        Tensor::from_slice(&stored.floats()).view([-1, stored.columns as i64])
    }

    pub fn floats(tensor: &Tensor) -> Vec<f32> {
        let mut values = vec![0.0; tensor.numel()];
        tensor.detach().to_kind(Kind::Float).contiguous().copy_data(&mut values, tensor.numel());
        values
    }

    /// Loads an array: as a parameter if training changes it, and otherwise as `kind`.
    pub fn load(&mut self, array: Named, kind: Kind) -> Tensor {
        let Named { name, stored } = array;
        let tensor = Self::copy(stored).to(self.device);
        let is_trained = self.training.is_some_and(|training| match name {
            _ if training.is_frozen(name) => false,
            _ if training.low_rank > 0 => !is_inherited(name),
            SUBWORD_TABLE => training.embeddings,
            _ => true,
        });
        if is_trained { self.parameter(name.to_owned(), &tensor) } else { tensor.to_kind(kind) }
    }

    fn parameter(&mut self, name: String, first_value: &Tensor) -> Tensor {
        let tensor = first_value.detach().set_requires_grad(true);
        self.parameters.push(Parameter { name, tensor: tensor.shallow_clone() });
        tensor
    }

    /// The kind of the residual stream.
    fn stream(&self) -> Kind {
        if self.compute == Kind::Half { Kind::Half } else { Kind::Float }
    }
}

/// The values that [`Int2Rows`] would store, with the gradient of the values as they are.
fn round_to_two_bits(rows: &Tensor) -> Tensor {
    let (exact, outermost) = (rows.detach(), f64::from(Int2Rows::OUTERMOST));
    let scales = exact.square().mean_dim(1, true, Kind::Float).sqrt().clamp_min(1e-20);
    let rounded = ((&exact / &scales).floor() + 0.5).clamp(-outermost, outermost) * scales;
    rows + (rounded - exact)
}

impl Backend for Torch {
    type Rows = Tensor;
    type Linear = Linear;
    type Norm = (Affine, f64);
    type Table = Table;
    type Layout = Padding;

    fn load_linear(&mut self, weight: Named, bias: Named) -> Linear {
        let rank =
            self.training.filter(|training| !training.is_frozen(weight.name)).map_or(0, |training| training.low_rank)
                as i64;
        let update = (rank > 0 && is_inherited(weight.name)).then(|| {
            let (inputs, outputs) = (weight.stored.columns as i64, weight.stored.rows as i64);
            let down = Tensor::randn([rank, inputs], (Kind::Float, self.device)) / (inputs as f64).sqrt();
            let up = Tensor::zeros([rank, outputs], (Kind::Float, self.device));
            [(DOWN, down), (UP, up)].map(|(suffix, value)| self.parameter(format!("{}{suffix}", weight.name), &value))
        });
        Linear {
            name: weight.name.to_owned(),
            affine: Affine { weight: self.load(weight, self.compute), bias: self.load(bias, self.compute) },
            update,
        }
    }

    fn load_norm(&mut self, gain: Named, bias: Named, epsilon: f32) -> Self::Norm {
        (Affine { weight: self.load(gain, self.stream()), bias: self.load(bias, self.stream()) }, epsilon.into())
    }

    fn load_table(&mut self, table: Named) -> Table {
        let rounded = table.name == SUBWORD_TABLE && self.training.is_some_and(|training| training.round_embeddings);
        Table { rows: self.load(table, self.stream()), rounded }
    }

    fn layout(&self, window_lengths: &[usize]) -> Padding {
        let multiple = if self.device.is_cuda() { CUDA_WINDOW_MULTIPLE } else { 1 };
        let longest = window_lengths.iter().copied().max().unwrap_or(0).next_multiple_of(multiple) as i64;
        let (mut spread, mut gather, mut mask) = (Vec::new(), Vec::new(), Vec::new());
        for length in window_lengths.iter().map(|&length| length as i64) {
            let (first_row, first_place) = (gather.len() as i64, spread.len() as i64);
            // Any row will do as padding. Going round the window spares the backward pass many sums into one row.
            spread.extend((0..longest).map(|place| first_row + place % length));
            gather.extend(first_place..first_place + length);
            mask.extend((0..longest).map(|place| if place < length { 0.0 } else { -f32::INFINITY }));
        }
        // Attention on the CPU is many small products of many sizes, and in bf16 each would be compiled.
        let kind = if self.device.is_cuda() { self.compute } else { self.stream() };
        Padding {
            windows: window_lengths.len() as i64,
            spread: self.upload(&spread),
            gather: self.upload(&gather),
            mask: self.upload(&mask).to_kind(kind).view([-1, 1, 1, longest]),
        }
    }

    fn embed(&self, lookups: &[(&Table, &[u32])]) -> Tensor {
        let rows = lookups.iter().map(|(table, ids)| match self.select(&table.rows, ids) {
            rows if table.rounded => round_to_two_bits(&rows),
            rows => rows,
        });
        rows.reduce(|sum, rows| sum + rows).expect("there is a table to look up")
    }

    fn linear(&self, input: &Tensor, Linear { name, affine, update }: &Linear, activation: Activation) -> Tensor {
        if let Some(inputs) = &mut *self.inputs.borrow_mut() {
            inputs.push(Parameter { name: name.clone(), tensor: input.detach() });
        }
        let cast = |tensor: &Tensor| tensor.to_kind(self.compute);
        let (mut input, rows) = (cast(input), input.size()[0]);
        let is_padded = self.compute == Kind::BFloat16 && !self.device.is_cuda();
        if is_padded {
            input = input.constant_pad_nd([0, 0, 0, (rows as usize).next_multiple_of(BF16_ROW_MULTIPLE) as i64 - rows]);
        }
        let mut output = input.linear(&cast(&affine.weight), Some(cast(&affine.bias.view(-1))));
        if let Some([down, up]) = update {
            output = output.addmm(&input.mm(&cast(down).tr()), &cast(up));
        }
        if activation == Activation::Gelu {
            output = output.gelu("none");
        }
        if is_padded { output.narrow(0, 0, rows) } else { output }
    }

    fn add_norm(&self, update: Tensor, residual: &Tensor, (affine, epsilon): &Self::Norm) -> Tensor {
        let sum = update.dropout(self.dropout.get(), true) + residual;
        sum.layer_norm([sum.size()[1]], Some(affine.weight.view(-1)), Some(affine.bias.view(-1)), *epsilon, false)
    }

    fn attend(&self, projections: &Tensor, heads: usize, padding: &Padding) -> Tensor {
        let (width, heads) = (projections.size()[1] / 3, heads as i64);
        let projections = projections.to_kind(padding.mask.kind());
        let padded = projections.index_select(0, &padding.spread).view([padding.windows, -1, 3, heads, width / heads]);
        let parts: Vec<_> = padded.unbind(2).iter().map(|part| part.transpose(1, 2)).collect();
        let (queries, keys, values) = (&parts[0], &parts[1], &parts[2]);
        // Left to choose, libtorch may take cuDNN's kernel, which is planned anew for every shape of batch.
        let mixed = if self.device.is_cuda() && (width / heads) % 8 == 0 {
            let mask = Some(padding.mask.expand([-1, heads, padded.size()[1], -1], false));
            let backward = projections.requires_grad();
            Tensor::internal_scaled_dot_product_efficient_attention(
                queries, keys, values, mask, backward, 0.0, false, None,
            )
            .0
        } else {
            Tensor::scaled_dot_product_attention(queries, keys, values, Some(&padding.mask), 0.0, false, None, false)
        };
        mixed.transpose(1, 2).reshape([-1, width]).index_select(0, &padding.gather)
    }

    fn select(&self, input: &Tensor, rows: &[u32]) -> Tensor {
        input.index_select(0, &self.upload(&Vec::from_iter(rows.iter().map(|&row| i64::from(row)))))
    }

    fn to_floats(&self, rows: Tensor) -> Vec<f32> {
        Self::floats(&rows)
    }
}
