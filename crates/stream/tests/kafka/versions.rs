//! An older version never replaces a newer one, and never undoes a withdrawal.

use std::{
    sync::{
        Mutex,
        atomic::{AtomicBool, Ordering::SeqCst},
    },
    time::Duration,
};

use dateline_document::StageName::*;
use dateline_stream::kafka::{Message, Step};

use crate::{
    broker::{Broker, message},
    letters::{letters, picky},
    *,
};

fn withdraw(topics: &Topics, id: &str) -> Vec<(String, bool)> {
    topics.cluster(&[]).withdraw(&[id.to_owned()]).unwrap()
}

fn current(topics: &Topics) -> Vec<(String, String)> {
    export(topics).into_iter().map(|document| (document.id, document.text)).collect()
}

#[test]
fn a_document_is_replaced_withdrawn_from_every_topic_and_can_return() {
    let topics = Broker::shared().topics(3);
    let _running = Running::new(picky(&topics, ALL));
    let send = |text| {
        topics.write("pages", &[message("a", text)]);
        topics.drain();
    };
    ["first", "second", "bad"].into_iter().for_each(send);
    assert_eq!(current(&topics), [("a".into(), "second".into())]);

    assert_eq!(withdraw(&topics, "a"), [("a".into(), true)]);

    for topic in ["pages", "linked", "entities", "dead"] {
        wait_for("the withdrawal to end", || topics.is_settled(topic));
        let last_of_each: BTreeMap<_, _> = topics.read(topic).into_iter().map(|it| (it.partition, it.value)).collect();
        assert!(!last_of_each.is_empty() && last_of_each.values().all(Option::is_none), "{topic}");
    }
    assert_eq!(current(&topics), []);
    send("third");
    assert_eq!(published(&topics), histories(&[("a", &["first", "second", "-", "third"])]));
}

#[test]
fn a_tombstone_from_any_client_passes_through_separate_workers() {
    let topics = Broker::shared().topics(2);
    let _workers = [Segment..=Adapt, Candidates..=Rank].map(|run| Running::new(worker(&topics, run)));
    for value in [Some(b"text".to_vec()), None] {
        topics.write("pages", &[Message { value, ..message("a", "") }]);
        topics.drain();
    }
    assert_eq!(published(&topics), histories(&[("a", &["text", "-"])]));
}

#[test]
fn a_withdrawal_stops_a_document_that_is_on_its_way() {
    let topics = Broker::shared().topics(2);
    ingest(&topics, &[("a", "text"), ("b", "bad")]);
    advance(&topics, worker(&topics, Segment..=Recognize));

    assert_eq!([withdraw(&topics, "a"), withdraw(&topics, "b")], [[("a".into(), false)], [("b".into(), false)]]);
    finish(&topics, picky(&topics, ALL));

    assert_eq!((published(&topics), topics.read("dead")), (histories(&[("a", &["-"]), ("b", &["-"])]), vec![]));
}

#[test]
fn regrouping_strands_nothing_and_an_overtaken_version_loses() {
    let topics = Broker::shared().topics(2);
    ingest(&topics, &[("a", "old"), ("b", "left behind")]);
    advance(&topics, worker(&topics, Segment..=Segment));
    ingest_at(&topics, Candidates, [Document { headline: Some("0123".into()), ..Document::from_text("a", "new") }]);
    advance(&topics, worker(&topics, Candidates..=Rank));

    finish(&topics, worker(&topics, ALL));

    assert_eq!(published(&topics), histories(&[("a", &["new"]), ("b", &["left behind"])]));
}

#[test]
fn versions_in_different_partitions_are_ordered_by_arrival() {
    let topics = Broker::shared().topics(2);
    for (text, partitions) in [("old", [0, 1]), ("new", [1, 0])] {
        let sent =
            ["a", "b"].into_iter().zip(partitions).map(|(id, partition)| Message { partition, ..message(id, text) });
        topics.write("pages", &Vec::from_iter(sent));
        thread::sleep(Duration::from_millis(5));
    }

    finish(&topics, worker(&topics, ALL));

    assert_eq!(current(&topics), [("a".into(), "new".into()), ("b".into(), "new".into())]);
}

#[test]
fn a_withdrawal_wins_over_a_transaction_that_is_open_at_any_step() {
    let topics = Broker::shared().topics(1);
    for held_at in [Step::Begun, Step::Written, Step::OffsetsSent] {
        let id = format!("{held_at:?}");
        let (cluster, withdrawn, once) =
            (topics.cluster(&[]), Arc::new(AtomicBool::new(false)), Mutex::new(Some(id.clone())));
        let done = withdrawn.clone();
        let on_step = Arc::new(move |step| {
            if let Some(id) = once.lock().unwrap().take_if(|_| step == held_at) {
                cluster.withdraw(&[id]).unwrap();
                done.store(true, SeqCst);
            }
        });
        advance(&topics, worker(&topics, ALL));
        ingest(&topics, &[(&id, "text")]);

        finish(&topics, Worker { on_step, ..worker(&topics, ALL) });

        assert!(withdrawn.load(SeqCst));
        assert_eq!(published(&topics)[&id].last().unwrap(), "-");
    }
}

#[test]
fn a_replay_brings_back_neither_a_withdrawn_nor_a_superseded_version() {
    let topics = Broker::shared().topics(2);
    ingest(&topics, &[("replaced", "bad"), ("withdrawn", "bad"), ("replaced late", "bad"), ("withdrawn late", "bad")]);
    finish(&topics, picky(&topics, ALL));
    ingest(&topics, &[("replaced", "good")]);
    withdraw(&topics, "withdrawn");
    finish(&topics, worker(&topics, ALL));
    assert!(letters(&topics).iter().map(|letter| &letter.id).eq(["replaced late", "withdrawn late"]));

    ingest(&topics, &[("replaced late", "good")]);
    assert_eq!(topics.cluster(&[]).replay(None).unwrap().sent, 2);
    withdraw(&topics, "withdrawn late");
    finish(&topics, worker(&topics, ALL));

    assert_eq!(current(&topics), [("replaced".into(), "good".into()), ("replaced late".into(), "good".into())]);
    assert_eq!(letters(&topics), []);
}

#[test]
fn relinking_an_export_skips_what_has_changed_since() {
    let topics = Broker::shared().topics(2);
    ingest(&topics, &[("kept", "old"), ("replaced", "old"), ("withdrawn", "old")]);
    finish(&topics, worker(&topics, ALL));
    let exported = export(&topics);
    ingest(&topics, &[("replaced", "new")]);
    withdraw(&topics, "withdrawn");
    finish(&topics, worker(&topics, ALL));

    ingest_at(&topics, Candidates, exported);
    finish(&topics, worker(&topics, Candidates..=Rank));

    let expected = histories(&[("kept", &["old", "old"]), ("replaced", &["old", "new"]), ("withdrawn", &["old", "-"])]);
    assert_eq!(published(&topics), expected);
}

#[test]
fn only_a_whole_issue_withdraws_the_articles_that_it_no_longer_has() {
    let topics = Broker::shared().topics(2);
    let _running = Running::new(worker(&topics, ALL));
    let send = |ids: &[&str], whole| {
        let mut ingest = open_ingest(&topics, Segment);
        let documents = ids.iter().map(|&id| Document::from_text(id, "text")).collect();
        assert!(ingest.send_issue("issue", documents, whole).unwrap().is_empty());
        ingest.finish().unwrap();
        topics.drain();
        export(&topics).into_iter().map(|document| document.id).collect::<Vec<_>>()
    };

    assert_eq!(send(&["a", "b"], true), ["a", "b"]);
    assert_eq!(send(&["c"], false), ["a", "b", "c"]);
    assert_eq!(send(&["b", "d"], true), ["b", "d"]);
    assert_eq!(withdraw(&topics, "issue"), [("b".into(), true), ("d".into(), true)]);
    assert_eq!(export(&topics), []);
}
