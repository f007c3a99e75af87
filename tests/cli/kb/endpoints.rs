//! `--sparql` against real servers.

use serde_json::{Value, json};

use super::{build, entity, jsonl, record, servers::Server, verdicts, world};
use crate::Desk;

const IDS: [&str; 10] = ["Q9001", "Q9002", "Q9003", "Q9004", "Q9005", "Q9007", "Q9010", "Q9103", "Q9900", "Q77777"];

/// The verdicts on every entity as a person, a place, an organisation and a taught type.
fn judge(desk: Desk, flags: &[&str]) -> Vec<Value> {
    let types = [
        ("Anna Lindach", json!({"type": "pers"})),
        ("Altlindach", json!({"type": "loc", "metonymic": {"type": "org"}})),
        ("Bad Lindach", json!({"type": "prod"})),
        ("Lindach", json!({"type": "spa", "classes": ["Q9102", "dbo:Artist"]})),
    ];
    let desk = desk.with("in.jsonl", jsonl(&types.map(|(surface, fields)| record(surface, &IDS, fields))));
    let run = desk.run(&[&["annotate", "in.jsonl", "--stages", "filter", "--kb", "kb"], flags].concat()).succeeded();
    run.documents().iter().map(verdicts).collect()
}

/// A knowledge base that has nothing to add to the endpoints' facts.
fn bare() -> Desk {
    let desk = Desk::new().with("table.csv", "id,names\nx1,Nobody\n");
    build(&desk, &["--table", "table.csv"]);
    desk
}

fn check(wikidata: &str, dbpedia: &str) {
    let (wikidata, dbpedia) = (format!("--sparql=wikidata={wikidata}"), format!("--sparql=dbpedia={dbpedia}"));
    let dumps = ["--wikidata", "wikidata.json", "--merges", "merges.nt", "--dbpedia", "dbpedia.ttl"];
    let choices: [(&[&str], &[&str]); 3] =
        [(&dumps[..4], &[&wikidata]), (&dumps[4..], &[&dbpedia]), (&dumps, &[&dbpedia, &wikidata])];
    for (dumps, endpoints) in choices {
        let (desk, harvested) = (world::desk(), Desk::new());
        let dumped = build(&desk, dumps);
        harvested.run(&[&["kb", "harvest", "-o", "kb", "--before", "2000"], endpoints].concat()).succeeded();
        let kb = dateline_kb::KnowledgeBase::open(harvested.path("kb")).unwrap();
        let local = judge(desk, &[]);

        assert_eq!(judge(bare(), endpoints), local, "{endpoints:?}");
        assert_eq!(["Q9001", "Q9002"].map(|id| entity(&kb, id)), ["Q9001", "Q9002"].map(|id| entity(&dumped, id)));
        // With both, a harvest takes only the items that Wikidata has.
        if endpoints.len() == 1 {
            assert_eq!(judge(harvested, &[]), local, "harvested from {endpoints:?}");
        }
    }

    // Case 12.
    let found = |name: &str| Desk::new().run(&["kb", "lookup", "--json", &wikidata, &dbpedia, name]);
    let awkward: Value = serde_json::from_str(&found(world::AWKWARD).succeeded().stdout).unwrap();
    assert_eq!([&awkward["id"], &awkward["label"]], ["Q9009", world::AWKWARD]);
    found("x\"@de } UNION { ?item ?p ?o } #\\").failed_with("no entity in the endpoints has the name");
}

#[test]
fn oxigraph_gives_what_the_dumps_give() {
    let servers = [world::wikidata_turtle(), world::dbpedia_turtle()].map(|turtle| Server::oxigraph(&turtle));

    check(&servers[0].url, &servers[1].url);
}

#[test]
fn virtuoso_gives_what_the_dumps_give_though_it_cuts_long_answers() {
    let server = Server::virtuoso(&(world::wikidata_turtle() + &world::dbpedia_turtle()), 30);

    check(&server.url, &server.url);
}

#[test]
fn a_mirror_of_the_truthy_dump_is_enough_and_the_knowledge_base_fills_its_gaps() {
    let turtle = world::wikidata_turtle();
    let server =
        Server::oxigraph(&turtle.lines().filter(|line| !line.contains("wikibase:rank")).collect::<Vec<_>>().join("\n"));
    let desk = Desk::new()
        .with(
            "table.csv",
            "id,names,kind,died\nQ9002,de:Lindach,place,1849\nQ9005,Lindach,,\nQ9006,Lindach,,\nQ8,Lindach,person,\n",
        )
        .with("in.jsonl", jsonl(&[record("Lindach", &["Q9002", "Q9005", "Q9006", "Q8"], json!({"type": "pers"}))]));
    build(&desk, &["--table", "table.csv"]);

    let run = desk.run(&[
        "annotate",
        "in.jsonl",
        "--stages",
        "filter",
        "--kb",
        "kb",
        "--sparql",
        &format!("wikidata={}", server.url),
    ]);

    assert_eq!(
        verdicts(&run.succeeded().documents()[0]),
        json!([
            ["Q9002", "Lindach", {"type": true, "name": 1.0, "age": 40, "years_dead": 1}],
            ["Q9006", "Lindach", {"type": false, "name": 1.0}],
            ["Q8", "Lindach", {"type": true, "name": 1.0}],
            ["Q9005", "Kevin Lindach", {"type": true, "name": 1.0, "age": -141, "born_too_late": true}],
        ])
    );
}

#[test]
fn case_9_the_link_is_the_survivor_that_an_endpoint_names() {
    let server = Server::oxigraph(&world::wikidata_turtle());
    let desk = Desk::new()
        .with("table.csv", "id,names,kind,sitelinks\nQ9900,Lindach am See,place,90\n")
        .with("in.jsonl", jsonl(&[record("Lindach am See", &[], json!({"type": "loc"}))]));
    build(&desk, &["--table", "table.csv"]);

    let run = desk.run(&[
        "annotate",
        "in.jsonl",
        "--gold-mentions",
        "--kb",
        "kb",
        "--sparql",
        &format!("wikidata={}", server.url),
    ]);

    assert_eq!(run.succeeded().documents()[0].mentions[0].link.link().unwrap().id, "Q9001");
}
