//! What `teach` and `adapt` share: examples and their readers, the tuning of an encoder, and the pack on disk.
//!
//! A pack's head reads each word's [`Trunk`] features through linear layers whose names start with `words.`. In use,
//! those layers run in the micro-batcher, and a [`Finder`] turns their rows into spans.

mod applied;
mod arrays;
mod deck;
mod example;
mod pack;
mod prior;
mod read;
mod settings;
mod tagging;
mod tally;
mod trunk;

pub use applied::{Applied, Finder, Found};
pub use arrays::{Arrays, unit_rows};
pub use deck::{Augmentation, Dealer, Sheet, end_to_end};
pub use example::{Example, Mark};
pub use pack::{FORMAT, Lesson, ModelName, Pack};
pub use prior::Prior;
pub use read::{Reader, parse_marked, sample};
pub use settings::{Settings, ensure_share};
pub use tagging::Tagging;
pub use tally::Tally;
pub use trunk::{Trunk, Tuning};
