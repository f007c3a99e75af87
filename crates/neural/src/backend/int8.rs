//! The network on the CPU with int8 matrix products.
//!
//! Each row of activations is quantised with its own scale and the products are exact integers, so a window's result
//! is the same to the bit whatever shares its batch.

use std::sync::Arc;

use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmUninitOptions, PackedBMatrix, QuantParams};
use rten_simd::{SimdOp, SimdUnaryOp};
use rten_tensor::{Matrix, NdTensorView};
use rten_vecmath::{Gelu, MinMax, Normalize, NormalizeOptions, Quantize, Softmax, Sum, SumSquareSub};

use super::{Activation, Backend, Named, simd::vectorized};
use crate::Stored;

/// `rten-gemm` spreads a product over the current `rayon` pool; run in a pool of one thread to keep it on one core.
pub struct Int8;

thread_local! {
    // The best kernels for this processor. They cannot be sent between threads.
    static INTEGERS: GemmExecutor<u8, i8, i32> = GemmExecutor::new();
    static FLOATS: GemmExecutor<f32, f32, f32> = GemmExecutor::new();
}

pub struct Rows {
    values: Vec<f32>,
    width: usize,
}

pub struct Linear {
    weight: PackedBMatrix<i8>,
    scales: Vec<f32>,
    bias: Vec<f32>,
}

pub struct Norm {
    gain: Vec<f32>,
    bias: Vec<f32>,
    epsilon: f32,
}

/// Rows of bytes, each standing for `(byte - zero_point) * scale`.
struct QuantizedRows {
    bytes: Vec<u8>,
    zero_points: Vec<u8>,
    scales: Vec<f32>,
}

impl Rows {
    fn len(&self) -> usize {
        self.values.len() / self.width
    }

    fn quantize(&self) -> QuantizedRows {
        let mut bytes = Vec::with_capacity(self.values.len());
        let (mut zero_points, mut scales) = (Vec::with_capacity(self.len()), Vec::with_capacity(self.len()));
        for (row, bytes) in self.values.chunks_exact(self.width).zip(bytes.spare_capacity_mut().chunks_mut(self.width))
        {
            let (low, high) = MinMax::new(row).dispatch();
            let (low, high) = (low.min(0.0), high.max(1e-20));
            let scale = (high - low) / 255.0;
            let zero_point = (0.5 - low / scale) as u8;
            Quantize::new(row, bytes, scale.recip(), zero_point).dispatch();
            zero_points.push(zero_point);
            scales.push(scale);
        }
        // SAFETY: `Quantize` has written every row.
        unsafe { bytes.set_len(self.values.len()) };
        QuantizedRows { bytes, zero_points, scales }
    }
}

/// Replaces the contents of `output` with `alpha * a * b`.
fn multiply(a: Matrix, b: Matrix, alpha: f32, output: &mut Vec<f32>) {
    let (a, b) = (GemmInputA::Unpacked(a), GemmInputB::Unpacked(b));
    let size = a.rows() * b.cols();
    output.clear();
    output.reserve(size);
    let (space, options) =
        (&mut output.spare_capacity_mut()[..size], GemmUninitOptions { alpha, ..Default::default() });
    FLOATS.with(|gemm| gemm.gemm_uninit(space, a, b, options)).expect("the sizes agree");
    // SAFETY: the product has written `size` values.
    unsafe { output.set_len(size) };
}

impl Backend for Int8 {
    type Rows = Rows;
    type Linear = Linear;
    type Norm = Norm;
    type Table = Arc<Stored>;
    type Layout = Vec<usize>;

    fn load_linear(&mut self, weight: Named, bias: Named) -> Linear {
        let quantized = weight.stored.int8_rows();
        let matrix = NdTensorView::from_data([weight.stored.rows, weight.stored.columns], &quantized.values[..]);
        let weight = INTEGERS.with(|gemm| gemm.prepack_b(matrix.transposed()));
        Linear { weight, scales: quantized.scales.clone(), bias: bias.stored.floats().into_owned() }
    }

    fn load_norm(&mut self, gain: Named, bias: Named, epsilon: f32) -> Norm {
        Norm { gain: gain.stored.floats().into_owned(), bias: bias.stored.floats().into_owned(), epsilon }
    }

    fn load_table(&mut self, table: Named) -> Arc<Stored> {
        Arc::clone(table.stored)
    }

    fn layout(&self, window_lengths: &[usize]) -> Vec<usize> {
        window_lengths.to_vec()
    }

    fn embed(&self, lookups: &[(&Arc<Stored>, &[u32])]) -> Rows {
        let (width, rows) = (lookups[0].0.columns, lookups[0].1.len());
        let mut values = vec![0.0; rows * width];
        for (table, ids) in lookups {
            values.chunks_exact_mut(width).zip(*ids).for_each(|(sums, &id)| table.add_row_to(id as usize, sums));
        }
        Rows { values, width }
    }

    fn linear(&self, input: &Rows, layer: &Linear, activation: Activation) -> Rows {
        let (quantized, width) = (input.quantize(), layer.bias.len());
        let size = input.len() * width;
        let mut sums = Vec::<i32>::with_capacity(size);
        let bytes = GemmInputA::Unpacked(NdTensorView::from_data([input.len(), input.width], &quantized.bytes[..]));
        let a_quant = Some(QuantParams { zero_point: &quantized.zero_points[..] });
        let options = GemmUninitOptions { a_quant, ..Default::default() };
        let (space, weight) = (&mut sums.spare_capacity_mut()[..size], GemmInputB::Packed(&layer.weight));
        INTEGERS.with(|gemm| gemm.gemm_uninit(space, bytes, weight, options)).expect("the sizes agree");
        // SAFETY: the product has written `size` values.
        unsafe { sums.set_len(size) };

        // Each integer sum is replaced by its float, in place, while its row is in the cache.
        let mut values: Vec<f32> = bytemuck::cast_vec(sums);
        for (row, row_scale) in values.chunks_exact_mut(width).zip(quantized.scales) {
            vectorized(
                #[inline(always)]
                || {
                    for ((value, scale), bias) in row.iter_mut().zip(&layer.scales).zip(&layer.bias) {
                        *value = value.to_bits().cast_signed() as f32 * row_scale * scale + bias;
                    }
                },
            );
            if activation == Activation::Gelu {
                Gelu {}.map_mut(row);
            }
        }
        Rows { values, width }
    }

    fn add_norm(&self, mut update: Rows, residual: &Rows, norm: &Norm) -> Rows {
        let width = update.width;
        for (row, residual) in update.values.chunks_exact_mut(width).zip(residual.values.chunks_exact(width)) {
            vectorized(
                #[inline(always)]
                || row.iter_mut().zip(residual).for_each(|(value, residual)| *value += residual),
            );
            let mean = Sum::new(row).dispatch() / width as f32;
            let variance = SumSquareSub::new(row, mean).dispatch() / width as f32;
            let options = NormalizeOptions {
                pre_scale_bias: mean,
                scale: (variance + norm.epsilon).sqrt().recip(),
                element_scale: Some(&norm.gain),
                bias: 0.0,
                element_bias: Some(&norm.bias),
            };
            Normalize::new_mut(row, options).dispatch();
        }
        update
    }

    fn attend(&self, projections: &Rows, heads: usize, window_lengths: &Vec<usize>) -> Rows {
        let width = projections.width / 3;
        let head_size = width / heads;
        let mut values = vec![0.0; projections.len() * width];
        let (mut scores, mut mixed) = (Vec::new(), Vec::new());
        let mut first_row = 0;
        for &length in window_lengths {
            for column in (0..width).step_by(head_size) {
                let [queries, keys, contents] = [0, 1, 2].map(|part| {
                    let corner = &projections.values[first_row * projections.width + part * width + column..];
                    Matrix::from_slice_with_strides([length, head_size], corner, [projections.width, 1])
                        .expect("the window lies inside the rows")
                });
                multiply(queries, keys.transposed(), (head_size as f32).sqrt().recip(), &mut scores);
                for row in scores.chunks_exact_mut(length) {
                    Softmax::new_mut(row).dispatch();
                }
                multiply(NdTensorView::from_data([length, length], &scores[..]), contents, 1.0, &mut mixed);
                for (row, mixed) in values[first_row * width..].chunks_mut(width).zip(mixed.chunks_exact(head_size)) {
                    row[column..][..head_size].copy_from_slice(mixed);
                }
            }
            first_row += length;
        }
        Rows { values, width }
    }

    fn select(&self, input: &Rows, rows: &[u32]) -> Rows {
        let mut values = Vec::with_capacity(rows.len() * input.width);
        for &row in rows {
            values.extend_from_slice(&input.values[row as usize * input.width..][..input.width]);
        }
        Rows { values, width: input.width }
    }

    fn to_floats(&self, rows: Rows) -> Vec<f32> {
        rows.values
    }
}
