//! Hits and misses, and the three ratios made from them.

use std::ops::AddAssign;

use serde::{Serialize, Serializer, ser::SerializeStruct};

/// Counts add up over documents, which makes the ratios micro averages. A ratio with nothing to divide by is 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    pub true_positives: usize,
    pub false_positives: usize,
    pub false_negatives: usize,
}

impl Counts {
    /// Counts the predictions that equal a gold item. Each gold item matches once.
    ///
    /// Takes time proportional to the product of the lengths: call it on one sentence or document at a time.
    pub fn exact<T: PartialEq>(gold: &[T], predicted: &[T]) -> Self {
        let mut unused: Vec<&T> = gold.iter().collect();
        for item in predicted {
            if let Some(position) = unused.iter().position(|&gold| gold == item) {
                unused.swap_remove(position);
            }
        }
        let true_positives = gold.len() - unused.len();
        Self { true_positives, false_positives: predicted.len() - true_positives, false_negatives: unused.len() }
    }

    pub fn precision(&self) -> f64 {
        ratio(self.true_positives, self.true_positives + self.false_positives)
    }

    pub fn recall(&self) -> f64 {
        ratio(self.true_positives, self.true_positives + self.false_negatives)
    }

    pub fn f1(&self) -> f64 {
        ratio(2 * self.true_positives, 2 * self.true_positives + self.false_positives + self.false_negatives)
    }
}

fn ratio(part: usize, whole: usize) -> f64 {
    if whole == 0 { 0.0 } else { part as f64 / whole as f64 }
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        self.true_positives += other.true_positives;
        self.false_positives += other.false_positives;
        self.false_negatives += other.false_negatives;
    }
}

impl Serialize for Counts {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("Counts", 6)?;
        fields.serialize_field("precision", &self.precision())?;
        fields.serialize_field("recall", &self.recall())?;
        fields.serialize_field("f1", &self.f1())?;
        fields.serialize_field("tp", &self.true_positives)?;
        fields.serialize_field("fp", &self.false_positives)?;
        fields.serialize_field("fn", &self.false_negatives)?;
        fields.end()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gold_item_matches_only_one_of_two_equal_predictions() {
        let counts = Counts::exact(&["a", "b", "c", "d"], &["a", "a", "d"]);

        assert_eq!(counts, Counts { true_positives: 2, false_positives: 1, false_negatives: 2 });
        assert_eq!([counts.precision(), counts.recall(), counts.f1()], [2.0 / 3.0, 0.5, 4.0 / 7.0]);
    }

    #[test]
    fn the_ratios_of_nothing_are_zero() {
        let counts = Counts::default();

        assert_eq!([counts.precision(), counts.recall(), counts.f1()], [0.0; 3]);
    }
}
