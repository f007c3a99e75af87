//! Turns messages into what is to be written for them. Runs on the pool, outside any transaction.

use std::{
    thread,
    time::{Duration, Instant},
};

use anyhow::{Result, bail};
use dateline_document::{Document, Entities, StageError, StageName};

use super::{Monitor, RawPage, Worker, feed::Input};
use crate::{
    Cause, Failure, RunError,
    kafka::{
        Fault, Message, Report, Revision, Topic,
        ledger::Kind,
        message::{REPLAYED_HEADER, Record, SCHEMA_HEADER, WITHDRAWN_HEADER, check_size},
        publisher::Write,
    },
    stages::catch_panic,
};

const FIRST_RETRY: Duration = Duration::from_millis(250);
const LONGEST_RETRY: Duration = Duration::from_secs(8);

/// What has become of a message.
#[derive(Clone, Debug)]
pub(super) enum Outcome {
    /// There is nothing to write.
    Passed,
    Done {
        write: Write,
        words: usize,
        text_bytes: usize,
    },
    Withdrawn(Write),
    Failed {
        write: Write,
        report: Report,
        replayed: bool,
    },
    /// It was given up unfinished, so nothing from it on may be committed.
    Abandoned,
}

impl Outcome {
    pub fn write(&self) -> Option<&Write> {
        match self {
            Self::Done { write, .. } | Self::Withdrawn(write) | Self::Failed { write, .. } => Some(write),
            Self::Passed | Self::Abandoned => None,
        }
    }
}

type Rejection = (StageName, Fault, String);

impl Worker {
    /// Returns one outcome for each input, all of which come from `topic`. Waits for as long as a service is away.
    pub(super) fn process(&self, topic: Topic, inputs: &[Input], monitor: &Monitor) -> Result<Vec<Outcome>> {
        let first = topic.reader().expect("a stage reads it");
        let stages = self.stages.starting_at(first);
        let mut outcomes: Vec<_> = inputs.iter().map(|input| self.without_stages(input, first)).collect();
        let mut pause = FIRST_RETRY;
        loop {
            let is_open = |&place: &usize| outcomes[place].is_none() && inputs[place].lease.is_held();
            let open: Vec<_> = (0..inputs.len()).filter(is_open).collect();
            let message = |place: usize| inputs[place].message.as_ref().expect("the others have an outcome");
            let documents = open.iter().map(|&place| self.decode(topic, message(place))).collect();

            let mut away = None;
            for (place, result) in open.into_iter().zip(stages.run_around_errors(documents)) {
                let revision = Revision::of(message(place), first);
                let result = match result {
                    Ok(document) => self.encode(&document, revision),
                    Err(RunError::Input((fault, error))) => Err((first, fault, error)),
                    Err(RunError::Failed(failure)) => match failure.cause.clone() {
                        Cause::Stage(StageError::BadDocument(error)) => Err((failure.stage, Fault::Rejected, error)),
                        Cause::Panic(error) => Err((failure.stage, Fault::Panic, error)),
                        Cause::Stage(StageError::Broken(_)) => bail!(failure),
                        Cause::Stage(StageError::Unavailable(_)) => {
                            away = Some(failure);
                            continue;
                        }
                    },
                };
                outcomes[place] = Some(result.unwrap_or_else(|why| self.reject(topic, message(place), revision, why)));
            }
            if !away.is_some_and(|failure| wait(&failure, pause, inputs, monitor)) {
                return Ok(outcomes.into_iter().map(|outcome| outcome.unwrap_or(Outcome::Abandoned)).collect());
            }
            pause = (pause * 2).min(LONGEST_RETRY);
        }
    }

    /// The outcome of what holds no document.
    fn without_stages(&self, input: &Input, first: StageName) -> Option<Outcome> {
        let Some(message) = &input.message else { return Some(Outcome::Passed) };
        let revision = Revision::of(message, first);
        Some(match (message.id(), &message.value) {
            (Err(error), _) => self.reject(input.lease.topic, message, revision, (first, Fault::Keyless, error)),
            (Ok(_), Some(_)) => return None,
            (Ok(_), None) if message.header(WITHDRAWN_HEADER).is_some() => Outcome::Passed,
            (Ok(id), None) => Outcome::Withdrawn(match self.next_topic() {
                Some(topic) => Write::new(Kind::Forward, id, revision, [Record::new(topic, None)]),
                None => Write::withdrawal(id, revision),
            }),
        })
    }

    fn decode(&self, topic: Topic, message: &Message) -> Result<Document, (Fault, String)> {
        check_size(message.size()).map_err(|error| (Fault::Oversized, error))?;
        let read = || {
            let (id, bytes) = (message.id()?, message.value.as_deref().unwrap_or_default());
            let mut document = if matches!(topic, Topic::After(_)) || message.header(SCHEMA_HEADER).is_some() {
                serde_json::from_slice(bytes).map_err(|error| format!("the message is not a record: {error}"))?
            } else {
                let text = |name| {
                    let text = message.header(name).map(str::from_utf8).transpose();
                    let text = text.map_err(|_| format!("the header `{name}` is not UTF-8"))?;
                    Ok::<_, String>(text.map(str::trim).filter(|text| !text.is_empty()))
                };
                let date = text("date")?.map(str::parse).transpose();
                let date = date.map_err(|error| format!("the header `date`: {error}"))?;
                (self.read_page)(RawPage {
                    id,
                    bytes,
                    date,
                    language: text("language")?,
                    place: text("place")?,
                    collection: text("collection")?,
                })?
            };
            // The revision travels in a header, so that the record is the same as in one process.
            Revision::take_from(&mut document);
            id.clone_into(&mut document.id);
            document.validate().map_err(|error| error.to_string())?;
            Ok(document)
        };
        catch_panic(read).map_err(|panic| (Fault::Panic, panic))?.map_err(|error| (Fault::Malformed, error))
    }

    fn encode(&self, document: &Document, revision: Revision) -> Result<Outcome, Rejection> {
        let write = match self.next_topic() {
            Some(topic) => Write::new(Kind::Forward, &document.id, revision, [Record::document(topic, document)]),
            None => {
                let entities = Record::json(Topic::Entities, &Entities::of(document));
                Write::new(Kind::Publish, &document.id, revision, [Record::document(Topic::Linked, document), entities])
            }
        };
        let checked = write.records.iter().try_for_each(|record| check_size(record.size()));
        checked.map_err(|error| (self.last_stage(), Fault::Oversized, error))?;
        Ok(Outcome::Done { write, words: document.text.split_whitespace().count(), text_bytes: document.text.len() })
    }

    fn reject(&self, topic: Topic, message: &Message, revision: Revision, (stage, cause, error): Rejection) -> Outcome {
        let origin = format!("{}/{}/{}", self.cluster.name(topic), message.partition, message.offset);
        let report = Report { stage: stage.to_string(), cause, error, origin, truncated: None };
        let letter = report.clone().attach(message.clone());
        let write = Write::new(Kind::Letter, message.id().unwrap_or(&report.origin), revision, [letter]);
        Outcome::Failed { write, report, replayed: message.header(REPLAYED_HEADER).is_some() }
    }

    fn last_stage(&self) -> StageName {
        *self.stages.names().last().expect("a worker has stages")
    }

    /// `None` if this worker publishes.
    pub(super) fn next_topic(&self) -> Option<Topic> {
        Some(Topic::After(self.last_stage())).filter(|topic| topic.reader().is_some())
    }
}

/// Waits before another try. Returns false if the results are no longer wanted.
fn wait(failure: &Failure, pause: Duration, inputs: &[Input], monitor: &Monitor) -> bool {
    tracing::warn!(id = failure.id, stage = %failure.stage, "a service is away, and the work waits: {}", failure.cause);
    monitor.service_retries.inc();
    let is_wanted = || !monitor.is_stopping() && inputs.iter().any(|input| input.lease.is_held());
    let started = Instant::now();
    while is_wanted() && started.elapsed() < pause {
        thread::sleep(Duration::from_millis(50));
    }
    is_wanted()
}
