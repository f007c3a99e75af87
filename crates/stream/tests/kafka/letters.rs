//! What cannot be processed is set aside with its bytes, and can be sent back.

use dateline_document::{StageError, StageName::*};
use dateline_stream::kafka::{DeadLetter, Fault, MAX_MESSAGE_BYTES, Message, Replayed};

use crate::{
    broker::{Broker, message},
    *,
};

pub fn letters(topics: &Topics) -> Vec<DeadLetter> {
    let mut letters = Vec::new();
    let keep = |letter| {
        letters.push(letter);
        Ok(())
    };
    topics.cluster(&[]).dead_letters(keep).unwrap();
    letters.sort_by(|a, b| a.id.cmp(&b.id));
    letters
}

/// `filter` refuses a text that starts with `bad`, and panics on `panic`.
pub fn picky(topics: &Topics, run: RangeInclusive<StageName>) -> Worker {
    worker_with(topics, run, |stage, document| match document.text.as_str() {
        text if stage == Filter && text.starts_with("bad") => Err(StageError::BadDocument("no good".into())),
        "panic" if stage == Filter => panic!("a bug"),
        _ => Ok(()),
    })
}

#[test]
fn each_kind_of_bad_message_becomes_a_letter_and_its_neighbours_go_through() {
    let topics = Broker::shared().topics(1);
    let dated = Message { headers: vec![("date".into(), b"yesterday".into())], ..message("date", "text") };
    let pages = [
        message("first", "good"),
        message("latin-1", b"Z\xfcrich"),
        message(b"\xff", "good"),
        dated,
        message("panic", "panic"),
        message("refused", "bad"),
        message("oversized", vec![b'a'; MAX_MESSAGE_BYTES + 1]),
        message("last", "good"),
    ];
    let records = [
        message("", r#"{"text": "good"}"#),
        message("cut", r#"{"text": "go"#),
        message("empty", ""),
        message("newer", r#"{"schema": "dateline/2", "text": "good"}"#),
        message("offsets", r#"{"text": "good", "sentences": [{"start": 0, "end": 9}]}"#),
        message("record", r#"{"text": "good", "headline": "0"}"#),
    ];
    topics.write("pages", &pages);
    topics.write("after-segment", &records);

    finish(&topics, picky(&topics, ALL));

    assert_eq!(published(&topics), histories(&[("first", &["good"]), ("last", &["good"]), ("record", &["good"])]));
    let letters = letters(&topics);
    let expected = [
        ("pages", 1, "segment", Fault::Malformed, "not UTF-8"),
        ("pages", 2, "segment", Fault::Keyless, "key is not UTF-8"),
        ("pages", 3, "segment", Fault::Malformed, "`yesterday` is not a date"),
        ("pages", 4, "filter", Fault::Panic, "a bug"),
        ("pages", 5, "filter", Fault::Rejected, "no good"),
        ("pages", 6, "segment", Fault::Oversized, "32 MiB"),
        ("after-segment", 0, "recognize", Fault::Keyless, "no key"),
        ("after-segment", 1, "recognize", Fault::Malformed, "EOF"),
        ("after-segment", 2, "recognize", Fault::Malformed, "EOF"),
        ("after-segment", 3, "recognize", Fault::Malformed, "`dateline/2`"),
        ("after-segment", 4, "recognize", Fault::Malformed, "not inside the text"),
    ];
    assert_eq!(letters.len(), expected.len());
    for (topic, offset, stage, cause, error) in expected {
        let origin = format!("{}/0/{offset}", topics.name(topic));
        let DeadLetter { report, message, .. } = letters.iter().find(|letter| letter.report.origin == origin).unwrap();
        let sent = if topic == "pages" { &pages[offset] } else { &records[offset] };
        assert_eq!((report.stage.as_str(), report.cause), (stage, cause), "{origin}");
        assert!(report.error.contains(error), "{origin}: {}", report.error);
        assert!(message.value == sent.value && message.headers.starts_with(&sent.headers), "{origin}");
    }
    assert_eq!(topics.cluster(&[]).replay(None).unwrap(), Replayed { sent: 8, superseded: 0, left: 3 });
}

#[test]
fn a_replay_sends_each_letter_back_once() {
    let topics = Broker::shared().topics(2);
    ingest(&topics, &[("early", "bad page")]);
    finish(&topics, picky(&topics, ALL));
    ingest(&topics, &[("late", "bad record")]);
    advance(&topics, worker(&topics, Segment..=Candidates));
    finish(&topics, picky(&topics, Filter..=Rank));

    assert_eq!(topics.cluster(&[]).replay(None).unwrap().sent, 2);
    assert_eq!(topics.cluster(&[]).replay(None).unwrap(), Replayed::default());

    assert!(topics.history("replayed").keys().eq(["early"]));
    assert_eq!(topics.history("after-candidates")["late"].len(), 2);
    finish(&topics, worker(&topics, ALL));
    assert_eq!(published(&topics), histories(&[("early", &["bad page"]), ("late", &["bad record"])]));
    assert_eq!(letters(&topics), []);
}

#[test]
fn a_worker_on_which_everything_fails_stops_unless_told_that_the_documents_are_at_fault() {
    let topics = Broker::shared().topics(1);
    ingest_at(&topics, Segment, (0..1000).map(|number| Document::from_text(number.to_string(), "bad")));

    let failure = Running::new(picky(&topics, ALL)).failure();

    assert!(failure.starts_with("95 of the last 100 documents failed"), "{failure}");
    assert!(letters(&topics).len() < 95);

    finish(&topics, Worker { failure_window: 0, ..picky(&topics, ALL) });
    topics.cluster(&[]).replay(None).unwrap();
    finish(&topics, picky(&topics, ALL));
    assert_eq!(letters(&topics).len(), 1000, "letters that fail again do not stop it");
}
