//! Turns OCR'd newspaper pages into entities linked to Wikidata.
//!
//! ```
//! use dateline::{Document, Options, Pipeline};
//!
//! let pipeline = Pipeline::new(&Options::default())?;
//! let document = pipeline.annotate(Document::from_text("note", "The mail from Paris reached London on Monday."))?;
//!
//! let links: Vec<_> = document.mentions.iter().filter_map(|mention| mention.link.link()).collect();
//! assert_eq!([&links[0].id, &links[1].id], ["Q90", "Q84"]);
//! # anyhow::Ok(())
//! ```
//!
//! For many documents, give [`Pipeline::stream`] an iterator. It fills batches across documents and keeps every core
//! busy.
//!
//! ```
//! use dateline::{Options, Pipeline, formats};
//!
//! let pipeline = Pipeline::new(&Options::default())?;
//! let pages = formats::read_paths(&["examples/gazette.alto.xml".into()], &formats::ReadOptions::default());
//! for document in pipeline.stream(pages) {
//!     assert!(document?.mentions.iter().any(|mention| !mention.boxes.is_empty()));
//! }
//! # anyhow::Ok(())
//! ```
//!
//! [`Pipeline::with_stage`] adds a stage of your own.

mod apart;
pub mod bundled;
pub mod packs;
mod pipeline;

pub use dateline_document::{self as document, Document, Mention, Stage, StageError, StageName, StageResult};
pub use dateline_formats as formats;
pub use dateline_kb::sparql;
pub use dateline_neural::{Device, Precision, Runtime};
pub use dateline_stream::{Failure, Outcomes, RunError};
pub use pipeline::{LinkOptions, Options, Pipeline};
