//! ALTO: read in any version, and written back with its named entities tagged.

mod read;
mod tag;

pub(crate) use read::read;
pub(crate) use tag::Tagged;
