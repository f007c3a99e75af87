//! Runs stages over a stream of documents. Knows the `Stage` trait, and no stage.

pub mod kafka;
mod local;
mod pool;
mod stages;

pub use local::{Outcomes, RunError};
pub use stages::{Cause, Failure, Stages};
