//! The Kafka runner on a real broker, with stages that do as a document's text tells them.

mod broker;
mod delivery;
mod letters;
mod versions;

use std::{
    collections::BTreeMap,
    num::NonZero,
    ops::RangeInclusive,
    sync::Arc,
    thread::{self, JoinHandle},
};

use broker::{Topics, wait_for};
use dateline_document::{Document, Stage, StageName, StageResult};
use dateline_stream::{
    Stages,
    kafka::{Ingest, IngestOptions, Monitor, RawPage, Worker},
};

type Behaviour = Arc<dyn Fn(StageName, &mut Document) -> StageResult + Send + Sync>;

/// Adds its number to the document's headline, so a stage that is run twice or not at all shows.
struct Marking(StageName, Behaviour);

impl Stage for Marking {
    fn name(&self) -> StageName {
        self.0
    }

    fn process(&self, documents: &mut [Document]) -> Vec<StageResult> {
        let mark = |document: &mut Document| {
            let marks = document.headline.get_or_insert_default();
            marks.truncate(self.0 as usize);
            marks.push_str(&(self.0 as u8).to_string());
            self.1(self.0, document)
        };
        documents.iter_mut().map(mark).collect()
    }
}

const ALL: RangeInclusive<StageName> = StageName::Segment..=StageName::Rank;
const MARKS: &str = "0123456";

fn worker_with(
    topics: &Topics,
    run: RangeInclusive<StageName>,
    behaviour: impl Fn(StageName, &mut Document) -> StageResult + Send + Sync + 'static,
) -> Worker {
    let behaviour: Behaviour = Arc::new(behaviour);
    let stage = |name| Arc::new(Marking(name, behaviour.clone())) as Arc<dyn Stage>;
    let stages = Stages::new(StageName::ALL.into_iter().filter(|name| run.contains(name)).map(stage).collect());
    let read_page = |page: RawPage| {
        let text = str::from_utf8(page.bytes).map_err(|_| "not UTF-8")?;
        Ok(Document { date: page.date, language: page.language.map(String::from), ..Document::from_text("", text) })
    };
    Worker::new(topics.cluster(&[]), stages, 1, Arc::new(read_page))
}

fn worker(topics: &Topics, run: RangeInclusive<StageName>) -> Worker {
    worker_with(topics, run, |_, _| Ok(()))
}

/// A worker on a thread of its own, stopped when dropped.
struct Running {
    monitor: Arc<Monitor>,
    thread: Option<JoinHandle<anyhow::Result<()>>>,
}

impl Running {
    fn new(worker: Worker) -> Self {
        let monitor = Arc::new(Monitor::default());
        let shared = monitor.clone();
        Self { monitor, thread: Some(thread::spawn(move || worker.run(&shared))) }
    }

    /// The sum of the series whose line has all these words.
    fn metric(&self, words: &[&str]) -> f64 {
        let metrics = self.monitor.metrics();
        let lines =
            metrics.lines().filter(|line| !line.starts_with('#') && words.iter().all(|word| line.contains(word)));
        lines.map(|line| line.rsplit(' ').next().unwrap().parse::<f64>().unwrap()).sum()
    }

    /// Waits for it to give up, and returns why it did.
    fn failure(mut self) -> String {
        wait_for("the worker to stop", || self.thread.as_ref().unwrap().is_finished());
        format!("{:#}", self.thread.take().unwrap().join().unwrap().unwrap_err())
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.monitor.stop();
        if let Some(thread) = self.thread.take().filter(|_| !thread::panicking()) {
            wait_for("the worker to stop", || thread.is_finished());
            thread.join().unwrap().unwrap();
        }
    }
}

/// Runs a worker until no stage has anything left.
fn finish(topics: &Topics, worker: Worker) {
    let _running = Running::new(worker);
    topics.drain();
}

/// Runs a worker until its own stages have nothing left.
fn advance(topics: &Topics, worker: Worker) {
    let (stages, _running) = (worker.stages.names(), Running::new(worker));
    wait_for("the stages to finish", || {
        let lag = topics.cluster(&[]).lag().unwrap();
        stages.iter().all(|stage| lag[stage] == 0)
    });
}

fn open_ingest(topics: &Topics, at: StageName) -> Ingest {
    let options = IngestOptions { at, max_lag: NonZero::new(100_000).unwrap(), on_hold: Box::new(|_| {}) };
    Ingest::new(&topics.cluster(&[]), options).unwrap()
}

fn ingest_at(topics: &Topics, at: StageName, documents: impl IntoIterator<Item = Document>) {
    let mut ingest = open_ingest(topics, at);
    documents.into_iter().for_each(|document| ingest.send(document).unwrap());
    ingest.finish().unwrap();
}

fn ingest(topics: &Topics, documents: &[(&str, &str)]) {
    ingest_at(topics, StageName::Segment, documents.iter().map(|&(id, text)| Document::from_text(id, text)));
}

/// Sends that many documents, and returns what [`published`] must give for them.
fn ingest_many(topics: &Topics, count: usize) -> BTreeMap<String, Vec<String>> {
    let documents = (0..count).map(|number| Document::from_text(format!("d{number}"), format!("text {number}")));
    ingest_at(topics, StageName::Segment, documents.clone());
    documents.map(|document| (document.id, vec![document.text])).collect()
}

/// The texts that `linked` has had for each id, with `-` for a withdrawal. Checks that each has been through every stage.
fn published(topics: &Topics) -> BTreeMap<String, Vec<String>> {
    let text = |value: Option<String>| {
        let Some(value) = value else { return "-".to_owned() };
        let document: Document = serde_json::from_str(&value).unwrap();
        assert_eq!(document.headline.as_deref(), Some(MARKS));
        document.text
    };
    topics.history("linked").into_iter().map(|(id, values)| (id, values.into_iter().map(text).collect())).collect()
}

fn histories(expected: &[(&str, &[&str])]) -> BTreeMap<String, Vec<String>> {
    expected.iter().map(|&(id, texts)| (id.to_owned(), texts.iter().map(|&text| text.to_owned()).collect())).collect()
}

fn export(topics: &Topics) -> Vec<Document> {
    let mut documents = Vec::new();
    topics.cluster(&[]).export(|document| document.map(|document| documents.push(document))).unwrap();
    documents.sort_by(|a, b| a.id.cmp(&b.id));
    documents
}
