//! A worker whose SPARQL endpoint is away.

use std::{
    fs,
    net::TcpStream,
    process::{Child, Command, Stdio},
    thread,
    time::Duration,
};

use serde_json::json;

use crate::{
    broker::{free_port, root, wait_for},
    process::{Run, annotate},
    records, topics,
};

/// A label that only the endpoint knows.
const FACTS: &str = r#"<http://www.wikidata.org/entity/Q90> <http://wikiba.se/ontology#sitelinks> 300 ;
    <http://www.w3.org/2000/01/rdf-schema#label> "Paris on the Seine"@en ."#;

struct Endpoint(Child);

impl Drop for Endpoint {
    fn drop(&mut self) {
        self.0.kill().unwrap();
        self.0.wait().unwrap();
    }
}

/// `OUTAGE_SECONDS` keeps the endpoint away for that much longer than the SPARQL client's own attempts take.
#[test]
fn a_worker_waits_for_its_endpoint_and_then_gives_what_annotate_gives() {
    let (topics, store, address) = (topics(), tempfile::tempdir().unwrap(), format!("127.0.0.1:{}", free_port()));
    let oxigraph = |arguments: &[&str]| {
        let mut command = Command::new(root().join(".deps/sparql/bin/oxigraph"));
        command.args(arguments).args(["--location", "store"]).current_dir(&store);
        command
    };
    fs::write(store.path().join("facts.ttl"), FACTS).unwrap();
    Run::of(&mut oxigraph(&["load", "--file", "facts.ttl"]), b"").succeeded();
    let mentions = json!([{"start": 0, "end": 5, "surface": "Paris", "type": "loc"}]);
    let page = json!({"id": "a", "language": "en", "text": "Paris is quiet.", "mentions": mentions}).to_string();
    let sparql = format!("--sparql=wikidata=http://{address}/query");

    topics.pipe(&page, &["ingest", "-", "--gold-mentions"]);
    let worker = topics.worker(&["--stages", "fewshot,adapt,candidates,filter,rank", &sparql]);
    wait_for("the client to give up once", || worker.log().contains("a service is away"));
    thread::sleep(Duration::from_secs(std::env::var("OUTAGE_SECONDS").map_or(0, |it| it.parse().unwrap())));
    assert_eq!((topics.read("linked"), topics.read("dead")), (vec![], vec![]));

    let _endpoint = Endpoint(oxigraph(&["serve", "--bind", &address]).stderr(Stdio::null()).spawn().unwrap());
    wait_for("the endpoint", || TcpStream::connect(&address).is_ok());
    topics.drain();

    let expected = annotate(&["-", "--gold-mentions", &sparql], &page);
    assert!(expected.contains("Paris on the Seine"), "{expected}");
    assert_eq!(records(&topics.run(&["export"]).stdout), records(&expected));
    assert_eq!(topics.read("linked").len(), 1);
}
