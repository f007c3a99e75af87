//! Which of two versions of a document is the newer.

use std::{fmt, str::FromStr};

use dateline_document::{Document, StageName};

use super::Message;

/// How far the brokers' clocks may differ, in milliseconds.
pub(super) const CLOCK_SKEW: i64 = 60_000;
/// The field of `provenance` in which an exported record carries its revision.
const FIELD: &str = "revision";

/// When and where a version entered the pipeline. Written `MILLISECONDS-STAGE-PARTITION-OFFSET`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Revision {
    /// By the broker's clock.
    pub(super) time: i64,
    /// The position of the stage at which it entered.
    stage: u8,
    partition: i32,
    offset: i64,
}

impl Revision {
    pub(super) const HEADER: &str = "dateline.revision";

    /// The revision that a message carries, or else a new one from its place. One from the future is not believed,
    /// since it would block every later version.
    pub(super) fn of(message: &Message, stage: StageName) -> Self {
        let Message { time, partition, offset, .. } = *message;
        let new = Self { time: time.max(0), stage: stage as u8, partition, offset };
        Self::carried_by(message).filter(|carried| carried.time <= time + CLOCK_SKEW).unwrap_or(new)
    }

    pub(super) fn carried_by(message: &Message) -> Option<Self> {
        str::from_utf8(message.header(Self::HEADER)?).ok()?.parse().ok()
    }

    /// Newer than every version that entered up to that millisecond.
    pub(super) fn withdrawal(time: i64) -> Self {
        Self { time, stage: u8::MAX, partition: 0, offset: 0 }
    }

    /// In one partition the offset decides, since a new leader's clock may be behind the old one's.
    pub fn supersedes(self, other: Self) -> bool {
        let same_log = (self.stage, self.partition) == (other.stage, other.partition);
        if same_log && self.offset != other.offset && (self.time - other.time).abs() < CLOCK_SKEW {
            return self.offset > other.offset;
        }
        (self.time, self.stage, self.partition) > (other.time, other.stage, other.partition)
    }

    pub(super) fn put_in(self, document: &mut Document) {
        document.provenance.extra.insert(FIELD.to_owned(), self.to_string().into());
    }

    pub(super) fn is_in(document: &Document) -> bool {
        document.provenance.extra.contains_key(FIELD)
    }

    pub(super) fn take_from(document: &mut Document) -> Option<Self> {
        document.provenance.extra.remove(FIELD)?.as_str()?.parse().ok()
    }
}

impl fmt::Display for Revision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{}-{}-{}", self.time, self.stage, self.partition, self.offset)
    }
}

impl FromStr for Revision {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parse = || {
            let [time, stage, partition, offset] = text.split('-').collect::<Vec<_>>()[..] else { return None };
            Some(Self {
                time: time.parse().ok()?,
                stage: stage.parse().ok()?,
                partition: partition.parse().ok()?,
                offset: offset.parse().ok()?,
            })
        };
        parse().ok_or_else(|| format!("`{text}` is not a revision"))
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    fn newer(a: &str, b: &str) -> bool {
        a.parse::<Revision>().unwrap().supersedes(b.parse().unwrap())
    }

    #[test]
    fn a_later_offset_wins_although_the_clock_went_back() {
        assert!(newer("1000-0-3-8", "5000-0-3-7"));
    }

    #[test]
    fn a_later_time_wins_across_partitions_and_after_a_topic_was_made_anew() {
        assert!(newer("2000-0-1-0", "1000-0-3-900"));
        assert!(newer("900000-0-3-0", "1000-0-3-900"));
    }

    #[test]
    fn a_revision_from_the_future_is_replaced() {
        let carrying = |revision: &str| {
            let headers = vec![(Revision::HEADER.to_owned(), revision.into())];
            Revision::of(&Message { time: 500, offset: 4, headers, ..Message::default() }, StageName::Segment)
        };
        assert_eq!(carrying("400-0-1-2").to_string(), "400-0-1-2");
        assert_eq!(carrying("900000-0-1-2").to_string(), "500-0-0-4");
    }

    fn revisions() -> impl Strategy<Value = Revision> {
        (0..4i64, 0..2u8, 0..2, 0..3i64).prop_map(|(time, stage, partition, offset)| Revision {
            time: time * 40_000,
            stage,
            partition,
            offset,
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(3), ..ProptestConfig::default() })]

        #[test]
        fn of_two_different_revisions_exactly_one_is_newer(a in revisions(), b in revisions()) {
            prop_assert_eq!(u8::from(a.supersedes(b)) + u8::from(b.supersedes(a)), u8::from(a != b));
            prop_assert_eq!(a.to_string().parse(), Ok(a));
        }
    }
}
