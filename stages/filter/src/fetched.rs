//! What the endpoints say of all the candidates in a batch of documents.

use std::collections::{BTreeMap, HashMap};

use dateline_document::Document;
use dateline_kb::sparql::{Answer, EndpointError, Endpoints};

/// What the endpoints said for the documents of each language, unless they failed to.
pub(crate) struct Fetched {
    answers: HashMap<Option<String>, Answer>,
    failure: Option<EndpointError>,
}

impl Fetched {
    /// Asks once for each language, and no more after a failure.
    pub fn new(endpoints: Option<&Endpoints>, documents: &[Document]) -> Self {
        let mut fetched = Self { answers: HashMap::new(), failure: None };
        let Some(endpoints) = endpoints else { return fetched };
        let mut wanted: BTreeMap<&Option<String>, Vec<&str>> = BTreeMap::new();
        documents.iter().for_each(|document| wanted.entry(&document.language).or_default().extend(ids(document)));
        let fetch = |(language, ids): (&Option<String>, Vec<&str>)| {
            fetched.answers.insert(language.clone(), endpoints.facts(ids, language.as_slice())?);
            Ok(())
        };
        fetched.failure = wanted.into_iter().try_for_each(fetch).err();
        fetched
    }

    /// `None` if no endpoint needed asking.
    pub fn of(&self, document: &Document) -> Result<Option<&Answer>, EndpointError> {
        match (self.answers.get(&document.language), &self.failure) {
            (None, Some(failure)) if ids(document).next().is_some() => Err(failure.clone()),
            (answer, _) => Ok(answer),
        }
    }
}

fn ids(document: &Document) -> impl Iterator<Item = &str> {
    let candidates = document.mentions.iter().flat_map(|mention| mention.candidates.iter().chain(&mention.dropped));
    candidates.filter(|candidate| !candidate.is_nil()).map(|candidate| candidate.id.as_str())
}
