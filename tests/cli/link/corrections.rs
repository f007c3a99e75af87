//! A curator's fixes.

use serde_json::{Value, json};

use super::{desk, last_links, lines, link, record};

const OPTIONS: [&str; 4] = ["--kb", "kb", "--corrections", "fixes.csv"];

fn records() -> [Value; 3] {
    [("a", "north"), ("b", "north"), ("c", "south")].map(|(id, collection)| {
        record("in [BOSTON:loc]", json!({"id": id, "collection": collection, "language": "en"}))
    })
}

#[test]
fn the_narrowest_correction_wins_and_a_rerun_keeps_or_undoes_it() {
    let fixes = "\u{feff}My fixes\r\nName;ID;Document;Collection\r\nBoston;bern-old;;\r\n;;;\r\nBoston;nil;;north\r\nBoston;tacoma;a;\r\n";
    let desk = desk().with("fixes.csv", fixes);

    let corrected = link(&desk, &records(), &OPTIONS);

    assert_eq!(last_links(&corrected), ["tacoma", "NIL", "bern"]);
    let again: Vec<Value> = corrected.iter().map(|document| json!(document)).collect();
    assert_eq!(link(&desk, &again, &[&OPTIONS[..], &["--stages", "rank"]].concat()), corrected);
    let [undone, plain] =
        [link(&desk, &again, &["--kb", "kb", "--stages", "rank"]), link(&desk, &records(), &OPTIONS[..2])];
    assert_eq!(undone, plain);
}

#[test]
fn corrections_that_match_nothing_are_reported() {
    let fixes = "name,id,document\nBoston,bern,a\nSalem,bern,a\nSalem,bern,\nSalem,bern,gone\n";
    let desk = desk().with("fixes.csv", fixes).with("in.jsonl", lines(&records()));

    let run = desk.run(&[&["annotate", "in.jsonl", "--gold-mentions"], &OPTIONS[..]].concat()).succeeded();

    assert_eq!(
        run.stderr.lines().filter(|line| line.contains("fixes.csv")).collect::<Vec<_>>(),
        [
            "warning: fixes.csv, line 3: no mention in the document a is `Salem`",
            "warning: fixes.csv, line 4: no mention in this run is `Salem`",
            "warning: fixes.csv: corrections for documents or collections outside this run: 1, the first on line 5",
        ]
    );
}

#[test]
fn a_doubtful_table_of_corrections_is_refused_with_the_line() {
    let mut desk = desk().with("in.jsonl", lines(&records()));
    for (fixes, message) in [
        ("name,id\nBoston,bern\nBOSTON,tacoma\n", "line 3: `BOSTON` is tacoma here and bern on line 2"),
        ("name,id\nBoston,brne\n", "line 2: the knowledge base has no entity `brne`"),
        ("name,id\nBoston,\n", "line 2: `Boston` has no id"),
        ("Boston,bern\n", "no header with the columns `name` and `id`"),
    ] {
        desk = desk.with("fixes.csv", fixes);
        desk.run(&[&["annotate", "in.jsonl", "--gold-mentions"], &OPTIONS[..]].concat()).failed_with(message);
    }
}
