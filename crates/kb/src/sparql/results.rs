//! The JSON of a query's results, in the variables that every query here uses.

use serde::Deserialize;

use crate::wikidata;

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct Row {
    pub item: Cell,
    /// What the value is to the item.
    pub key: Cell,
    pub value: Cell,
    pub rank: Cell,
    pub precision: Cell,
    /// DBpedia's resource for the item.
    pub resource: Cell,
}

/// Empty for a variable that is not bound. Its type is not read: servers disagree on the name of a literal's.
#[derive(Debug, Default, Deserialize)]
pub(super) struct Cell {
    pub value: String,
    #[serde(rename = "xml:lang")]
    pub language: Option<String>,
}

impl Cell {
    /// The number of the Wikidata item that it names.
    pub fn number(&self) -> Option<u32> {
        wikidata::number(&self.value)
    }
}

/// Fails on anything but one whole document, such as one that breaks off into a stack trace.
pub(super) fn parse(body: &[u8]) -> serde_json::Result<Vec<Row>> {
    #[derive(Deserialize)]
    struct Reply {
        results: Results,
    }
    #[derive(Deserialize)]
    struct Results {
        bindings: Vec<Row>,
    }
    serde_json::from_slice(body).map(|reply: Reply| reply.results.bindings)
}
