//! One frozen table of word vectors, and the entity vectors made from it.
//!
//! Words of all languages and the entities of every knowledge base share this one space, so the bundled ranker works
//! on any of them.

mod table;
mod vector;

pub use table::{Word, WordVectors, key};
pub use vector::{DIMENSIONS, Vector};
