//! The network that scores an answer: one hidden layer, with a linear path beside it.

use crate::features::{GROUPS, INPUTS, Row};

/// Unit 0 is the linear path; the others are rectified.
pub(crate) const UNITS: usize = 48;

pub(crate) type Units = [f32; UNITS];

/// A row of weights for each input, and last the units' weights in the score.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Network(pub Vec<Units>);

pub(crate) fn add(sum: &mut Units, other: &Units, weight: f32) {
    sum.iter_mut().zip(other).for_each(|(sum, value)| *sum += weight * value);
}

pub(crate) fn activate(sums: &Units) -> Units {
    let mut units = sums.map(|sum| sum.max(0.0));
    units[0] = sums[0];
    units
}

pub(crate) fn softmax(mut scores: Vec<f32>) -> Vec<f32> {
    let highest = scores.iter().copied().fold(f32::MIN, f32::max);
    scores.iter_mut().for_each(|score| *score = (*score - highest).exp());
    let total: f32 = scores.iter().sum();
    scores.iter_mut().for_each(|score| *score /= total);
    scores
}

impl Network {
    pub fn zeros() -> Self {
        Self(vec![[0.0; UNITS]; INPUTS + 1])
    }

    pub fn output(&self) -> &Units {
        &self.0[INPUTS]
    }

    /// What the units receive from the groups that have their bit in `groups`.
    pub fn sums(&self, row: &Row, groups: u32) -> Units {
        let mut sums = [0.0; UNITS];
        for input in row.0.iter().filter(|input| groups >> input.group as u32 & 1 == 1) {
            add(&mut sums, &self.0[usize::from(input.index)], input.value);
        }
        sums
    }

    pub fn score(&self, sums: &Units) -> f32 {
        let mut products = activate(sums);
        products.iter_mut().zip(self.output()).for_each(|(unit, weight)| *unit *= weight);
        let mut lanes = [0.0; 8];
        products.as_chunks::<8>().0.iter().for_each(|chunk| lanes = std::array::from_fn(|at| lanes[at] + chunk[at]));
        lanes.iter().sum()
    }

    pub fn probabilities<'a>(&self, rows: impl IntoIterator<Item = &'a Row>) -> Vec<f32> {
        softmax(rows.into_iter().map(|row| self.score(&self.sums(row, u32::MAX))).collect())
    }

    /// For each group, what the row's score would lose without it.
    pub fn contributions(&self, row: &Row) -> [f32; GROUPS.len()] {
        let all = self.sums(row, u32::MAX);
        let mut without = [all; GROUPS.len()];
        for input in &row.0 {
            add(&mut without[input.group as usize], &self.0[usize::from(input.index)], -input.value);
        }
        let score = self.score(&all);
        without.map(|sums| score - self.score(&sums))
    }
}
