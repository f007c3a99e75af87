//! The SPARQL client against each way in which the public endpoints fail, and its manners.

use std::{
    sync::Barrier,
    thread,
    time::{Duration, SystemTime},
};

use dateline::{
    Document,
    document::{Stage, StageError},
    sparql::{Answer, EndpointError, Endpoints, Pace, Remote},
};
use dateline_filter::Filter;
use serde_json::json;

use super::{
    build, jsonl, record,
    stand_in::{Failure, Failure::*, StandIn},
    world,
};

/// What a client that ignored the status and the headers would take for "no such entity".
const NO_ROWS: &str = r#"{"head": {"vars": []}, "results": {"bindings": []}}"#;

const PASSING: [Failure; 15] = [
    HalfAnAnswer,
    BrokenOff,
    HangUp,
    Reply(200, "", r#"{"head": {"vars": []}, "results": {"bindings": []}} java.lang.OutOfMemoryError"#),
    Reply(200, "", "<html>Maintenance</html>"),
    Reply(200, "", r#"{"error": {"code": "maxlag"}}"#),
    Reply(200, "X-SQL-State: S1TAT\r\n", NO_ROWS),
    Reply(200, "X-SPARQL-Anytime: timeout=30000\r\n", NO_ROWS),
    Reply(200, "X-SPARQL-MaxRows: 10000\r\n", NO_ROWS),
    Reply(206, "", NO_ROWS),
    Reply(500, "", "Virtuoso S1T00 Error SR171: Transaction timed out"),
    Reply(429, "", r#"{"exception": "Operation timed out"}"#),
    Reply(429, "Retry-After: 0\r\n", ""),
    Reply(502, "", ""),
    Reply(503, "", NO_ROWS),
];

fn hasty() -> Pace {
    Pace { back_off: Duration::from_millis(1), attempts: 3, ..Pace::default() }
}

fn stand_in() -> StandIn {
    StandIn::new(&world::wikidata_turtle())
}

fn remote(stand_in: &StandIn, pace: Pace) -> Remote {
    let endpoints = vec![format!("wikidata={}", stand_in.url).parse().unwrap()];
    Remote { endpoints, contact: Some("archive@example.org".to_owned()), pace }
}

fn endpoints(stand_in: &StandIn, pace: Pace) -> Endpoints {
    Endpoints::new(&remote(stand_in, pace)).unwrap()
}

/// A place whose kind takes several queries to learn, a person, and an id that nobody knows.
fn ask(endpoints: &Endpoints) -> Result<Answer, EndpointError> {
    endpoints.facts(["Q9001", "Q9002", "Q77777"], &["de".to_owned()])
}

fn gaps(stand_in: &StandIn) -> Vec<Duration> {
    stand_in.requests(|request| request.at).windows(2).map(|pair| pair[1] - pair[0]).collect()
}

#[test]
fn case_13_a_failure_is_retried_and_if_it_lasts_is_an_error_that_is_not_remembered() {
    let stand_in = stand_in();
    let expected = ask(&endpoints(&stand_in, hasty())).unwrap();
    assert_eq!((expected.len(), &*expected["Q9001"].entity.subkind), (2, "town"));

    for failure in PASSING {
        stand_in.follow(move |number, _| (number < 2).then_some(failure));
        assert_eq!(ask(&endpoints(&stand_in, hasty())).as_ref(), Ok(&expected), "{failure:?}");

        let endpoints = endpoints(&stand_in, hasty());
        stand_in.follow(move |_, _| Some(failure));
        assert!(matches!(ask(&endpoints), Err(EndpointError::Unavailable { .. })), "{failure:?}");
        stand_in.recover();
        assert_eq!(ask(&endpoints).as_ref(), Ok(&expected), "after {failure:?}");
    }
}

#[test]
fn an_outage_at_any_query_of_a_look_up_leaves_no_half_knowledge() {
    let stand_in = stand_in();
    let expected = ask(&endpoints(&stand_in, hasty())).unwrap();

    for first in 0..stand_in.count() {
        let endpoints = endpoints(&stand_in, hasty());
        stand_in.follow(move |number, _| (number >= first).then_some(HangUp));
        assert!(ask(&endpoints).is_err());
        stand_in.recover();
        assert_eq!(ask(&endpoints).as_ref(), Ok(&expected), "from query {first}");
    }
}

#[test]
fn a_silent_endpoint_times_out() {
    let stand_in = stand_in();
    stand_in.follow(|_, _| Some(Silence));

    let outcome = ask(&endpoints(&stand_in, Pace { timeout: Duration::from_millis(100), ..hasty() }));

    assert!(outcome.unwrap_err().to_string().contains("timed out (3 attempts)"));
}

#[test]
fn a_query_that_always_times_out_is_asked_in_parts() {
    let stand_in = stand_in();
    let expected = ask(&endpoints(&stand_in, hasty()));
    stand_in.follow(|_, query| {
        (query.contains("Q9001") && query.contains("Q9002")).then_some(Reply(429, "", "Operation timed out"))
    });

    assert_eq!(ask(&endpoints(&stand_in, hasty())), expected);
}

#[test]
fn waits_double_and_last_at_least_as_long_as_retry_after_asks() {
    let stand_in = stand_in();
    let failures = [Reply(503, "", ""), Reply(503, "", ""), Reply(429, "Retry-After: 1\r\n", "")];
    stand_in.follow(move |number, _| failures.get(number).copied());

    ask(&endpoints(&stand_in, Pace { back_off: Duration::from_millis(100), ..Pace::default() })).unwrap();

    assert!(
        gaps(&stand_in).iter().zip([100, 200, 1000]).all(|(gap, least)| gap.as_millis() >= least),
        "{:?}",
        gaps(&stand_in)
    );
}

#[test]
fn an_endpoint_that_bans_us_or_wants_a_long_rest_gets_no_further_request() {
    let stand_in = stand_in();
    let tomorrow = httpdate::fmt_http_date(SystemTime::now() + Duration::from_hours(20));
    let dated = format!("Retry-After: {tomorrow}\r\n").leak();

    for failure in [Reply(403, "", ""), Reply(429, "Retry-After: 3600\r\n", ""), Reply(503, dated, "")] {
        let endpoints = endpoints(&stand_in, hasty());
        stand_in.follow(move |_, _| Some(failure));

        let errors = [ask(&endpoints), ask(&endpoints)].map(|outcome| outcome.unwrap_err().to_string());

        assert!(errors.iter().all(|error| error.contains("it is not asked again for")), "{errors:?}");
        assert_eq!(stand_in.count(), 1);
    }
}

#[test]
fn a_wrong_address_is_not_retried() {
    let stand_in = stand_in();

    for (failure, cause) in [
        (Reply(404, "", "<html>"), "status 404 Not Found"),
        (Reply(400, "", "Parse error\nat line 1"), "status 400 Bad Request: Parse error"),
        (Reply(301, "Location: /moved\r\n", ""), "it has moved to /moved"),
    ] {
        stand_in.follow(move |_, _| Some(failure));
        let refusal = EndpointError::Refused { endpoint: stand_in.url.clone(), cause: cause.to_owned() };

        assert_eq!((ask(&endpoints(&stand_in, hasty())), stand_in.count()), (Err(refusal), 1));
    }
}

#[test]
fn requests_are_batched_spaced_and_signed() {
    let stand_in = stand_in();
    let ids: Vec<_> = (1..=250).map(|number| format!("Q{number}")).collect();
    let (interval, started) = (Duration::from_millis(200), std::time::Instant::now());

    let endpoints = endpoints(&stand_in, Pace { interval: Some(interval), ..hasty() });
    endpoints.facts(ids.iter().map(String::as_str).chain(["gnd:1"]), &[]).unwrap();

    let arrivals = stand_in.requests(|request| request.at - started);
    assert!(arrivals.len() == 3 && arrivals[1] >= interval && arrivals[2] >= 2 * interval, "{arrivals:?}");
    let is_polite =
        stand_in.requests(|it| it.head.contains("user-agent: dateline/") && it.head.contains("archive@example.org"));
    assert_eq!((is_polite, stand_in.requests(|it| it.query.contains("gnd"))), (vec![true; 3], vec![false; 3]));
}

#[test]
fn threads_that_want_the_same_entities_share_one_request_whose_answer_expires() {
    let stand_in = stand_in();
    let asked = || stand_in.requests(|request| request.query.contains("Q77777")).into_iter().filter(|&it| it).count();
    let (shared, barrier) = (endpoints(&stand_in, hasty()), Barrier::new(8));
    let ask_together = || {
        barrier.wait();
        assert_eq!(ask(&shared).unwrap().len(), 2);
    };

    thread::scope(|scope| (0..8).for_each(|_| drop(scope.spawn(ask_together))));
    assert_eq!((asked(), shared.cache_usage()), (1, (21, 3)));

    let forgetful = endpoints(&stand_in, Pace { memory: Duration::ZERO, ..hasty() });
    assert_eq!(ask(&forgetful), ask(&forgetful));
    assert_eq!(asked(), 3);
}

#[test]
fn filter_leaves_a_document_untouched_until_the_endpoint_is_back() {
    let stand_in = stand_in();
    let filter =
        Filter::with_remote(build(&world::desk(), &["--dbpedia", "dbpedia.ttl"]), &remote(&stand_in, hasty())).unwrap();
    let before = [record("Lindach", &["Q9005"], json!({"type": "pers"})), Document::from_text("plain", "No names.")];
    let mut documents = before.clone();
    stand_in.follow(|_, _| Some(HangUp));

    assert!(matches!(filter.process(&mut documents)[..], [Err(StageError::Unavailable(_)), Ok(())]));
    assert_eq!(documents[0], before[0]);

    stand_in.recover();
    assert_eq!((filter.process(&mut documents), documents[0].mentions[0].dropped.len()), (vec![Ok(()); 2], 1));
}

#[test]
fn annotate_fails_clearly_and_writes_nothing_while_the_endpoint_is_away() {
    let stand_in = stand_in();
    stand_in.follow(|_, _| Some(Reply(503, "Retry-After: 600\r\n", "Down for maintenance")));
    let desk = world::desk()
        .with("in.jsonl", jsonl(&[record("Lindach", &[], json!({"type": "loc"}))]))
        .with("out.jsonl", "earlier");
    build(&desk, &["--wikidata", "wikidata.json"]);
    let sparql = format!("--sparql=wikidata={}?key=secret", stand_in.url);

    let run = desk.run(&["annotate", "in.jsonl", "--gold-mentions", "--kb", "kb", "-o", "out.jsonl", &sparql]);

    run.failed_with(&format!(
        "endpoint {} is unavailable: status 503 Service Unavailable: Down for maintenance",
        stand_in.url
    ));
    assert_eq!(desk.read("out.jsonl"), "earlier");
}

#[test]
fn a_knowledge_base_with_its_own_ids_sends_none_to_an_endpoint() {
    let kb = build(&world::desk(), &["--wikidata", "wikidata.json", "--own-ids"]);

    assert!(matches!(Filter::with_remote(kb, &remote(&stand_in(), hasty())), Err(EndpointError::Setting(_))));
}
