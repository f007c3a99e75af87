//! Readers and writers of OCR and annotation formats, one module a format.
//!
//! [`read_paths`] and [`read_bytes`] tell formats by their content. A [`Writer`] writes documents in a [`Format`].

mod abbyy;
mod alto;
mod conll;
mod csv;
mod error;
mod hipe;
mod hocr;
mod html;
mod iiif;
mod impresso;
mod jsonl;
pub mod limits;
mod lines;
mod mets;
mod options;
mod page;
mod read;
mod rows;
mod sheet;
mod table;
mod tags;
mod text;
mod write;
mod xml;

pub use error::ReadError;
pub use iiif::Canvases;
pub use options::ReadOptions;
pub use read::{Counter, Documents, IdSet, is_plain_text, read_bytes, read_paths, read_text, should_be_readable};
pub use tags::coarse_type;
pub use write::{Format, Unwritable, Writer};
