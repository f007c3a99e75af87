//! What a runner may expect of a stage.

use std::{fmt, str::FromStr};

use crate::Document;

/// The stages, in the order in which they run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum StageName {
    Segment,
    Recognize,
    Fewshot,
    Adapt,
    Candidates,
    Filter,
    Rank,
}

impl StageName {
    pub const ALL: [Self; 7] =
        [Self::Segment, Self::Recognize, Self::Fewshot, Self::Adapt, Self::Candidates, Self::Filter, Self::Rank];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Segment => "segment",
            Self::Recognize => "recognize",
            Self::Fewshot => "fewshot",
            Self::Adapt => "adapt",
            Self::Candidates => "candidates",
            Self::Filter => "filter",
            Self::Rank => "rank",
        }
    }
}

impl fmt::Display for StageName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl FromStr for StageName {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let known = Self::ALL.into_iter().find(|stage| stage.as_str().eq_ignore_ascii_case(name.trim()));
        known.ok_or_else(|| {
            format!("`{name}` is not a stage; the stages are {}", Self::ALL.map(Self::as_str).join(", "))
        })
    }
}

/// The three ways in which a stage fails. Each asks something else of the runner.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum StageError {
    /// This document cannot be processed. Set it aside and go on with the others.
    #[error("{0}")]
    BadDocument(String),
    /// A service is away. The same document may succeed later.
    #[error("{0}")]
    Unavailable(String),
    /// The stage itself is broken, and no document will succeed. Stop.
    #[error("{0}")]
    Broken(String),
}

pub type StageResult = Result<(), StageError>;

/// One step of the pipeline, mapping each document to one document.
pub trait Stage: Send + Sync {
    fn name(&self) -> StageName;

    /// Processes the documents in place and returns one result for each, in order.
    ///
    /// Run again on its own output, a stage replaces what it wrote. Several threads may call this at once, and a
    /// document's result does not depend on the others in the slice. The documents have passed
    /// [`Document::validate`]; one that fails may be left half changed.
    fn process(&self, documents: &mut [Document]) -> Vec<StageResult>;
}
