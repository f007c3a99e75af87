//! Matrices stored in fewer bits than they were trained in.

use std::{array, sync::LazyLock};

/// A matrix of signed bytes with one scale a row.
#[derive(Clone, Debug, PartialEq)]
pub struct Int8Rows {
    pub values: Vec<i8>,
    pub scales: Vec<f32>,
}

impl Int8Rows {
    /// Seven bits, because AVX2's byte product saturates on a pair of larger weights. Keeping to them on every
    /// processor makes the products exact everywhere.
    const LARGEST: f32 = 63.0;

    pub fn new(matrix: &[f32], columns: usize) -> Self {
        let scales: Vec<f32> = matrix.chunks(columns).map(|row| largest_magnitude(row) / Self::LARGEST).collect();
        let rows = matrix.chunks(columns).zip(&scales);
        let values = rows.flat_map(|(row, scale)| row.iter().map(move |value| (value / scale).round() as i8)).collect();
        Self { values, scales }
    }

    pub fn add_row_to(&self, row: usize, sums: &mut [f32]) {
        let values = &self.values[row * sums.len()..];
        sums.iter_mut().zip(values).for_each(|(sum, &value)| *sum += f32::from(value) * self.scales[row]);
    }
}

/// A matrix of 2-bit values, four to a byte, with one scale a row.
///
/// Embeddings spread their variance over nearly all their dimensions, so two bits of each keep more than four bits of
/// the better half would.
#[derive(Clone, Debug, PartialEq)]
pub struct Int2Rows {
    pub values: Vec<u8>,
    pub scales: Vec<f32>,
}

impl Int2Rows {
    pub const A_BYTE: usize = 4;
    /// The four levels lie one scale apart, evenly on both sides of zero.
    pub const OUTERMOST: f32 = 1.5;

    /// A row's scale is its root mean square, which is the best step for normally distributed values.
    pub fn new(matrix: &[f32], columns: usize) -> Self {
        let mut quantized = Self { values: Vec::with_capacity(matrix.len() / Self::A_BYTE), scales: Vec::new() };
        for row in matrix.chunks(columns) {
            let scale = (row.iter().map(|value| value * value).sum::<f32>() / columns as f32).sqrt().max(1e-20);
            let level = |value: f32| ((value / scale).floor() + 2.0).clamp(0.0, 3.0) as u8;
            let byte = |values: &[f32; Self::A_BYTE]| values.iter().rfold(0, |byte, &value| byte << 2 | level(value));
            quantized.values.extend(row.as_chunks().0.iter().map(byte));
            quantized.scales.push(scale);
        }
        quantized
    }

    pub fn add_row_to(&self, row: usize, sums: &mut [f32]) {
        static LEVELS: LazyLock<[[f32; Int2Rows::A_BYTE]; 256]> = LazyLock::new(|| {
            array::from_fn(|byte| array::from_fn(|place| (byte >> (2 * place) & 3) as f32 - Int2Rows::OUTERMOST))
        });
        let (levels, scale, bytes) = (&*LEVELS, self.scales[row], &self.values[row * sums.len() / Self::A_BYTE..]);
        for (sums, &byte) in sums.as_chunks_mut::<{ Self::A_BYTE }>().0.iter_mut().zip(bytes) {
            sums.iter_mut().zip(levels[usize::from(byte)]).for_each(|(sum, level)| *sum += level * scale);
        }
    }
}

/// Never zero, so that it can be divided by.
fn largest_magnitude(values: &[f32]) -> f32 {
    values.iter().fold(1e-20, |largest, value| value.abs().max(largest))
}
