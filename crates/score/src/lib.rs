//! The HIPE and CoNLL measures of recognition and linking.
//!
//! [`evaluate`] compares two token [`Table`]s row by row, as the HIPE campaigns' scorer does, and gives its figures.

mod chunk;
mod counts;
mod matching;
mod report;
mod table;
#[cfg(test)]
mod tests;

pub use counts::Counts;
pub use matching::Scores;
pub use report::{Layer, Links, Mismatch, Report, evaluate};
pub use table::{Table, TableError};
