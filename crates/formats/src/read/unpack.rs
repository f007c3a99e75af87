//! Takes off gzip and bzip2, and stops what unpacks to far more than its own size.

use std::{
    cell::Cell,
    io::{self, Read},
    rc::Rc,
};

use super::detect::{Kind, Stream, detect};
use crate::{ReadError, limits};

/// How many more bytes one file may unpack to, with all that is packed inside it.
#[derive(Clone)]
pub(super) struct Budget(Rc<Cell<i64>>);

impl Default for Budget {
    fn default() -> Self {
        Self(Rc::new(Cell::new(limits::FREE_EXPANSION as i64)))
    }
}

impl Budget {
    /// For the outermost file: each byte of it adds to the budget.
    pub fn earning<R>(&self, input: R) -> Metered<R> {
        Metered { input, budget: self.clone(), rate: limits::EXPANSION as i64 }
    }

    /// For what a decompressor gives.
    pub fn spending<R>(&self, input: R) -> Metered<R> {
        Metered { input, budget: self.clone(), rate: -1 }
    }

    pub fn earn(&self, packed_bytes: u64) {
        self.0.update(|left| left.max(0).saturating_add_unsigned(packed_bytes.saturating_mul(limits::EXPANSION)));
    }

    pub fn is_spent(&self) -> bool {
        self.0.get() < 0
    }

    /// The kind and content of what is inside any compression.
    pub fn unpack<'a>(&self, input: impl Read + 'a) -> Result<(Kind, Stream<'a>), ReadError> {
        let mut found = detect(input)?;
        for _ in 0..=limits::WRAPPINGS {
            found = match found {
                (Kind::Gzip, input) => detect(self.spending(flate2::bufread::MultiGzDecoder::new(input)))?,
                (Kind::Bzip2, input) => detect(self.spending(bzip2::bufread::MultiBzDecoder::new(input)))?,
                plain => return Ok(plain),
            };
        }
        Err(too_deep())
    }
}

pub(super) fn too_deep() -> ReadError {
    ReadError::new(format!("it is packed more than the limit of {} times over", limits::WRAPPINGS), "unpack it first")
}

pub(super) fn too_dense() -> ReadError {
    let cause = format!("it unpacks to more than the limit of {} times its size", limits::EXPANSION);
    ReadError::new(cause, "no real delivery does; if you trust this one, unpack it first")
}

pub(super) struct Metered<R> {
    input: R,
    budget: Budget,
    rate: i64,
}

impl<R: Read> Read for Metered<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.input.read(buffer)?;
        self.budget.0.update(|left| left.saturating_add(self.rate * count as i64));
        if self.rate < 0 && self.budget.is_spent() { Err(io::Error::other(too_dense())) } else { Ok(count) }
    }
}
