//! The newest revision of each document that has been published, and the newest that has become a dead letter.
//!
//! The topic `revisions` holds these claims, one kind in each of its two partitions. A writer delivers its claims, then
//! its records, then reads the topic to its end, open transactions included, and commits only if it would still write
//! the same. So of two writers with different versions, either the older sees the newer's claim and aborts, or its
//! records are in the log before the newer's. That holds whatever way each version took through the topics.

use std::{
    collections::HashMap,
    time::{Duration, Instant, SystemTime},
};

use anyhow::{Result, ensure};
use rdkafka::{Offset, Timestamp, TopicPartitionList, consumer::Consumer, error::KafkaError, message::Message as _};

use super::{
    Cluster, Revision, Topic,
    backlog::offsets,
    cluster::{Reader, serve_events},
    message::Record,
    revision::CLOCK_SKEW,
    scan::{Digest, Digests},
};

/// The partitions of `revisions`.
pub(super) const PUBLISHED: usize = 0;
pub(super) const FAILED: usize = 1;
/// Old claims are forgotten once this many more than twice the last load have been read.
const SPARE_CLAIMS: i64 = 250_000;

/// What a write does to its document.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// Hands it to the next stage. The ledger has no say.
    Forward,
    /// Replaces or withdraws its final records.
    Publish,
    Letter,
    /// Sends its dead letter back.
    Replay,
}

impl Kind {
    /// The partition in which it leaves a claim.
    fn partition(self) -> Option<usize> {
        match self {
            Self::Publish => Some(PUBLISHED),
            Self::Letter => Some(FAILED),
            Self::Forward | Self::Replay => None,
        }
    }

    pub fn claim(self, revision: Revision) -> Option<Record> {
        let claim = Record::new(Topic::Revisions, Some(revision.to_string().into()));
        Some(Record { partition: Some(self.partition()? as i32), ..claim })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Verdict {
    /// False if a newer version has made the write pointless.
    pub write: bool,
    pub clear_letter: bool,
}

impl Verdict {
    pub const WRITE: Self = Self { write: true, clear_letter: false };
}

#[derive(Default)]
pub(super) struct Claims {
    digests: Digests,
    newest: [HashMap<Digest, Revision>; 2],
}

impl Claims {
    pub fn add(&mut self, kind: Kind, id: &str, revision: Revision) {
        if let Some(partition) = kind.partition() {
            self.insert(partition, id.as_bytes(), revision);
        }
    }

    fn insert(&mut self, partition: usize, id: &[u8], revision: Revision) {
        let newest = self.newest[partition].entry(self.digests.of(id)).or_insert(revision);
        if revision.supersedes(*newest) {
            *newest = revision;
        }
    }

    /// The same revision may be written again: that is how a document is relinked.
    pub fn judge(&self, kind: Kind, id: &str, revision: Revision) -> Verdict {
        let key = self.digests.of(id.as_bytes());
        let [published, failed] = self.newest.each_ref().map(|claims| claims.get(&key));
        let [republished, refailed] = [published, failed].map(|claim| claim.is_some_and(|it| it.supersedes(revision)));
        match kind {
            Kind::Forward => Verdict::WRITE,
            Kind::Publish => {
                Verdict { write: !republished, clear_letter: !republished && failed.is_some() && !refailed }
            }
            Kind::Letter => Verdict { write: !republished && !refailed, clear_letter: false },
            Kind::Replay => Verdict { write: !republished && !refailed, clear_letter: !refailed },
        }
    }
}

/// Follows `revisions`. Holds every claim of failure, but of publications only those that could be newer than the
/// documents at hand, so its size follows the backlog's and not the collection's.
pub(super) struct Ledger {
    pub claims: Claims,
    name: String,
    reader: Reader,
    observer: Reader,
    /// Publications are known from this time on.
    since: i64,
    /// The offsets to read next.
    next: [i64; 2],
    /// Where each partition ended at the last load, until the reader has got there.
    loading: [Option<i64>; 2],
    reload_at: i64,
}

impl Ledger {
    pub fn new(cluster: &Cluster) -> Result<Self> {
        let settings = [("isolation.level", "read_uncommitted"), ("fetch.queue.backoff.ms", "10")];
        Ok(Self {
            claims: Claims::default(),
            name: cluster.name(Topic::Revisions),
            reader: cluster.consumer(&format!("{}.scan", cluster.prefix()), &settings)?,
            observer: cluster.observer(Topic::Revisions)?,
            since: i64::MAX,
            next: [0; 2],
            loading: [None; 2],
            reload_at: 0,
        })
    }

    /// Reads every claim delivered so far that could supersede a revision from the time `oldest` or later.
    ///
    /// Fails after `patience`, and goes on from there when called again.
    pub fn catch_up(&mut self, oldest: i64, patience: Duration) -> Result<()> {
        let started = Instant::now();
        let ends = offsets(&self.observer, &self.name, 2, Offset::End).inspect_err(|_| serve_events(&self.observer))?;
        if oldest - CLOCK_SKEW < self.since || ends[PUBLISHED] > self.reload_at {
            self.load(oldest, &ends)?;
        }
        while self.next.iter().zip(&ends).any(|(next, end)| next < end) {
            ensure!(started.elapsed() < patience, "{} has not been read to its end yet", self.name);
            self.read()?;
        }
        Ok(())
    }

    fn load(&mut self, oldest: i64, ends: &[i64]) -> Result<()> {
        // Going back twice as far as needed keeps the number of loads logarithmic.
        let age = Timestamp::from(SystemTime::now()).to_millis().unwrap_or(oldest) - oldest;
        let since = (oldest - age.max(0) - 10 * CLOCK_SKEW).max(0);
        let first = offsets(&self.observer, &self.name, 2, Offset::Offset(since))?[PUBLISHED];
        let first = if first < 0 { ends[PUBLISHED] } else { first };
        let next = [first, offsets(&self.observer, &self.name, 2, Offset::Beginning)?[FAILED]];

        let mut assignment = TopicPartitionList::new();
        for partition in [PUBLISHED, FAILED] {
            assignment.add_partition_offset(&self.name, partition as i32, Offset::Offset(next[partition]))?;
        }
        self.reader.assign(&assignment)?;
        (self.claims, self.since, self.next) = (Claims::default(), since, next);
        self.loading = [Some(ends[PUBLISHED]), Some(ends[FAILED])];
        self.reload_at = 2 * ends[PUBLISHED] - first + SPARE_CLAIMS;
        Ok(())
    }

    fn read(&mut self) -> Result<()> {
        let (partition, next) = match self.reader.poll(Duration::from_millis(5)) {
            Some(Ok(message)) => {
                let partition = message.partition() as usize;
                if let Some(Ok(Ok(revision))) = message.payload_view::<str>().map(|text| text.map(str::parse)) {
                    self.claims.insert(partition, message.key().unwrap_or_default(), revision);
                }
                self.next[partition] = message.offset() + 1;
                return Ok(());
            }
            // Compaction may have left nothing at the last offsets.
            Some(Err(KafkaError::PartitionEOF(partition))) => {
                (partition as usize, self.loading[partition as usize].take())
            }
            Some(Err(_)) | None => (PUBLISHED, None),
        };
        self.next[partition] = self.next[partition].max(next.unwrap_or(0));
        // The position also passes the markers of transactions.
        for element in self.reader.position()?.elements() {
            let next = &mut self.next[element.partition() as usize];
            *next = element.offset().to_raw().unwrap_or(0).max(*next);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(3), ..ProptestConfig::default() })]

        /// Each version either fails or succeeds, and they arrive in any order.
        #[test]
        fn the_newest_success_is_published_and_only_a_newer_failure_stays_a_letter(
            versions in prop::collection::vec(any::<bool>(), 1..7)
                .prop_map(|failures| failures.into_iter().enumerate().collect::<Vec<_>>())
                .prop_shuffle()
        ) {
            let (mut claims, mut published, mut letter) = (Claims::default(), None, None);
            for &(version, fails) in &versions {
                let (kind, revision) = (if fails { Kind::Letter } else { Kind::Publish }, Revision::withdrawal(version as i64));
                claims.add(kind, "a", revision);
                let verdict = claims.judge(kind, "a", revision);
                if verdict.write {
                    *(if fails { &mut letter } else { &mut published }) = Some(version);
                }
                if verdict.clear_letter {
                    letter = None;
                }
            }

            let newest = |failed| versions.iter().filter(|it| it.1 == failed).map(|it| it.0).max();
            prop_assert_eq!((published, letter), (newest(false), newest(true).filter(|_| newest(true) > newest(false))));
        }
    }
}
