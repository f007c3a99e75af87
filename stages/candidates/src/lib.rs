//! The `candidates` stage: the entities that each mention may name, with p(e|m) and how each was found.

mod learn;
mod lexicon;
mod misreading;
mod neighbour;
mod person;
mod query;
mod search;

use std::{
    num::NonZeroUsize,
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicU64, Ordering},
    },
};

use dateline_document::{Document, Stage, StageName, StageResult};
use dateline_kb::{KbError, KnowledgeBase};
use lru::LruCache;

pub use self::learn::learn;
use self::{neighbour::Named, person::FullNames, query::Request, search::Found};

/// The most entities that a mention is given under its own name.
const CANDIDATES: usize = 10;
const CACHED_REQUESTS: NonZeroUsize = NonZeroUsize::new(20_000).unwrap();

type Cache = LruCache<Request, Arc<[Found]>>;

pub struct Candidates {
    kb: KnowledgeBase,
    cache: Mutex<Cache>,
    hits: AtomicU64,
    misses: AtomicU64,
}

impl Candidates {
    pub fn new(kb: KnowledgeBase) -> Self {
        Self { kb, cache: Mutex::new(LruCache::new(CACHED_REQUESTS)), hits: 0.into(), misses: 0.into() }
    }

    /// How many searches the cache has answered so far, and how many it has not.
    pub fn cache_usage(&self) -> (u64, u64) {
        (self.hits.load(Ordering::Relaxed), self.misses.load(Ordering::Relaxed))
    }

    fn annotate(&self, document: &mut Document) -> StageResult {
        let full_names = FullNames::of(&document.mentions);
        let year = document.date.map(|date| date.year());
        let mut searches = Vec::new();
        for mention in &document.mentions {
            let request = Request::new(mention, &full_names, document.language.as_deref(), year);
            searches.push(request.map(|request| self.search(&request).map(|found| (request, found))).transpose()?);
        }
        let mut named = Vec::new();
        for (mention, search) in document.mentions.iter_mut().zip(&searches) {
            let chosen = search.as_ref().map_or_else(Vec::new, |(_, found)| choose(found, year));
            mention.unlink();
            mention.dropped.clear();
            mention.candidates = chosen.iter().map(|found| found.candidate.clone()).collect();
            named.push(search.as_ref().map(|(request, _)| Named::new(request, &chosen)));
        }
        for (at, mention) in document.mentions.iter_mut().enumerate() {
            neighbour::borrow(&named, at, &mut mention.candidates);
        }
        document.provenance.kb = Some(self.kb.id().to_owned());
        Ok(())
    }

    fn search(&self, request: &Request) -> Result<Arc<[Found]>, KbError> {
        if let Some(found) = self.cache().get(request) {
            self.hits.fetch_add(1, Ordering::Relaxed);
            return Ok(found.clone());
        }
        self.misses.fetch_add(1, Ordering::Relaxed);
        let found: Arc<[Found]> = search::search(&self.kb, request)?.into();
        self.cache().put(request.clone(), found.clone());
        Ok(found)
    }

    fn cache(&self) -> MutexGuard<'_, Cache> {
        self.cache.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The first of `found`. People of the paper's time move up and the unborn go last, or today's celebrities would crowd
/// out their namesakes.
fn choose(found: &[Found], year: Option<i32>) -> Vec<&Found> {
    let promise = |found: &Found| match year.zip(found.born).map(|(year, born)| year.saturating_sub(born)) {
        Some(..10) => found.promise - 100.0,
        Some(20..90) => found.promise + 1.0,
        _ => found.promise,
    };
    let mut found: Vec<&Found> = found.iter().collect();
    found.sort_by(|a, b| promise(b).total_cmp(&promise(a)));
    found.truncate(CANDIDATES);
    found
}

impl Stage for Candidates {
    fn name(&self) -> StageName {
        StageName::Candidates
    }

    fn process(&self, documents: &mut [Document]) -> Vec<StageResult> {
        documents.iter_mut().map(|document| self.annotate(document)).collect()
    }
}
