//! `kb build` from Wikidata, DBpedia and a linked corpus.

use std::{fs, io::Write, process::Stdio};

use dateline_kb::{Builder, Dumps, KbError, Kind, KnowledgeBase};
use serde_json::{Value, json};

use super::{build, entity, named, world};
use crate::Desk;

const WIKIDATA: [&str; 2] = ["--wikidata", "wikidata.json"];

/// Builds `kb` from the one file that a flag names, without the cost of starting the command.
fn build_one(desk: &Desk, flag: &str, name: &str, content: &[u8]) -> Result<KnowledgeBase, KbError> {
    fs::write(desk.path(name), content).unwrap();
    let under = |known: &str| Vec::from_iter((flag == known).then(|| desk.path(name)));
    let mut builder = Builder::default();
    builder.add_dumps(&Dumps {
        wikidata: under("--wikidata"),
        wikipedia: under("--wikipedia"),
        rdf: under("--dbpedia"),
    })?;
    builder.write(&desk.path("kb"))
}

#[test]
fn an_item_gives_its_names_kind_and_facts() {
    let kb = build(&world::desk(), &WIKIDATA);

    assert_eq!(
        json!(entity(&kb, "Q9001")),
        json!({"id": "Q9001", "kind": "place", "subkind": "town",
               "names": "en:Lindach|de:Lindach|fr:Lindache|de:Altlindach|de:Lindach am See",
               "born": 1291, "died": null, "position": [47.25, 8.5], "country": "RR", "population": 800, "sitelinks": 1,
               "description": "town by a lake", "links": 0, "sighted": null})
    );
    assert_eq!(entity(&kb, "Q9007").kind, Some(Kind::Organization));
}

#[test]
fn a_birth_follows_its_rank_and_precision_and_an_unknown_death_stays_unknown() {
    let kb = build(&world::desk(), &WIKIDATA);

    let years = ["Q9002", "Q9003", "Q9004", "Q9005"].map(|id| entity(&kb, id)).map(|person| (person.born, person.died));

    assert_eq!(years, [(Some(1810), None), (Some(-100), None), (Some(1801), None), (Some(1991), None)]);
}

#[test]
fn case_14_an_entity_with_only_a_mul_label_is_found_and_shown_under_it() {
    let desk = world::desk();
    build(&desk, &WIKIDATA);

    let run = desk.run(&["kb", "lookup", "--kb", "kb", "--language", "de", "anna", "lindach"]).succeeded();

    assert_eq!(
        run.stdout,
        "id     label         kind    years   country  match  p(e|m)  description\n\
         Q9002  Anna Lindach  person  1810..  RR       same\n"
    );
}

#[test]
fn classes_and_disambiguation_pages_are_left_out_unless_asked_for() {
    let desk = world::desk().with("table.csv", "id,names\nQ9104,Nocturne\n");
    let held = |kb: KnowledgeBase| ["Q9006", "Q9008", "Q9101", "Q9104"].map(|id| kb.entity(id).unwrap().is_some());

    assert_eq!(held(build(&desk, &WIKIDATA)), [false; 4]);
    assert_eq!(held(build(&desk, &[&WIKIDATA[..], &["--keep", "Q9105"]].concat())), [false, true, false, false]);
    assert_eq!(held(build(&desk, &[&WIKIDATA[..], &["--table", "table.csv"]].concat())), [false, false, false, true]);
}

#[test]
fn names_are_taken_in_the_languages_asked_for() {
    let kb = build(&world::desk(), &[&WIKIDATA[..], &["--languages", "Russian"]].concat());

    assert_eq!(json!(entity(&kb, "Q9001").names), "en:Lindach|ru:Линдах");
}

#[test]
fn a_dump_in_any_of_its_forms_gives_the_same_bytes() {
    let dump = world::wikidata_json();
    let items: Vec<Value> = serde_json::from_str(&dump).unwrap();
    let reply = json!({"entities": items.iter().map(|it| (it["id"].as_str().unwrap(), it.clone())).collect::<Value>()});
    let mut bzip2 = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::fast());
    bzip2.write_all(dump.as_bytes()).unwrap();
    let forms = [
        format!("\u{feff}{}", dump.replace('\n', "\r\n\r\n")),
        dump.replace("\n]", ",\n]"),
        items.iter().map(|item| format!("{item}\n")).collect(),
        json!(items).to_string(),
        format!("{:#}", json!(items)),
        reply.to_string(),
        format!("{reply:#}"),
    ];
    let clean = build(&world::desk(), &WIKIDATA);

    for (form, number) in forms.map(String::into_bytes).into_iter().chain([bzip2.finish().unwrap()]).zip(0..) {
        assert_eq!(build_one(&Desk::new(), WIKIDATA[0], WIKIDATA[1], &form).unwrap().id(), clean.id(), "form {number}");
    }
}

#[test]
fn dbpedia_gives_kinds_through_its_ontology_and_only_plausible_years() {
    let kb = build(&world::desk(), &["--dbpedia", "dbpedia.ttl"]);
    let facts =
        ["Q9001", "Q9002", "Q9010"].map(|id| entity(&kb, id)).map(|it| json!([it.names, it.kind, it.born, it.died]));

    assert_eq!(
        facts,
        [
            json!(["en:Lindach|de:Bad Lindach", "place", null, null]),
            json!(["en:Anna Lindach", "person", null, 1840]),
            json!(["en:Jürg Lindach", "person", 1870, null]),
        ]
    );
}

#[test]
fn a_table_comes_before_dbpedia_which_comes_before_wikidata_and_a_corpus_adds_its_counts() {
    let linked =
        |id| json!({"text": "Lindach", "mentions": [{"start": 0, "end": 7, "type": "loc", "link": {"id": id}}]});
    let desk = world::desk()
        .with("table.csv", "id,names,born\nQ9002,de:Anna Maria Lindach,1811\n")
        .with("corpus.jsonl", format!("{}\n{}\n", linked("Q9001"), linked("Q9900")));
    let others =
        ["--dbpedia", "dbpedia.ttl", "--merges", "merges.nt", "--table", "table.csv", "--corpus", "corpus.jsonl"];

    let kb = build(&desk, &[&WIKIDATA[..], &others].concat());

    let anna = entity(&kb, "Q9002");
    assert_eq!(
        (anna.names.label(None), anna.born, anna.died, anna.country),
        ("Anna Maria Lindach", Some(1811), Some(1840), "RR")
    );
    assert_eq!((entity(&kb, "Q9007").kind, entity(&kb, "Q9007").born), (Some(Kind::Other), Some(1900)));
    assert_eq!((entity(&kb, "Q9900").id, entity(&kb, "Q9001").links), ("Q9001", 2));
    assert_eq!(named(&kb, "Bad Lindach"), [("Q9001", 0)]);
}

#[test]
fn a_bad_source_is_named_with_its_cause_and_leaves_the_old_knowledge_base() {
    let dump = world::wikidata_json();
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(dump.as_bytes()).unwrap();
    let gzip = gzip.finish().unwrap();
    let export = "<mediawiki xml:lang=\"de\"><page><title>A</title><revision><text>B";
    let cases: [(&str, &[u8], &str); 12] = [
        ("--wikidata", &dump.as_bytes()[..400], "bad, line 2: EOF while parsing"),
        ("--wikidata", dump.strip_suffix("]\n").unwrap().as_bytes(), "bad, line 16: the dump is cut short"),
        ("--wikidata", &gzip[..gzip.len() / 2], "bad: "),
        ("--wikidata", b"{\"text\": \"a page\"}", "bad, line 1: missing field `id`"),
        ("--wikidata", export.as_bytes(), "bad, line 1: expected value"),
        ("--wikidata", b"", "bad: it holds no item"),
        ("--wikipedia", export.as_bytes(), "bad: byte 64: "),
        ("--wikipedia", b"<mediawiki xml:lang=\"de\"><page></page>", "bad: byte 38: the dump is cut short"),
        ("--wikipedia", dump.as_bytes(), "bad: it is not a MediaWiki export"),
        ("--dbpedia", b"<urn:a> <urn:b> <urn:c> .\n<urn:a> <urn:b> \"c", "bad, line 2: "),
        ("--dbpedia", b"<urn:a> <urn:b> <urn:c> .\n", "bad: it holds no statement that a knowledge base uses"),
        ("--dbpedia", b"\x00\x01\xff", "bad, line 1: "),
    ];
    let desk = world::desk();
    let old = build(&desk, &WIKIDATA);

    for (flag, content, message) in cases {
        let error = build_one(&desk, flag, "bad", content).err().unwrap().to_string();
        assert!(error.contains(message), "{error}");
    }
    desk.run(&["kb", "build", "-o", "kb", "--wikidata", "wikidata.json", "absent"]).failed_with("absent: No such file");

    assert_eq!(KnowledgeBase::open(desk.path("kb")).unwrap().id(), old.id());
}

#[test]
fn a_killed_build_leaves_the_old_knowledge_base_and_no_temporary_file() {
    let desk = world::desk();
    let old = build(&desk, &WIKIDATA);
    let mut child =
        desk.command(&["kb", "build", "-o", "kb", "--wikidata", "/dev/stdin"]).stdin(Stdio::piped()).spawn().unwrap();
    // More than a pipe holds, so the build is under way.
    child.stdin.as_mut().unwrap().write_all(world::wikidata_json().repeat(50).as_bytes()).unwrap();

    child.kill().and_then(|()| child.wait()).unwrap();

    assert_eq!(KnowledgeBase::open(desk.path("kb")).unwrap().id(), old.id());
    assert_eq!(fs::read_dir(desk.path("kb")).unwrap().count(), 1);
}
