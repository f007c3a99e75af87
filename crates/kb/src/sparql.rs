//! Facts from SPARQL endpoints in Wikidata's or DBpedia's vocabulary: looked up for `filter`, or harvested for a build.
//!
//! Queries are plain SPARQL 1.1 with every prefix declared. An answer that may be incomplete is a failure, never a
//! lack of facts.

mod client;
mod endpoint;
mod harvest;
mod journal;
mod lookup;
mod query;
mod results;
mod session;

use dateline_document::StageError;

pub use self::{
    endpoint::{Endpoint, Pace, Remote, Vocabulary},
    harvest::Harvest,
    lookup::{Answer, Endpoints},
};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum EndpointError {
    /// It may answer later.
    #[error("the SPARQL endpoint {endpoint} is unavailable: {cause}\nhelp: try again when it is back")]
    Unavailable { endpoint: String, cause: String },
    /// Asking again would change nothing.
    #[error("the SPARQL endpoint {endpoint} refuses the query: {cause}\nhelp: check the address given to --sparql")]
    Refused { endpoint: String, cause: String },
    #[error("{0}")]
    Setting(String),
}

impl From<EndpointError> for StageError {
    fn from(error: EndpointError) -> Self {
        match error {
            EndpointError::Unavailable { .. } => Self::Unavailable(error.to_string()),
            EndpointError::Refused { .. } | EndpointError::Setting(_) => Self::Broken(error.to_string()),
        }
    }
}
