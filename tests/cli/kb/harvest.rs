//! `kb harvest`: what it selects, and how it resumes.

use std::{fs, io::Write};

use dateline_kb::KnowledgeBase;

use super::{
    stand_in::{Failure::Reply, StandIn},
    stored::FORMAT_1,
    world,
};
use crate::{Desk, Run};

fn harvest(desk: &Desk, stand_in: &StandIn, flags: &[&str]) -> Run {
    desk.run(&[&["kb", "harvest", "-o", "kb", "--sparql", &format!("wikidata={}", stand_in.url)], flags].concat())
}

fn held(desk: &Desk) -> Vec<u32> {
    let kb = KnowledgeBase::open(desk.path("kb")).unwrap();
    (9001..9200).filter(|number| kb.entity(&format!("Q{number}")).unwrap().is_some()).collect()
}

#[test]
fn the_selection_suits_newspapers_before_the_year() {
    let (desk, stand_in) = (Desk::new(), StandIn::new(&world::wikidata_turtle()));
    let selected = |flags: &[&str]| {
        harvest(&desk, &stand_in, flags).succeeded();
        held(&desk)
    };

    assert_eq!(selected(&[]), [9001, 9002, 9003, 9004, 9007, 9103]);
    assert_eq!(selected(&["--before", "1200"]), [9001, 9003, 9103]);
    assert_eq!(selected(&["--before=1200", "--min-sitelinks=0", "--keep=Q9105"]), [9001, 9003, 9008, 9009, 9103]);
    assert_eq!(selected(&["--limit", "1", "--page-size", "2"]), [9001, 9002]);
}

#[test]
fn an_interrupted_harvest_keeps_the_old_knowledge_base_and_continues_to_the_same_bytes() {
    let (desk, whole, stand_in) = (Desk::new(), Desk::new(), StandIn::new(&world::wikidata_turtle()));
    let pages = ["--page-size", "2"];
    harvest(&whole, &stand_in, &[]).succeeded();
    harvest(&desk, &stand_in, &["--before", "1200"]).succeeded();
    stand_in.follow(|_, query| query.contains("Q9007").then_some(Reply(429, "Retry-After: 3600\r\n", "")));

    harvest(&desk, &stand_in, &pages).failed_with("the same command continues where this one stopped");
    assert_eq!(held(&desk), [9001, 9003, 9103]);
    harvest(&desk, &stand_in, &["--before", "1900"]).failed_with("an unfinished harvest with other settings");

    let mut journal = fs::File::options().append(true).open(desk.path("kb/harvest.journal")).unwrap();
    journal.write_all(b"{\"next\": 99999, \"no").unwrap();
    stand_in.recover();
    harvest(&desk, &stand_in, &pages).succeeded();

    assert!(!stand_in.requests(|request| request.query.contains("Q9002")).contains(&true));
    assert_eq!(fs::read(desk.path("kb/kb.bin")).unwrap(), fs::read(whole.path("kb/kb.bin")).unwrap());
    assert_eq!(fs::read_dir(desk.path("kb")).unwrap().count(), 1);
}

#[test]
fn a_harvest_that_was_interrupted_in_format_1_is_continued() {
    let desk = Desk::new().with("kb/harvest.journal", fs::read(format!("{FORMAT_1}/harvest.journal")).unwrap());
    let stand_in = StandIn::new(&world::wikidata_turtle());

    harvest(&desk, &stand_in, &[]).succeeded();

    assert!(!stand_in.requests(|request| request.query.contains("Q9002")).contains(&true));
    assert_eq!(held(&desk), [9001, 9002, 9003, 9004, 9007, 9103]);
}

#[test]
fn a_store_too_large_to_list_is_swept_by_number() {
    let (desk, stand_in) = (Desk::new(), StandIn::new(&world::wikidata_turtle()));
    stand_in.follow(|_, query| query.contains("DISTINCT").then_some(Reply(500, "", "TimeoutException")));

    harvest(&desk, &stand_in, &["--limit", "6"]).succeeded();

    assert_eq!(held(&desk), [9001, 9002, 9003, 9004, 9007, 9103]);
}
