//! The in-process runner, with stages that do as a document's text tells them.

use std::{
    sync::{
        Arc, Barrier,
        atomic::{AtomicUsize, Ordering},
        mpsc,
    },
    thread,
    time::Duration,
};

use dateline_document::{Document, Stage, StageError, StageName, StageResult};
use dateline_stream::{Cause, Failure, RunError, Stages};
use proptest::{prelude::*, test_runner::RngSeed};

struct Step<F>(StageName, F);

impl<F: Fn(&mut Document) -> StageResult + Send + Sync> Stage for Step<F> {
    fn name(&self) -> StageName {
        self.0
    }

    fn process(&self, documents: &mut [Document]) -> Vec<StageResult> {
        documents.iter_mut().map(&self.1).collect()
    }
}

/// Each adds a mark to the text, so a document that is run twice or not at all shows it.
fn obedient_stages() -> Stages {
    let first = |document: &mut Document| {
        document.text.push('1');
        Ok(())
    };
    let second = |document: &mut Document| {
        document.text.push('2');
        match document.text.as_str() {
            "bad12" => return Err(StageError::BadDocument("no good".into())),
            "broken12" => return Err(StageError::Broken("no device".into())),
            "away12" => return Err(StageError::Unavailable("no service".into())),
            "panic12" => panic!("a bug"),
            "slow12" => thread::sleep(Duration::from_millis(5)),
            _ => {}
        }
        Ok(())
    };
    Stages::new(vec![Arc::new(Step(StageName::Segment, first)), Arc::new(Step(StageName::Rank, second))])
}

type Outcome = Result<Document, RunError<usize>>;

fn run(texts: Vec<String>, threads: usize) -> Vec<Outcome> {
    let item = |(place, text): (usize, String)| match text.as_str() {
        "unreadable" => Err(place),
        _ => Ok(Document::from_text(place.to_string(), text)),
    };
    obedient_stages().stream(texts.into_iter().enumerate().map(item), threads).collect()
}

fn failed(place: usize, cause: Cause) -> Outcome {
    Err(RunError::Failed(Failure { id: place.to_string(), stage: StageName::Rank, cause }))
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 24,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_item_has_its_own_outcome_in_its_own_place(
        picks in prop::collection::vec(0..40_usize, 0..300),
        threads in 1..4_usize,
    ) {
        let long = "word ".repeat(2000);
        let kinds = ["bad", "panic", "unreadable", "slow", &long];
        let texts: Vec<String> = picks.iter().map(|&pick| kinds.get(pick).unwrap_or(&"fine").to_string()).collect();

        let expected = texts.iter().enumerate().map(|(place, text)| match text.as_str() {
            "bad" => failed(place, Cause::Stage(StageError::BadDocument("no good".into()))),
            "panic" => failed(place, Cause::Panic("a bug".into())),
            "unreadable" => Err(RunError::Input(place)),
            _ => Ok(Document::from_text(place.to_string(), format!("{text}12"))),
        });
        prop_assert_eq!(expected.collect::<Vec<_>>(), run(texts, threads));
    }
}

#[test]
fn a_broken_stage_or_an_absent_service_ends_the_run() {
    let cases =
        [("broken", StageError::Broken("no device".into())), ("away", StageError::Unavailable("no service".into()))];
    for (text, error) in cases {
        let texts = ["fine", text].into_iter().chain(["fine"; 500]).map(String::from).collect();

        assert_eq!(run(texts, 2), [Ok(Document::from_text("0", "fine12")), failed(1, Cause::Stage(error))]);
    }
}

#[test]
fn a_document_comes_out_while_the_input_is_still_open() {
    let (sender, input) = mpsc::channel::<Result<Document, usize>>();
    let mut outcomes = obedient_stages().stream(input.into_iter(), 2);

    for id in ["a", "b"] {
        sender.send(Ok(Document::from_text(id, ""))).unwrap();
        assert_eq!(outcomes.next(), Some(Ok(Document::from_text(id, "12"))));
    }
}

#[test]
fn an_endless_input_is_read_only_a_little_ahead() {
    let read = Arc::new(AtomicUsize::new(0));
    let counter = Arc::clone(&read);
    let input = std::iter::repeat_with(move || {
        counter.fetch_add(1, Ordering::Relaxed);
        Ok::<_, usize>(Document::default())
    });
    let mut outcomes = obedient_stages().stream(input, 2);

    assert_eq!(outcomes.by_ref().take(5000).count(), 5000);
    thread::sleep(Duration::from_millis(50));

    assert!(read.load(Ordering::Relaxed) < 5500, "{read:?} documents were read");
}

#[test]
fn one_group_more_than_there_are_threads_runs_at_once() {
    let all_started = Barrier::new(3);
    let wait = move |_: &mut Document| {
        all_started.wait();
        Ok(())
    };
    let pages = (0..3).map(|_| Ok::<_, usize>(Document::from_text("", "word ".repeat(10_000))));

    let outcomes = Stages::new(vec![Arc::new(Step(StageName::Segment, wait))]).stream(pages, 2);

    assert_eq!(outcomes.filter(Result::is_ok).count(), 3);
}

#[test]
#[should_panic(expected = "a bug in a reader")]
fn an_input_that_panics_does_not_pass_for_one_that_ended() {
    let input = std::iter::from_fn(|| -> Option<Result<Document, usize>> { panic!("a bug in a reader") });

    obedient_stages().stream(input, 1).for_each(drop);
}
