//! The subcommands, each as the manual shows it.

use std::{
    fs,
    io::{Read, Write},
    net::TcpStream,
    path::Path,
    process::Command,
};

use serde_json::{Value, json};

use crate::{
    EXAMPLE,
    broker::{Topics, free_port, message, root, wait_for},
    contract::check,
    line,
    process::{DATELINE, Run, annotate},
    records, topics,
};

/// The whole answer, or nothing if the port is closed.
fn get(address: &str, path: &str) -> String {
    let mut answer = String::new();
    if let Ok(mut stream) = TcpStream::connect(address) {
        write!(stream, "GET {path} HTTP/1.0\r\n\r\n").unwrap();
        stream.read_to_string(&mut answer).unwrap();
    }
    answer
}

fn export(topics: &Topics) -> String {
    topics.drain();
    topics.run(&["export"]).stdout
}

#[test]
fn a_worker_gives_what_annotate_gives_and_reports_on_itself() {
    let (topics, address) = (topics(), format!("127.0.0.1:{}", free_port()));
    assert_eq!(topics.run(&["ingest", EXAMPLE]).stderr, "1 document sent\n");
    assert!(topics.run(&["topics", "status"]).stdout.contains("segment              1\n"));
    Run::of(&mut topics.command(&["export", "--until-idle", "0.1"]), b"").failed_with("the lag is 1");

    let worker = topics.worker(&["--listen", &address, "--log-level", "debug"]);
    wait_for("readiness", || get(&address, "/readyz").contains("200 OK"));
    topics.drain();

    let expected = records(&annotate(&[EXAMPLE], ""));
    assert_eq!(records(&topics.run(&["export", "--until-idle", "0.3"]).stdout), expected);
    assert!(get(&address, "/healthz").contains("200 OK"));
    wait_for("the lag to be measured", || get(&address, "/metrics").contains("dateline_lag{"));
    let metrics = get(&address, "/metrics");
    assert!(metrics.contains(r#"dateline_documents_total{stages="segment..rank",outcome="done"} 1"#), "{metrics}");
    for file in ["alerts.yml", "grafana/dashboards/dateline.json"] {
        let text = fs::read_to_string(root().join("ops/monitoring").join(file)).unwrap();
        for name in text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| word.starts_with("dateline_"))
        {
            assert!(metrics.contains(&format!("\n{name}{{")), "{file} uses {name}, which no worker reports");
        }
    }
    let log: Vec<Value> = worker.stop().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(log.iter().any(|line| line["message"] == "done" && expected.contains_key(line["id"].as_str().unwrap())));
}

#[test]
fn export_writes_each_format_as_annotate_does() {
    let (topics, record) = (topics(), annotate(&[EXAMPLE], ""));
    topics.write("linked", &[message("gazette", record.trim_end())]);

    let iiif = ["iiif", "--canvas", "https://example.org/{file}/{page}"];
    for format in [&["table"][..], &["hipe"], &["conll"], &["csv"], &["entities"], &iiif] {
        let exported = topics.run(&[&["export", "--format"], format].concat()).stdout;
        assert_eq!(exported, annotate(&[&[EXAMPLE, "--format"], format].concat(), ""), "{format:?}");
    }
    // These two also hold the time and the scan.
    for format in ["impresso", "html"] {
        assert!(topics.run(&["export", "--format", format]).stdout.contains("Q84"), "{format}");
    }
    Run::of(&mut topics.command(&["export", "--format", "alto"]), b"").failed_with("use `annotate --format alto`");
}

#[test]
fn a_new_knowledge_base_relinks_an_export_and_is_never_mixed_with_the_old() {
    let (topics, folder) = (topics(), tempfile::tempdir().unwrap());
    let (table, kb) = (folder.path().join("places.tsv"), folder.path().join("kb"));
    fs::write(&table, "id\tnames\ttype\nP1\tParis\tloc\n").unwrap();
    Run::of(Command::new(DATELINE).args(["kb", "build", "--table"]).arg(&table).arg("-o").arg(&kb), b"").succeeded();
    let (kb, page) = (kb.to_str().unwrap(), line("a", "The news from Paris is good."));
    let old = annotate(&["-"], &page);
    let expected = records(&annotate(&["-", "--kb", kb], &page));
    assert_ne!(records(&old)["a"]["mentions"], expected["a"]["mentions"]);

    // Halfway through an upgrade: `candidates` still has the old one.
    topics.pipe(&old, &["ingest", "-", "--at", "candidates"]);
    let lagging = topics.worker(&["--stages", "candidates"]);
    let _upgraded = topics.worker(&["--stages", "filter,rank", "--kb", kb]);
    assert_eq!(export(&topics), "");
    let status: Value = serde_json::from_str(&topics.run(&["topics", "status", "--json"]).stdout).unwrap();
    let letters = &status["dead_letters"][0];
    assert_eq!(
        [&letters["stage"], &letters["cause"], &letters["count"]],
        [&json!("filter"), &json!("rejected"), &json!(1)]
    );

    lagging.stop();
    let _upgraded = topics.worker(&["--stages", "candidates", "--kb", kb]);
    assert_eq!(topics.run(&["topics", "replay", "--at", "candidates"]).stdout, "1 dead letter replayed\n");
    let exported = export(&topics);
    assert_eq!(records(&exported), expected);

    topics.pipe(&exported, &["ingest", "-", "--at", "candidates"]);
    assert_eq!(records(&export(&topics)), expected);
    assert_eq!(topics.read("linked").len(), 2);
}

/// An issue of one page with two blocks, cut into these articles.
fn write_issue(folder: &Path, articles: &[(&str, &[&str])]) {
    let block =
        |id, word| format!(r#"<TextBlock ID="{id}"><TextLine><String CONTENT="{word}"/></TextLine></TextBlock>"#);
    let (first, second) = (block("B1", "Markets"), block("B2", "Weather"));
    let page =
        format!(r#"<alto><Layout><Page ID="P1"><PrintSpace>{first}{second}</PrintSpace></Page></Layout></alto>"#);
    let article = |&(id, blocks): &(&str, &[&str])| {
        let area = |block| format!(r#"<fptr><area FILEID="F1" BETYPE="IDREF" BEGIN="{block}"/></fptr>"#);
        format!(r#"<div ID="{id}" TYPE="ARTICLE">{}</div>"#, blocks.iter().map(area).collect::<String>())
    };
    let mets = format!(
        r#"<mets xmlns="http://www.loc.gov/METS/" xmlns:xlink="http://www.w3.org/1999/xlink">
          <fileSec><fileGrp USE="Text"><file ID="F1" MIMETYPE="text/xml"><FLocat xlink:href="page.xml"/></file></fileGrp></fileSec>
          <structMap TYPE="PHYSICAL"><div><div TYPE="page" ORDER="1"><fptr FILEID="F1"/></div></div></structMap>
          <structMap TYPE="LOGICAL"><div TYPE="ISSUE">{}</div></structMap>
        </mets>"#,
        articles.iter().map(article).collect::<String>()
    );
    fs::write(folder.join("page.xml"), page).unwrap();
    fs::write(folder.join("mets.xml"), mets).unwrap();
}

#[test]
fn an_issue_cut_into_other_articles_leaves_none_of_the_old_ones() {
    let (topics, folder) = (topics(), tempfile::tempdir().unwrap());
    let (_worker, path) = (topics.worker(&[]), folder.path().to_str().unwrap());
    write_issue(folder.path(), &[("art1", &["B1"]), ("art2", &["B2"])]);
    topics.run(&["ingest", path]);
    let before = export(&topics);
    assert_eq!(before.lines().count(), 2);

    topics.pipe(before.lines().next().unwrap(), &["ingest", "-"]);
    assert_eq!(export(&topics).lines().count(), 2, "one record of an issue does not stand for all of it");

    write_issue(folder.path(), &[("merged", &["B1", "B2"])]);
    assert!(topics.run(&["ingest", path]).stderr.contains("2 documents withdrawn"));
    let expected = records(&annotate(&[path], ""));
    assert_eq!(records(&export(&topics)), expected);
    for topic in ["entities", "linked"] {
        let mut history = topics.history(topic);
        history.retain(|_, values| values.last().unwrap().is_some());
        assert!(history.keys().eq(expected.keys()), "{topic}");
    }
    let contents = serde_json::from_slice(&topics.read("issues").pop().unwrap().value.unwrap()).unwrap();
    assert_eq!(check("issue.schema.json", &contents), Ok(()));
}

#[test]
fn mistakes_are_named_with_their_cure() {
    let topics = topics();
    let fails = |topics: &Topics, arguments: &[&str], input: &str, cure| {
        Run::of(&mut topics.command(arguments), input.as_bytes()).failed_with(cure)
    };
    let missing = Topics { prefix: "missing".into(), ..topics.clone() };
    fails(&missing, &["ingest", EXAMPLE], "", "run `dateline topics create`");
    fails(&missing, &["worker", "--stages", "rank"], "", "the topic missing.pages does not exist");
    fails(&topics, &["worker", "--stages", "segment,fewshot"], "", "add recognize to --stages");

    let input = line("good", "Text.") + "{\"id\": \"cut\n" + &line("also good", "Text.");
    assert!(fails(&topics, &["ingest", "-"], &input, "line 2").stderr.contains("2 documents sent"));
    assert!(topics.run(&["withdraw", "godo"]).stderr.contains("`godo` had no record"));
}
