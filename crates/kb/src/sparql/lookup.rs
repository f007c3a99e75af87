//! Facts on demand, remembered for a while and shared by all threads.

use std::{
    collections::{BTreeSet, HashMap},
    num::NonZeroUsize,
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicU64, Ordering},
    },
    time::{Duration, Instant},
};

use dateline_document::qid;
use lru::LruCache;

use super::{
    EndpointError, Remote, query,
    session::{Ancestry, Description, Session},
};
use crate::{Facts, dbpedia::Resource};

const CACHED: NonZeroUsize = NonZeroUsize::new(50_000).unwrap();
/// The most items that an endpoint gives for a name.
const NAMESAKES: usize = 100;

/// The facts under each id that an endpoint knows. Those of a merged id are its survivor's, with the survivor's id.
pub type Answer = HashMap<String, Arc<Facts>>;

/// For an item's number and the languages of its names: when it was asked for, and its facts if it has any.
type Cache = LruCache<(u32, Arc<[String]>), (Instant, Option<Arc<Facts>>)>;

pub struct Endpoints {
    cache: Mutex<Cache>,
    /// Held while asking. So threads that want the same entity make one request between them.
    line: Mutex<Line>,
    memory: Duration,
    hits: AtomicU64,
    misses: AtomicU64,
}

struct Line {
    session: Session,
    /// Since when the session's classes have been kept.
    since: Instant,
    failure: Option<(Instant, EndpointError)>,
}

impl Endpoints {
    /// Sends nothing yet.
    pub fn new(remote: &Remote) -> Result<Self, EndpointError> {
        Ok(Self {
            cache: Mutex::new(LruCache::new(CACHED)),
            line: Mutex::new(Line { session: Session::new(remote)?, since: Instant::now(), failure: None }),
            memory: remote.pace.memory,
            hits: AtomicU64::new(0),
            misses: AtomicU64::new(0),
        })
    }

    /// The facts of those `ids` that are QIDs, with names in `languages`, in English and under `mul`.
    ///
    /// It blocks while the endpoints are asked. Nothing of a look-up that failed is remembered.
    pub fn facts<'a>(
        &self,
        ids: impl IntoIterator<Item = &'a str>,
        languages: &[String],
    ) -> Result<Answer, EndpointError> {
        let (started, languages) = (Instant::now(), Arc::from(languages));
        let mut missing: BTreeSet<u32> = ids.into_iter().filter_map(qid).collect();
        let mut answer = Answer::new();
        self.recall(&mut missing, &languages, &mut answer);
        if missing.is_empty() {
            return Ok(answer);
        }
        let mut line = lock(&self.line);
        self.recall(&mut missing, &languages, &mut answer);
        // Those who queued behind a failure share it, and do not each wait for their own.
        if let Some((_, error)) = line.failure.as_ref().filter(|(when, _)| *when > started && !missing.is_empty()) {
            return Err(error.clone());
        }
        if line.since.elapsed() > self.memory {
            (line.session.ancestry, line.since) = (Ancestry::default(), Instant::now());
        }
        let missing = Vec::from_iter(missing);
        self.misses.fetch_add(missing.len() as u64, Ordering::Relaxed);
        let described = line.session.describe(&missing, &languages);
        let described = described.inspect_err(|error| line.failure = Some((Instant::now(), error.clone())))?;

        let ancestry = &mut line.session.ancestry;
        ancestry.lessons.clear();
        let mut found = HashMap::new();
        for (number, Description { item, resource, former }) in described {
            let mut facts = ancestry.taxonomy.facts(resource.map(Resource::account), item);
            facts.entity.id = format!("Q{number}");
            let facts = Arc::new(facts);
            found.extend(former.into_iter().chain([number]).map(|number| (number, facts.clone())));
        }
        let mut cache = lock(&self.cache);
        for number in missing {
            let facts = found.remove(&number);
            answer.extend(facts.clone().map(|facts| (format!("Q{number}"), facts)));
            cache.put((number, languages.clone()), (Instant::now(), facts));
        }
        Ok(answer)
    }

    /// Moves what is remembered from `missing` to `answer`.
    fn recall(&self, missing: &mut BTreeSet<u32>, languages: &Arc<[String]>, answer: &mut Answer) {
        let (mut cache, before) = (lock(&self.cache), missing.len());
        missing.retain(|&number| match cache.get(&(number, languages.clone())) {
            Some((when, facts)) if when.elapsed() < self.memory => {
                answer.extend(facts.clone().map(|facts| (format!("Q{number}"), facts)));
                false
            }
            _ => true,
        });
        self.hits.fetch_add((before - missing.len()) as u64, Ordering::Relaxed);
    }

    /// The QIDs that have exactly this label or alias, in `languages`, in English or under `mul`.
    pub fn named(&self, name: &str, languages: &[String]) -> Result<Vec<String>, EndpointError> {
        let mut numbers = BTreeSet::new();
        for client in &mut lock(&self.line).session.clients {
            let query = query::named(client.endpoint.vocabulary, name, languages, NAMESAKES);
            numbers.extend(client.select(&[()], 1, |_| query.clone())?.iter().filter_map(|row| row.item.number()));
        }
        Ok(numbers.iter().map(|number| format!("Q{number}")).collect())
    }

    /// How many entities were found in the cache, and how many had to be asked for.
    pub fn cache_usage(&self) -> (u64, u64) {
        (self.hits.load(Ordering::Relaxed), self.misses.load(Ordering::Relaxed))
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
