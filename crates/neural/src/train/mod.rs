//! What every trained stage shares: the loop with its checkpoints, the optimiser, and the ways to reshape a model.

mod fit;
mod head;
mod misread;
mod optimizer;
mod prune;
mod vocabulary;

pub use fit::{Loss, Schedule, Task, fit, prepare_process, progress_bar};
pub use misread::misread;
pub use optimizer::Rates;
pub use prune::Importance;
