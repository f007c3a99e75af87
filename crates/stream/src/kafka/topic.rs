//! The topics, and how each keeps its messages.

use std::{fmt, time::Duration};

use dateline_document::StageName;

use super::{MAX_MESSAGE_BYTES, letter::MAX_LETTER_BYTES};

/// Room for a message's headers and for its batch.
pub(super) const ENVELOPE_BYTES: usize = 1 << 20;

const HOUR: Duration = Duration::from_secs(3600);
/// How long a replaced or withdrawn version stays before compaction: long enough for a reader who has just seen it.
const COMPACT_AFTER: Duration = HOUR;
const COMPACT_BY: Duration = HOUR.saturating_mul(7 * 24);
/// A consumer that has been away must still learn of a withdrawal.
const TOMBSTONES_KEPT: Duration = HOUR.saturating_mul(10 * 365 * 24);

/// Shown as its name without the prefix.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Topic {
    Pages,
    /// Dead letters on their way back to the first stage. In `pages`, compaction would keep them over a newer version.
    Replayed,
    /// What a stage other than the last has finished.
    After(StageName),
    Linked,
    Entities,
    Dead,
    Revisions,
    Issues,
}

impl Topic {
    pub fn all() -> Vec<Self> {
        let mut all = Self::queues_of(&StageName::ALL);
        all.extend([Self::Linked, Self::Entities, Self::Dead, Self::Revisions, Self::Issues]);
        all
    }

    /// Where a document goes to be processed by `stage`.
    pub fn before(stage: StageName) -> Self {
        StageName::ALL.into_iter().rfind(|&other| other < stage).map_or(Self::Pages, Self::After)
    }

    /// The topics in which documents wait for these stages.
    pub fn queues_of(stages: &[StageName]) -> Vec<Self> {
        let queues = |&stage| match Self::before(stage) {
            Self::Pages => vec![Self::Pages, Self::Replayed],
            topic => vec![topic],
        };
        stages.iter().flat_map(queues).collect()
    }

    /// The stage that reads it.
    pub fn reader(self) -> Option<StageName> {
        match self {
            Self::Pages | Self::Replayed => Some(StageName::ALL[0]),
            Self::After(writer) => StageName::ALL.into_iter().find(|&stage| stage > writer),
            _ => None,
        }
    }

    /// Whether it holds work in progress, which is purged once consumed. The others keep the latest of each key.
    pub(super) fn is_purged(self) -> bool {
        matches!(self, Self::Replayed | Self::After(_))
    }

    /// Its number of partitions, where that does not follow the pipeline's.
    pub(super) fn fixed_partitions(self) -> Option<i32> {
        match self {
            Self::Dead | Self::Issues => Some(1),
            Self::Revisions => Some(2),
            _ => None,
        }
    }

    pub(super) fn settings(self) -> Vec<(&'static str, String)> {
        let largest = if self == Self::Dead { MAX_LETTER_BYTES } else { MAX_MESSAGE_BYTES };
        let mut settings = vec![
            ("cleanup.policy", if self.is_purged() { "delete" } else { "compact" }.to_owned()),
            ("retention.ms", "-1".to_owned()),
            ("retention.bytes", "-1".to_owned()),
            ("max.message.bytes", (largest + ENVELOPE_BYTES).to_string()),
            ("compression.type", "zstd".to_owned()),
            // Revisions are stamped by the brokers' clocks, never by a producer's.
            ("message.timestamp.type", "LogAppendTime".to_owned()),
        ];
        if self.is_purged() {
            // Purging frees whole segments only.
            settings.extend([("segment.bytes", (128 << 20).to_string()), ("segment.ms", HOUR.as_millis().to_string())]);
        } else {
            let times = [
                ("min.compaction.lag.ms", COMPACT_AFTER),
                ("max.compaction.lag.ms", COMPACT_BY),
                ("delete.retention.ms", TOMBSTONES_KEPT),
            ];
            settings.extend(times.map(|(name, time)| (name, time.as_millis().to_string())));
        }
        settings
    }
}

impl fmt::Display for Topic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Pages => "pages",
            Self::Replayed => "replayed",
            Self::After(stage) => return write!(f, "after-{stage}"),
            Self::Linked => "linked",
            Self::Entities => "entities",
            Self::Dead => "dead",
            Self::Revisions => "revisions",
            Self::Issues => "issues",
        })
    }
}
