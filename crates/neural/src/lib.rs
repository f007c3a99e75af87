//! The encoder, the CRF, the micro-batcher and the training loop that the stages with a model share.
//!
//! Text becomes [`Subwords`], which are cut into [`Window`]s and packed into a [`Batch`]. A [`Tagger`] turns a batch
//! into a row of scores for each word, on any [`Backend`], and a [`Crf`] turns those into typed spans.

pub mod backend;
mod batcher;
mod checkpoint;
mod crf;
mod engine;
mod hub;
mod input;
mod low_rank;
mod model;
mod network;
mod probe;
mod quantize;
mod runtime;
mod seat;
mod source;
mod subwords;
mod tags;
pub mod train;
mod weights;
mod window;

pub use backend::Backend;
pub use batcher::{Batcher, Executor, Limits, Pending, Usage};
pub use crf::{Crf, Expectations, Posterior};
pub use engine::{start_probes, start_tagger};
pub use input::{Input, sentence_starts, words_in};
pub use low_rank::{Base, Origin};
pub use model::{Manifest, Model, ModelFiles, replace_file};
pub use network::{BlockShape, Encoder, Head, Shape, Tagger};
pub use probe::Probe;
pub use runtime::{Device, Precision, Runtime};
pub use seat::{Awaited, Seat};
pub use source::Source;
pub use subwords::{Subwords, WordEncoder};
pub use tags::{Tag, TagSet, TypedSpan};
pub use weights::{Stored, Weights};
pub use window::{Batch, Window, WindowSize};
