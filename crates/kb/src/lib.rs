//! The knowledge base on disk, its builders, and the SPARQL client.
//!
//! A knowledge base is a folder with one immutable, memory-mapped file: see [`store`] for how it is laid out and
//! checked, and [`index`] for what it holds.

mod base;
mod build;
mod class;
mod dbpedia;
mod dump;
mod entity;
mod error;
mod fuzzy;
mod index;
mod input;
mod name;
mod sheet;
pub mod sparql;
mod store;
mod table;
mod time;
mod title;
mod trie;
mod wikidata;

pub use base::{Hit, KnowledgeBase};
pub use build::{BuildOptions, Builder, Dumps, Embedder, Progress, Selection, Sighting};
pub use class::{Class, Facts};
pub use entity::{Entity, Kind, Names};
pub use error::KbError;
pub use index::Info;
pub use name::{normalize, surname};
pub use sheet::{Fault, read_sheet};
pub use table::parse_id;
