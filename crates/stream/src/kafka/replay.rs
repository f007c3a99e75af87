//! Reads the dead letters, and sends them back into the pipeline.

use anyhow::Result;
use dateline_document::StageName;

use super::{
    Cluster, DeadLetter, Fault, MAX_MESSAGE_BYTES, Revision, Topic,
    cluster::TIMEOUT,
    ledger::Kind,
    message::{REPLAYED_HEADER, Record},
    publisher::{Publisher, Write},
    scan::Scanner,
};

const LETTERS_IN_A_TRANSACTION: usize = 500;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Replayed {
    pub sent: u64,
    /// Dropped, because their document has been replaced or withdrawn since.
    pub superseded: u64,
    /// Left as they are, because they have no id or are too large to send.
    pub left: u64,
}

impl Cluster {
    /// Visits the letters that have been neither replayed nor superseded.
    pub fn dead_letters(&self, mut visit: impl FnMut(DeadLetter) -> Result<()>) -> Result<()> {
        let partitions = self.connect(TIMEOUT)?[&Topic::Dead];
        Scanner::new(self, Topic::Dead)?
            .latest(partitions, |message| DeadLetter::read(message).map_or(Ok(()), &mut visit))
    }

    /// Sends each letter back to the stage that it was waiting for, or to `at` if that comes earlier.
    pub fn replay(&self, at: Option<StageName>) -> Result<Replayed> {
        self.connect(TIMEOUT)?;
        // With one id for all replays, a second one ends the first, and no letter is sent twice.
        let mut publisher = Publisher::for_command(self, &format!("{}.replay", self.prefix()))?;
        let (mut totals, mut left) = (Replayed::default(), 0);
        let mut send = |writes: &mut Vec<Write>| -> Result<()> {
            for sent in publisher.transact_patiently(|publisher| publisher.write(&Vec::from_iter(&*writes)))? {
                *(if sent { &mut totals.sent } else { &mut totals.superseded }) += 1;
            }
            writes.clear();
            Ok(())
        };

        let mut writes = Vec::new();
        self.dead_letters(|letter| {
            match self.way_back(letter, at) {
                Some(write) => writes.push(write),
                None => left += 1,
            }
            let is_full = writes.len() >= LETTERS_IN_A_TRANSACTION
                || writes.iter().map(Write::size).sum::<usize>() >= MAX_MESSAGE_BYTES;
            if is_full { send(&mut writes) } else { Ok(()) }
        })?;
        send(&mut writes)?;
        Ok(Replayed { left, ..totals })
    }

    fn way_back(&self, DeadLetter { id, report, message }: DeadLetter, at: Option<StageName>) -> Option<Write> {
        if report.cause == Fault::Keyless || message.size() > MAX_MESSAGE_BYTES {
            return None;
        }
        let origin = report.origin.split('/').next()?;
        let stage = Topic::all().into_iter().find(|&topic| self.name(topic) == origin)?.reader()?;
        let topic = match Topic::before(at.map_or(stage, |at| at.min(stage))) {
            Topic::Pages => Topic::Replayed,
            topic => topic,
        };
        let revision = Revision::carried_by(&message)?;
        let record = Record { headers: message.headers, ..Record::new(topic, message.value) };
        Some(Write::new(Kind::Replay, &id, revision, [record.with_header(REPLAYED_HEADER, "true")]))
    }
}
