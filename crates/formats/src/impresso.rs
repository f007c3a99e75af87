//! The formats of the impresso project.

mod entities;
mod rebuilt;

pub(crate) use entities::write;
pub(crate) use rebuilt::{is_item, read};
