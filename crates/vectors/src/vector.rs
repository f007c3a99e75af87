//! A vector to compute with, and the 32 bytes that it is stored in.

pub const DIMENSIONS: usize = 64;
/// The largest component that four bits hold.
const LARGEST: f32 = 7.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Vector(pub [f32; DIMENSIONS]);

/// A direction, in four bits a dimension. Its length is not kept.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Packed(pub [u8; DIMENSIONS / 2]);

impl Default for Vector {
    fn default() -> Self {
        Self([0.0; DIMENSIONS])
    }
}

impl Vector {
    /// Adds `weight` times `other`.
    pub fn add(&mut self, other: &Self, weight: f32) {
        self.0.iter_mut().zip(&other.0).for_each(|(sum, value)| *sum += weight * value);
    }

    pub fn dot(&self, other: &Self) -> f32 {
        // Eight separate sums, which the compiler may keep in one register.
        let mut sums = [0.0; 8];
        for (ours, theirs) in self.0.as_chunks::<8>().0.iter().zip(other.0.as_chunks::<8>().0) {
            sums = std::array::from_fn(|lane| sums[lane] + ours[lane] * theirs[lane]);
        }
        sums.iter().sum()
    }

    /// The same direction at length 1. Zero stays zero.
    pub fn unit(self) -> Self {
        let scale = self.dot(&self).sqrt().max(f32::MIN_POSITIVE).recip();
        Self(self.0.map(|value| value * scale))
    }

    /// Returns `None` for zero, which has no direction.
    pub(crate) fn pack(&self) -> Option<Packed> {
        let largest = self.0.iter().fold(0.0, |largest: f32, value| largest.max(value.abs()));
        let nibble = |value: f32| ((value / largest * LARGEST).round() + LARGEST) as u8;
        (largest > 0.0).then(|| Packed(std::array::from_fn(|at| nibble(self.0[at]) | nibble(self.0[at + 32]) << 4)))
    }
}

impl Packed {
    /// The vector of length 1.
    pub fn unpack(&self) -> Vector {
        let mut vector = Vector::default();
        let (low, high) = vector.0.split_at_mut(DIMENSIONS / 2);
        for ((low, high), byte) in low.iter_mut().zip(high).zip(self.0) {
            (*low, *high) = (f32::from(byte & 15) - LARGEST, f32::from(byte >> 4) - LARGEST);
        }
        vector.unit()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn packing_keeps_the_direction() {
        let vector = Vector(std::array::from_fn(|at| (at as f32 * 1.7).sin() * 30.0));

        assert!(vector.pack().unwrap().unpack().dot(&vector.unit()) > 0.99);
    }

    #[test]
    fn zero_has_no_direction() {
        assert_eq!((Vector::default().pack(), Vector::default().unit()), (None, Vector::default()));
    }
}
