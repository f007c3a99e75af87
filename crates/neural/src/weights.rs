//! A model's named arrays, whatever runs them, and their safetensors form.

use std::{borrow::Cow, collections::BTreeMap, sync::Arc};

use anyhow::{Context, Result, bail, ensure};
use bytemuck::{cast_slice, pod_collect_to_vec};
use half::{bf16, f16};
use safetensors::{Dtype, SafeTensors, tensor::TensorView};

use crate::{
    low_rank::{DOWN, UP},
    quantize::{Int2Rows, Int8Rows},
};

/// A quantised array's scales are stored under its own name and this suffix.
const SCALES: &str = ".scales";

/// A matrix, row by row. A vector is a matrix of one row.
#[derive(Clone, Debug, PartialEq)]
pub struct Stored {
    pub rows: usize,
    pub columns: usize,
    values: Values,
}

#[derive(Clone, Debug, PartialEq)]
enum Values {
    Float(Vec<f32>),
    Int8(Int8Rows),
    Int2(Int2Rows),
}

impl Stored {
    pub fn new(columns: usize, values: Vec<f32>) -> Self {
        Self { rows: values.len() / columns, columns, values: Values::Float(values) }
    }

    pub fn filled(rows: usize, columns: usize, value: f32) -> Self {
        Self::new(columns, vec![value; rows * columns])
    }

    pub fn floats(&self) -> Cow<'_, [f32]> {
        if let Values::Float(values) = &self.values {
            return values.into();
        }
        let mut values = vec![0.0; self.rows * self.columns];
        values.chunks_mut(self.columns).enumerate().for_each(|(row, sums)| self.add_row_to(row, sums));
        values.into()
    }

    pub(crate) fn int8_rows(&self) -> Cow<'_, Int8Rows> {
        match &self.values {
            Values::Int8(rows) => Cow::Borrowed(rows),
            _ => Cow::Owned(Int8Rows::new(&self.floats(), self.columns)),
        }
    }

    pub(crate) fn add_row_to(&self, row: usize, sums: &mut [f32]) {
        match &self.values {
            Values::Float(values) => sums.iter_mut().zip(&values[row * self.columns..]).for_each(|(sum, v)| *sum += v),
            Values::Int8(values) => values.add_row_to(row, sums),
            Values::Int2(values) => values.add_row_to(row, sums),
        }
    }

    pub fn to_int8(&self) -> Self {
        Self { values: Values::Int8(self.int8_rows().into_owned()), ..*self }
    }

    pub fn to_int2(&self) -> Result<Self> {
        ensure!(self.columns.is_multiple_of(Int2Rows::A_BYTE), "2-bit rows must fill whole bytes");
        Ok(Self { values: Values::Int2(Int2Rows::new(&self.floats(), self.columns)), ..*self })
    }

    /// The matrix of the given rows and columns, in the order given.
    pub fn select(&self, rows: &[usize], columns: &[usize]) -> Self {
        let values = self.floats();
        let row = |&row: &usize| &values[row * self.columns..][..self.columns];
        Self::new(columns.len(), rows.iter().map(row).flat_map(|row| columns.iter().map(|&at| row[at])).collect())
    }

    pub fn select_rows(&self, rows: &[usize]) -> Self {
        self.select(rows, &Vec::from_iter(0..self.columns))
    }

    pub fn select_columns(&self, columns: &[usize]) -> Self {
        self.select(&Vec::from_iter(0..self.rows), columns)
    }

    /// Returns `None` for a kind of number that no weight has, such as a checkpoint's table of positions.
    fn read(view: &TensorView, scales: Option<TensorView>) -> Result<Option<Self>> {
        let (rows, mut columns) = match *view.shape() {
            [columns] => (1, columns),
            [rows, columns] => (rows, columns),
            _ => return Ok(None),
        };
        let bytes = view.data();
        let values = match (view.dtype(), scales) {
            (Dtype::F32, _) => Values::Float(pod_collect_to_vec(bytes)),
            (Dtype::F16, _) => Values::Float(pod_collect_to_vec::<_, f16>(bytes).into_iter().map(f32::from).collect()),
            (Dtype::BF16, _) => {
                Values::Float(pod_collect_to_vec::<_, bf16>(bytes).into_iter().map(f32::from).collect())
            }
            (Dtype::I8, Some(scales)) if scales.data().len() == rows * size_of::<f32>() => {
                Values::Int8(Int8Rows { values: pod_collect_to_vec(bytes), scales: pod_collect_to_vec(scales.data()) })
            }
            (Dtype::U8, Some(scales)) if scales.data().len() == rows * size_of::<f32>() => {
                columns *= Int2Rows::A_BYTE;
                Values::Int2(Int2Rows { values: bytes.to_vec(), scales: pod_collect_to_vec(scales.data()) })
            }
            (Dtype::I8 | Dtype::U8, _) => bail!("its scales are missing or do not fit it"),
            _ => return Ok(None),
        };
        Ok(Some(Self { rows, columns, values }))
    }

    fn views(&self, name: &str) -> Result<Vec<(String, TensorView<'_>)>> {
        let (rows, columns) = (self.rows, self.columns);
        let (values, scales) = match &self.values {
            Values::Float(values) => (TensorView::new(Dtype::F32, vec![rows, columns], cast_slice(values))?, None),
            Values::Int8(Int8Rows { values, scales }) => (
                TensorView::new(Dtype::I8, vec![rows, columns], cast_slice(values))?,
                Some(TensorView::new(Dtype::F32, vec![scales.len()], cast_slice(scales))?),
            ),
            Values::Int2(Int2Rows { values, scales }) => (
                TensorView::new(Dtype::U8, vec![rows, columns / Int2Rows::A_BYTE], values)?,
                Some(TensorView::new(Dtype::F32, vec![scales.len()], cast_slice(scales))?),
            ),
        };
        let scales = scales.map(|scales| (format!("{name}{SCALES}"), scales));
        Ok([(name.to_owned(), values)].into_iter().chain(scales).collect())
    }
}

/// Arrays by name. Cloning shares them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Weights(BTreeMap<String, Arc<Stored>>);

impl Weights {
    pub fn from_safetensors(bytes: &[u8]) -> Result<Self> {
        let file = SafeTensors::deserialize(bytes).context("it is not a whole safetensors file")?;
        let mut weights = Self::default();
        for (name, view) in file.iter().filter(|(name, _)| !name.ends_with(SCALES)) {
            let scales = file.tensor(&format!("{name}{SCALES}")).ok();
            if let Some(stored) = Stored::read(&view, scales).with_context(|| format!("array `{name}`"))? {
                weights.insert(name, stored);
            }
        }
        Ok(weights)
    }

    pub fn to_safetensors(&self) -> Result<Vec<u8>> {
        let views = self.iter().map(|(name, stored)| stored.views(name)).collect::<Result<Vec<_>>>()?;
        Ok(safetensors::serialize(views.into_iter().flatten(), None)?)
    }

    pub fn get(&self, name: &str) -> Result<&Arc<Stored>> {
        self.0.get(name).with_context(|| format!("the weights have no array `{name}`"))
    }

    /// Fails unless the array has this size.
    pub fn sized(&self, name: &str, rows: usize, columns: usize) -> Result<&Arc<Stored>> {
        let stored = self.get(name)?;
        let size = (stored.rows, stored.columns);
        ensure!(size == (rows, columns), "array `{name}` is {} by {}, not {rows} by {columns}", size.0, size.1);
        Ok(stored)
    }

    pub fn insert(&mut self, name: impl Into<String>, stored: impl Into<Arc<Stored>>) {
        self.0.insert(name.into(), stored.into());
    }

    pub fn retain(&mut self, keep: impl Fn(&str) -> bool) {
        self.0.retain(|name, _| keep(name));
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &Arc<Stored>)> {
        self.0.iter().map(|(name, stored)| (name.as_str(), stored))
    }

    /// Stores the matrices of the linear layers, and their low-rank updates, in int8.
    pub fn quantize_linear_layers(&mut self) {
        let is_matrix = |name: &str| [".weight", DOWN, UP].iter().any(|suffix| name.ends_with(suffix));
        let matrices = self.0.iter_mut().filter(|(name, _)| is_matrix(name));
        matrices.for_each(|(_, stored)| *stored = Arc::new(stored.to_int8()));
    }

    /// Whether every linear layer is stored in int8.
    pub fn is_quantized(&self) -> bool {
        let mut matrices = self.iter().filter(|(name, _)| name.ends_with(".weight"));
        matrices.all(|(_, stored)| matches!(stored.values, Values::Int8(_)))
    }
}
