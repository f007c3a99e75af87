//! Sends documents through workers that are killed, frozen, scaled and regrouped, and compares all that comes out.

use std::{
    collections::BTreeMap,
    os::unix::process::ExitStatusExt,
    thread,
    time::{Duration, Instant},
};

use dateline::StageName;
use dateline_stream::kafka::{Message, Step};
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use serde_json::json;

use crate::{
    broker::{Broker, Topics, message, wait_for},
    process::{Worker, annotate},
    topics,
};

const SESSION_TIMEOUT: Duration = Duration::from_secs(3);
const GROUPED: [&str; 2] = ["segment,recognize,fewshot", "adapt,candidates,filter,rank"];
/// The rounds besides kills and fail points.
const OTHER_ROUNDS: usize = 10;

/// Each names its source, which would otherwise differ between a message and `annotate`'s input.
fn documents(count: usize, random: &mut StdRng) -> Vec<Message> {
    let people = ["Mr. Gladstone", "Queen Victoria", "Captain Hale", "Lord Derby", "Mrs. Amory"];
    let places = ["Paris", "London", "Geneva", "Liver-\npool", "Vienna", "Boston", "Berlin"];
    let document = |number| {
        let (person, place) = (people.choose(random).unwrap(), places.choose(random).unwrap());
        let (id, text) = (format!("d{number}"), format!("{person} reached {place} with {number} letters."));
        let record = json!({"id": id, "language": "en", "date": "1858", "text": text, "provenance": {"source": id}});
        message(id, format!("{record}\n"))
    };
    (0..count).map(document).collect()
}

/// How what a `read_committed` reader gets differs from each of `annotate`'s records once.
#[derive(Debug, Default, PartialEq, Eq)]
struct Differences {
    lost: usize,
    repeated: usize,
    changed: usize,
    dead: usize,
}

fn differences(topics: &Topics, documents: &[Message]) -> Differences {
    let mut found = Differences { dead: topics.read("dead").len(), ..Differences::default() };
    let (mut linked, mut entities) = (topics.history("linked"), topics.history("entities"));
    let lines = documents.iter().map(|document| str::from_utf8(document.value.as_ref().unwrap()).unwrap());
    let expected = annotate(&["-"], &lines.collect::<String>());
    assert_eq!(expected.lines().count(), documents.len());
    for (number, record) in expected.lines().enumerate() {
        let [records, summaries] =
            [&mut linked, &mut entities].map(|it| it.remove(&format!("d{number}")).unwrap_or_default());
        found.lost += usize::from(records.is_empty() || summaries.is_empty());
        found.repeated += usize::from(records.len() > 1 || summaries.len() > 1);
        found.changed += usize::from(records.iter().any(|found| found.as_deref() != Some(record)));
    }
    assert_eq!((linked, entities), (BTreeMap::new(), BTreeMap::new()));
    found
}

struct Chaos<'a> {
    topics: Topics,
    random: StdRng,
    slices: std::slice::Chunks<'a, Message>,
    /// One for each stage.
    workers: Vec<Worker>,
    started: Instant,
}

impl Chaos<'_> {
    /// A named worker takes its predecessor's place at once. An unnamed one waits for it to time out.
    fn start(topics: &Topics, stages: &str, named: bool, more: &[&str]) -> Worker {
        let timeout = SESSION_TIMEOUT.as_millis();
        let mut properties =
            vec![format!("-Xsession.timeout.ms={timeout}"), format!("-Xtransaction.timeout.ms={timeout}")];
        properties.push("-Xheartbeat.interval.ms=300".to_owned());
        if named {
            properties.extend(["group.instance.id", "transactional.id"].map(|name| format!("-X{name}={stages}")));
        }
        let properties: Vec<_> = properties.iter().map(String::as_str).collect();
        topics.worker(&[&["--stages", stages, "--threads", "1"], more, &properties].concat())
    }

    fn one_for_each_stage(topics: &Topics) -> Vec<Worker> {
        StageName::ALL.iter().map(|stage| Self::start(topics, stage.as_str(), true, &[])).collect()
    }

    /// Kills the stage's worker with SIGKILL, unless it is dead, and starts another.
    fn replace(&mut self, stage: StageName, named: bool, more: &[&str]) {
        drop(self.workers.remove(stage as usize));
        self.workers.insert(stage as usize, Self::start(&self.topics, stage.as_str(), named, more));
    }

    /// Sends more documents, and lets them get some way.
    fn load(&mut self, what: &str) {
        println!("{:7.1} s  {what}", self.started.elapsed().as_secs_f32());
        self.topics.write("pages", self.slices.next().expect("a slice for each round"));
        thread::sleep(Duration::from_millis(self.random.random_range(0..400)));
    }

    fn kill(&mut self) {
        let (stage, named) = (*StageName::ALL.choose(&mut self.random).unwrap(), self.random.random_bool(0.8));
        self.workers[stage as usize].wait_until_ready();
        self.load(&format!("kill -9 {stage}"));
        assert_eq!(self.workers[stage as usize].status(), None, "{}", self.workers[stage as usize].log());
        self.replace(stage, named, &[]);
    }

    fn fail(&mut self, stage: StageName, step: Step) {
        self.replace(stage, true, &["--fail-at", &format!("{step:?}")]);
        self.load(&format!("{stage} fails at {step:?}"));
        let failing = &mut self.workers[stage as usize];
        assert_eq!(failing.wait().signal(), Some(libc::SIGABRT), "{}", failing.log());
        self.replace(stage, true, &[]);
    }

    fn scale_and_freeze(&mut self) {
        let mut more = [(); 2].map(|()| Self::start(&self.topics, "recognize", false, &[]));
        self.load("recognize scales to 3");
        more.iter_mut().for_each(Worker::wait_until_ready);
        self.load("3 workers share recognize");
        self.load("a worker is frozen past its session");
        more[0].signal(libc::SIGSTOP);
        self.load("the others take over");
        thread::sleep(SESSION_TIMEOUT + Duration::from_secs(1));
        more[0].signal(libc::SIGCONT);
        self.load("it is resumed");
        self.load("recognize scales to 1");
        more.into_iter().for_each(|worker| drop(worker.stop()));
    }

    fn regroup(&mut self) {
        let grouped = GROUPED.map(|stages| Self::start(&self.topics, stages, false, &[]));
        self.load("the stages are regrouped into two workers");
        std::mem::take(&mut self.workers).into_iter().for_each(|worker| drop(worker.stop()));
        self.load("and apart again");
        self.workers = Self::one_for_each_stage(&self.topics);
        grouped.into_iter().for_each(|worker| drop(worker.stop()));
    }

    /// Gives up once a worker has ended, or the lag has stopped changing.
    fn drain(&mut self) {
        let mut lag = self.topics.cluster(&[]).lag().unwrap();
        while lag.values().any(|&count| count > 0) {
            wait_for(&format!("the lag to change from {lag:?}"), || {
                assert!(self.workers.iter_mut().all(|worker| worker.status().is_none()), "a worker has ended");
                let now = self.topics.cluster(&[]).lag().unwrap();
                std::mem::replace(&mut lag, now) != lag
            });
        }
    }

    fn restart(&mut self, broker: &Broker) {
        self.workers.iter_mut().for_each(Worker::wait_until_ready);
        self.load("the broker is killed and restarted");
        broker.signal("KILL");
        thread::sleep(Duration::from_secs(1));
        wait_for("the broker", || self.topics.cluster(&[]).lag().is_ok());
        self.load("the broker is back");
    }
}

fn run(count: usize, kills: usize, fail_points: &[(StageName, Step)]) {
    let seed = std::env::var("CHAOS_SEED").map_or(3, |seed| seed.parse().unwrap());
    let mut random = StdRng::seed_from_u64(seed);
    let documents = documents(count, &mut random);
    let broker = Broker::start(|_| Vec::new());
    let topics = broker.topics(3);
    let slices = documents.chunks(count / (kills + fail_points.len() + OTHER_ROUNDS));
    let mut chaos =
        Chaos { workers: Chaos::one_for_each_stage(&topics), topics, random, slices, started: Instant::now() };

    (0..kills / 2).for_each(|_| chaos.kill());
    fail_points.iter().for_each(|&(stage, step)| chaos.fail(stage, step));
    chaos.scale_and_freeze();
    chaos.regroup();
    chaos.restart(&broker);
    (kills / 2..kills).for_each(|_| chaos.kill());
    while chaos.slices.len() > 0 {
        chaos.load("the rest");
    }
    chaos.drain();
    // A dead worker's open transaction hides what comes after it until it times out.
    wait_for("the last transactions to end", || {
        chaos.topics.is_settled("linked") && chaos.topics.is_settled("entities")
    });

    let differences = differences(&chaos.topics, &documents);
    println!("seed {seed}: {count} documents, {kills} kills, {} fail points: {differences:?}", fail_points.len());
    assert_eq!(differences, Differences::default());
}

/// `make chaos` sets the variable.
#[test]
fn every_document_comes_out_once() {
    use StageName::*;
    if std::env::var_os("CHAOS_FULL").is_some() {
        run(10_000, 100, &StageName::ALL.map(|stage| Step::ALL.map(|step| (stage, step))).concat());
    } else {
        run(400, 4, &Vec::from_iter([Segment, Recognize, Filter, Rank, Rank, Rank].into_iter().zip(Step::ALL)));
    }
}

#[test]
fn without_transactions_the_comparison_finds_repeats() {
    let (topics, documents) = (topics(), documents(20, &mut StdRng::seed_from_u64(3)));
    topics.write("pages", &documents);
    let start = |more: &[&str]| topics.worker(&[&["--no-transactions", "-Xgroup.instance.id=one"], more].concat());

    assert_eq!(start(&["--fail-at", "written"]).wait().signal(), Some(libc::SIGABRT));
    let _worker = start(&[]);
    topics.drain();

    let differences = differences(&topics, &documents);
    println!("without transactions: {differences:?}");
    assert!(differences.repeated > 0 && differences.lost == 0);
}
