//! Every document arrives once, whatever is slow or away.

use std::{
    num::NonZero,
    sync::{
        Arc, Mutex, Once,
        atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst},
    },
    thread,
    time::Duration,
};

use dateline_document::{Document, StageError, StageName::*};
use dateline_stream::kafka::{Health, Ingest, IngestError, IngestOptions, MAX_MESSAGE_BYTES, Step, Worker};
use rdkafka::{
    Offset, TopicPartitionList,
    admin::{AdminClient, AdminOptions, NewTopic, TopicReplication},
    client::DefaultClientContext,
    consumer::{BaseConsumer, Consumer},
    producer::{BaseProducer, Producer},
};

use crate::{
    broker::{Broker, PATIENCE, message},
    *,
};

#[test]
fn separate_workers_publish_each_document_once_and_purge_their_topics() {
    let topics = Broker::shared().topics(2);
    let expected = ingest_many(&topics, 300);

    let purging = |stage| Worker { upkeep_interval: Duration::from_millis(500), ..worker(&topics, stage..=stage) };
    let workers = StageName::ALL.map(|stage| Running::new(purging(stage)));
    topics.drain();

    assert_eq!(published(&topics), expected);
    assert!(topics.history("entities").keys().eq(expected.keys()));
    assert_eq!(topics.read("pages").len(), 300);
    wait_for("the purge", || topics.read("after-segment").is_empty() && topics.read("after-filter").is_empty());
    assert_eq!(workers[3].metric(&["dateline_documents_total", "done"]), 300.0);
    assert_eq!(workers[3].metric(&["dateline_words_total"]), 600.0);
}

#[test]
fn workers_that_come_and_go_under_the_new_group_protocol_repeat_nothing() {
    let topics = Broker::shared().topics(4);
    let expected = ingest_many(&topics, 1500);
    let slow = || {
        let worker = worker_with(&topics, ALL, |_, _| {
            thread::sleep(Duration::from_micros(400));
            Ok(())
        });
        Running::new(Worker { cluster: topics.cluster(&[("group.protocol", "consumer")]), ..worker })
    };

    let first = slow();
    wait_for("a first commit", || first.metric(&["documents_total", "done"]) > 0.0);
    let _second = slow();
    thread::sleep(Duration::from_secs(1));
    drop(first);
    topics.drain();

    assert_eq!(published(&topics), expected);
}

#[test]
fn a_batch_that_outlasts_the_poll_interval_is_neither_evicted_nor_repeated() {
    let topics = Broker::shared().topics(2);
    let expected = ingest_many(&topics, 600);
    let runs = Arc::new(AtomicUsize::new(0));
    let counted = runs.clone();
    let slow = worker_with(&topics, ALL, move |stage, _| {
        if stage == Recognize && counted.fetch_add(1, SeqCst) == 0 {
            thread::sleep(Duration::from_secs(13));
        }
        Ok(())
    });
    let cluster = topics.cluster(&[("max.poll.interval.ms", "10000")]);

    finish(&topics, Worker { cluster, ..slow });

    assert_eq!(published(&topics), expected);
    assert_eq!(runs.load(SeqCst), 600, "an evicted worker would have computed some twice");
}

#[test]
fn a_worker_waits_while_a_service_is_away_and_holds_a_bounded_number_of_documents() {
    let topics = Broker::shared().topics(2);
    let expected = ingest_many(&topics, 3000);
    let (is_back, seen) = (Arc::new(AtomicBool::new(false)), Arc::new(AtomicUsize::new(0)));
    let (back, reads) = (is_back.clone(), seen.clone());
    let mut waiting = worker_with(&topics, ALL, move |stage, _| match stage == Filter && !back.load(SeqCst) {
        true => Err(StageError::Unavailable("no answer".into())),
        false => Ok(()),
    });
    waiting.on_step = Arc::new(move |step| _ = reads.fetch_add(usize::from(step == Step::Read), SeqCst));

    let running = Running::new(waiting);
    wait_for("several tries", || running.metric(&["service_retries_total"]) >= 8.0);
    assert!(seen.load(SeqCst) <= 5, "one thread has room for four groups");
    assert!(topics.read("linked").is_empty() && running.monitor.is_ready());
    is_back.store(true, SeqCst);
    topics.drain();

    assert_eq!(published(&topics), expected);
    assert_eq!(topics.read("dead"), []);
}

#[test]
fn a_worker_stopped_while_a_service_is_away_commits_nothing_past_the_waiting_document() {
    let topics = Broker::shared().topics(1);
    ingest(&topics, &[("a", "before"), ("b", "away"), ("c", "after")]);
    let running = Running::new(worker_with(&topics, ALL, |_, document| match document.text.as_str() {
        "away" => Err(StageError::Unavailable("no answer".into())),
        _ => Ok(()),
    }));
    wait_for("a try", || running.metric(&["service_retries_total"]) > 0.0);

    drop(running);
    wait_for("its last transaction to end", || topics.is_settled("linked"));
    assert_eq!(published(&topics), histories(&[("a", &["before"])]));
    finish(&topics, worker(&topics, ALL));
    assert_eq!(published(&topics), histories(&[("a", &["before"]), ("b", &["away"]), ("c", &["after"])]));
}

/// The first worker is held in its open transaction until it has been evicted, and a second has done its work.
fn a_zombie_publishes(transactions: bool, held_at: Step) -> usize {
    let topics = Broker::shared().topics(1);
    ingest(&topics, &[("a", "once")]);
    let (gate, is_held) = (Arc::new(Mutex::new(())), Arc::new(AtomicBool::new(false)));
    let closed = gate.lock().unwrap();
    let (shared_gate, held) = (gate.clone(), is_held.clone());
    let on_step = Arc::new(move |step| {
        if step == held_at && !held.swap(true, SeqCst) {
            drop(shared_gate.lock());
        }
    });
    let cluster = topics.cluster(&[("max.poll.interval.ms", "6000"), ("session.timeout.ms", "6000")]);
    let zombie = Running::new(Worker { cluster, on_step, transactions, ..worker(&topics, ALL) });
    wait_for("the first worker to be held", || is_held.load(SeqCst));
    topics.wait_until_unread("pages");

    finish(&topics, Worker { transactions, ..worker(&topics, ALL) });
    drop(closed);
    let setbacks = || zombie.metric(&["aborts_total"]) + zombie.metric(&["restarts_total"]);
    wait_for("its commit to be refused", || setbacks() > 0.0);
    drop(zombie);
    wait_for("the records to be readable", || !published(&topics).is_empty());
    published(&topics)["a"].len()
}

#[test]
fn an_evicted_worker_cannot_commit() {
    assert_eq!(a_zombie_publishes(true, Step::Begun), 1);
    assert_eq!(a_zombie_publishes(true, Step::Written), 1);
}

#[test]
fn without_transactions_an_evicted_worker_repeats_a_document() {
    assert!(a_zombie_publishes(false, Step::Written) > 1);
}

#[test]
fn a_worker_in_a_call_that_never_returns_still_stops_and_leaves_its_work_to_another() {
    let topics = Broker::shared().topics(1);
    ingest(&topics, &[("a", "once")]);
    let (held, is_held) = std::sync::mpsc::channel();
    let on_step = Arc::new(move |step| {
        while step == Step::Written && held.send(()).is_ok() {
            thread::sleep(Duration::from_secs(1));
        }
    });
    let cluster = topics.cluster(&[("max.poll.interval.ms", "10000")]);
    let stuck = Running::new(Worker { cluster, on_step, ..worker(&topics, ALL) });
    is_held.recv_timeout(PATIENCE).unwrap();

    drop(stuck);
    topics.wait_until_unread("pages");
    finish(&topics, worker(&topics, ALL));

    assert_eq!(published(&topics), histories(&[("a", &["once"])]));
}

#[test]
fn a_worker_that_has_read_from_too_early_writes_only_what_its_group_has_not_committed() {
    let topics = Broker::shared().topics(1);
    let raw = ["a", "b", "c"].map(|id| message(id, id));
    topics.write("pages", &raw);
    let (outsider, once) = (topics.clone(), Once::new());
    // The broker takes a transactional commit from outside the group.
    let commit_two = move || {
        let (name, mut offsets) = (outsider.name("pages"), TopicPartitionList::new());
        let member = outsider.client::<BaseConsumer>(&[("group.id", &name)]);
        let producer = outsider.client::<BaseProducer>(&[("transactional.id", &name)]);
        offsets.add_partition_offset(&name, 0, Offset::Offset(2)).unwrap();
        producer.init_transactions(PATIENCE).and_then(|()| producer.begin_transaction()).unwrap();
        producer.send_offsets_to_transaction(&offsets, &member.group_metadata().unwrap(), PATIENCE).unwrap();
        producer.commit_transaction(PATIENCE).unwrap();
    };

    finish(
        &topics,
        worker_with(&topics, ALL, move |_, _| {
            once.call_once(&commit_two);
            Ok(())
        }),
    );

    assert_eq!(published(&topics), histories(&[("c", &["c"])]));
}

#[test]
fn a_worker_goes_on_after_its_broker_was_killed_between_computing_and_committing() {
    let broker = Arc::new(Broker::start(|_| Vec::new()));
    let (topics, victim, once) = (broker.topics(1), broker.clone(), Once::new());
    let _running = Running::new(worker_with(&topics, ALL, move |_, document| {
        if document.text == "during" {
            once.call_once(|| victim.signal("KILL"));
            thread::sleep(Duration::from_millis(100));
        }
        Ok(())
    }));
    ingest(&topics, &[("a", "before")]);
    topics.drain();

    topics.write("pages", &[message("b", "during")]);
    topics.drain();

    assert_eq!(published(&topics), histories(&[("a", &["before"]), ("b", &["during"])]));
}

#[test]
fn a_flood_of_log_lines_does_not_hold_up_the_documents() {
    let topics = Broker::shared().topics(2);
    let expected = ingest_many(&topics, 3);

    finish(&topics, Worker { cluster: topics.cluster(&[("debug", "all")]), ..worker(&topics, ALL) });

    assert_eq!(published(&topics), expected);
}

#[test]
fn a_named_worker_that_is_fenced_joins_again() {
    let topics = Broker::shared().topics(1);
    let cluster = topics.cluster(&[("group.instance.id", "one")]);
    let start = || Running::new(Worker { cluster: cluster.clone(), ..worker(&topics, ALL) });
    let first = start();
    wait_for("its partitions", || first.metric(&["dateline_partitions"]) > 0.0);

    let namesake = start();
    wait_for("a restart", || first.metric(&["restarts_total"]) > 0.0);
    drop(namesake);
    let expected = ingest_many(&topics, 3);
    topics.drain();

    assert_eq!(published(&topics), expected);
}

#[test]
fn a_broken_stage_stops_the_worker_and_loses_nothing() {
    let topics = Broker::shared().topics(1);
    ingest(&topics, &[("a", "text")]);

    let failure = Running::new(worker_with(&topics, ALL, |_, _| Err(StageError::Broken("no device".into())))).failure();

    assert_eq!(failure, "document `a`, stage segment: no device");
    assert_eq!((topics.cluster(&[]).lag().unwrap()[&Segment], topics.read("dead")), (1, vec![]));
}

#[test]
fn unknown_fields_and_the_headers_of_a_raw_page_reach_the_record() {
    let topics = Broker::shared().topics(1);
    let mut raw = message("raw", "text");
    raw.headers = vec![("Date".into(), b" 1858-12-07".into()), ("language".into(), b"de".into())];
    topics.write("pages", &[raw]);
    let mut record = Document::from_text("record", "text");
    record.extra.insert("shelf".into(), "B 12".into());
    ingest_at(&topics, Segment, [record]);

    advance(&topics, worker(&topics, Segment..=Adapt));
    finish(&topics, worker(&topics, Candidates..=Rank));

    let [raw, record] = export(&topics).try_into().unwrap();
    assert_eq!((raw.date, raw.language), ("1858-12-07".parse().ok(), Some("de".into())));
    assert_eq!(record.extra["shelf"], "B 12");
}

#[test]
fn ingest_takes_a_large_page_and_refuses_one_past_the_limit_by_name() {
    let topics = Broker::shared().topics(1);
    let large: String =
        (0..200_000u64).map(|number| format!("{:x} ", number.wrapping_mul(0x9e37_79b9_7f4a_7c15))).collect();
    let mut ingest = open_ingest(&topics, Segment);

    let refusal = ingest.send(Document::from_text("huge", "a".repeat(MAX_MESSAGE_BYTES))).unwrap_err();
    ingest.send(Document::from_text("large", &large)).unwrap();
    ingest.finish().unwrap();
    finish(&topics, worker(&topics, ALL));

    assert!(matches!(&refusal, IngestError::Refused { id, cause } if id == "huge" && cause.contains("32 MiB")));
    assert!(published(&topics) == histories(&[("large", &[&large])]));
}

#[test]
fn ingest_holds_back_at_the_lag_limit() {
    let topics = Broker::shared().topics(2);
    let (holds, held) = std::sync::mpsc::channel();
    let cluster = topics.cluster(&[]);
    let sending = thread::spawn(move || {
        let on_hold = Box::new(move |lag| holds.send(lag).unwrap());
        let mut ingest =
            Ingest::new(&cluster, IngestOptions { at: Segment, max_lag: NonZero::new(20).unwrap(), on_hold }).unwrap();
        (0..50).for_each(|number| ingest.send(Document::from_text(number.to_string(), "text")).unwrap());
        ingest.finish().unwrap().documents
    });

    assert_eq!((held.recv().unwrap(), topics.read("pages").len()), (20, 20));
    let _running = Running::new(worker(&topics, ALL));
    wait_for("the rest to be sent", || sending.is_finished());
    assert_eq!(sending.join().unwrap(), 50);
}

#[test]
fn creating_the_topics_again_changes_nothing_and_an_unsafe_one_is_named() {
    let topics = Broker::shared().topics(2);
    let again = topics.cluster(&[]).create_topics(5).unwrap();
    assert!(again.iter().all(|topic| !topic.created && topic.partitions <= 2));
    assert_eq!(topics.cluster(&[]).check(PATIENCE).unwrap(), Health { brokers: 1, partitions: 2 });

    let theirs = Topics { prefix: "theirs".into(), ..topics };
    let admin = theirs.client::<AdminClient<DefaultClientContext>>(&[]);
    let pages = [NewTopic::new("theirs.pages", 1, TopicReplication::Fixed(1))];
    let request = admin.create_topics(&pages, &AdminOptions::new());
    tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(request).unwrap();
    wait_for("the topic", || !theirs.cluster(&[]).check(PATIENCE).unwrap_err().to_string().contains("theirs.pages"));

    let error = theirs.cluster(&[]).create_topics(1).unwrap_err().to_string();
    assert!(
        error.starts_with("the topic theirs.pages exists with cleanup.policy=delete, and dateline needs compact"),
        "{error}"
    );
}

#[test]
fn a_run_with_a_gap_is_refused_with_the_missing_stages() {
    let error = Worker::check_stages(&[Candidates, Recognize]).unwrap_err().to_string();
    assert!(error.contains("add fewshot,adapt to --stages"), "{error}");
}
