//! What can go wrong in opening, reading and building a knowledge base.

use std::{
    error::Error,
    fmt::Display,
    io,
    path::{Path, PathBuf},
};

use dateline_document::StageError;

use crate::sparql::EndpointError;

#[derive(Debug, thiserror::Error)]
pub enum KbError {
    #[error("{}: {cause}", path.display())]
    Io { path: PathBuf, cause: io::Error },
    #[error(
        "{} is not a knowledge base: {cause}\nhelp: name a folder made by `dateline kb build -o DIR --table FILE`",
        path.display()
    )]
    Missing { path: PathBuf, cause: String },
    #[error(
        "{origin}: the knowledge base is damaged: {cause}\nhelp: copy it again, or rebuild it with `dateline kb build`"
    )]
    Damaged { origin: String, cause: String },
    #[error(
        "{origin}: the knowledge base has format {found}, which this dateline does not know\nhelp: upgrade dateline"
    )]
    Format { origin: String, found: u32 },
    #[error("{}, line {line}: {cause}\nhelp: {help}", path.display())]
    Source { path: PathBuf, line: u64, cause: String, help: &'static str },
    #[error("{}: {cause}\nhelp: {help}", path.display())]
    Content { path: PathBuf, cause: String, help: &'static str },
    #[error(transparent)]
    Endpoint(#[from] EndpointError),
    #[error(
        "the sources hold no entity\n\
         help: a table needs rows, a corpus links, and a dump people, places or organisations"
    )]
    Empty,
    #[error(
        "temporary files in {}: {cause}\nhelp: a build needs about three times the result's size there",
        folder.display()
    )]
    Scratch { folder: PathBuf, cause: String },
}

impl KbError {
    pub(crate) fn content(path: &Path, cause: impl Display, help: &'static str) -> Self {
        Self::Content { path: path.to_owned(), cause: cause.to_string(), help }
    }

    pub(crate) fn io(path: impl Into<PathBuf>) -> impl FnOnce(io::Error) -> Self {
        |cause| Self::Io { path: path.into(), cause }
    }
}

impl From<KbError> for StageError {
    fn from(error: KbError) -> Self {
        Self::Broken(error.to_string())
    }
}

/// The message of the error at the bottom of a chain, which is the one that says what happened.
pub(crate) fn innermost(error: &dyn Error) -> String {
    error.source().map_or_else(|| error.to_string(), innermost)
}
