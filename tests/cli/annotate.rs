//! `dateline annotate` on good input.

use std::{fs::File, process::Stdio};

use serde_json::json;

use crate::{Desk, EXAMPLE, Run, annotate, names};

const NOTES: [&str; 4] = [
    "Aus Wien wird gemeldet, daß der Kaiser morgen nach Prag abreist.",
    "On écrit de Genève que M. Dufour est parti pour Lyon.",
    "The steamer from New York reached Liverpool on Tuesday, with news from Canada.",
    "Bern",
];

/// Texts of many lengths, so that batches are cut in many places.
fn notes(count: usize) -> Vec<String> {
    let line =
        |index: usize| json!({"id": format!("n{index}"), "text": vec![NOTES[index % 4]; 1 + index % 11].join(" ")});
    (0..count).map(|index| format!("{}\n", line(index))).collect()
}

#[test]
fn the_example_page_gives_linked_entities_with_boxes() {
    let documents = Desk::new().run(&["annotate", EXAMPLE]).succeeded().documents();

    let mentions = &documents[0].mentions;
    assert!(
        mentions.iter().filter_map(|mention| mention.link.link()).filter(|link| link.id.starts_with('Q')).count() >= 5
    );
    assert!(mentions.iter().all(|mention| !mention.boxes.is_empty() && !mention.link.is_pending()));
    assert!(documents[0].provenance.model.as_ref().unwrap().starts_with("compact@"));
}

#[test]
fn places_are_found_and_linked_in_each_language() {
    let expected = [("de", "Wien", "Q1741"), ("fr", "Genève", "Q71"), ("en", "Liverpool", "Q24826")];

    for (note, (language, surface, id)) in NOTES.into_iter().zip(expected) {
        let document = annotate(note);

        let mention = document.mentions.iter().find(|mention| mention.surface == surface).unwrap();
        assert_eq!((document.language.as_deref(), mention.link.link().unwrap().id.as_str()), (Some(language), id));
    }
}

#[test]
fn a_document_gives_the_same_record_alone_and_in_any_batch() {
    let mut lines = notes(40);
    let records = |lines: &[String], threads| {
        let mut documents = Desk::new()
            .with("in.jsonl", lines.concat())
            .run(&["annotate", "in.jsonl", threads])
            .succeeded()
            .documents();
        documents.iter_mut().for_each(|document| document.provenance.source = None);
        documents
    };

    let together = records(&lines, "--threads=3");

    assert!(together.iter().filter(|document| !document.mentions.is_empty()).count() >= 30);
    for index in [0, 10, 21] {
        assert_eq!(records(&lines[index..=index], "--threads=1"), together[index..=index]);
    }
    lines.reverse();
    assert!(records(&lines, "--threads=1").iter().rev().eq(&together));
}

#[test]
fn stages_run_one_after_another_give_what_one_run_gives() {
    let desk = Desk::new();
    let whole = desk.run(&["annotate", EXAMPLE]).succeeded().documents();

    desk.run(&["annotate", EXAMPLE, "--stages", "segment,recognize", "-o", "tagged.jsonl"]).succeeded();
    let linked = desk.run(&["annotate", "tagged.jsonl", "--stages", "candidates,filter,rank", "-o", "linked.jsonl"]);
    linked.succeeded();
    let again = desk.run(&["annotate", "linked.jsonl"]).succeeded().documents();

    assert!(!desk.read("tagged.jsonl").contains("\"link\""));
    assert_eq!(serde_json::from_str::<dateline::Document>(&desk.read("linked.jsonl")).unwrap(), whole[0]);
    assert_eq!(again, whole);
}

#[test]
fn gold_mentions_are_linked_and_no_others_are_sought() {
    let line = json!({"text": NOTES[0], "mentions": [{"start": 4, "end": 8, "type": "loc"}]});

    let run = Desk::new().with("in.jsonl", line.to_string()).run(&["annotate", "in.jsonl", "--gold-mentions"]);

    let document = &run.succeeded().documents()[0];
    assert_eq!(names(document), [("Wien", "loc")]);
    assert_eq!(document.mentions[0].link.link().unwrap().id, "Q1741");
}

#[test]
fn fp32_finds_the_names_that_int8_does() {
    let desk = Desk::new().with("in.txt", NOTES[..3].join("\n\n"));

    let [int8, fp32] =
        ["int8", "fp32"].map(|it| desk.run(&["annotate", "in.txt", "--precision", it]).succeeded().documents());

    assert!(int8[0].mentions.len() >= 6);
    assert_eq!(names(&int8[0]), names(&fp32[0]));
}

#[test]
fn the_summary_counts_undated_documents_and_foreign_languages() {
    let lines = [
        json!({"text": NOTES[0], "date": "1858"}),
        json!({"text": "Laiva saapui eilen Helsinkiin.", "language": "fi"}),
    ];
    let desk = Desk::new().with("in.jsonl", format!("{}\n{}\n", lines[0], lines[1]));

    let run = Run::of(desk.command(&["annotate", "-"]).stdin(File::open(desk.path("in.jsonl")).unwrap())).succeeded();

    let lines: Vec<_> = run.stderr.lines().collect();
    assert!(lines[0].starts_with("2 documents, 15 words, "), "{}", lines[0]);
    assert_eq!(
        lines[1..],
        [
            "1 document without a date, so birth years were not checked; --date gives one",
            "1 document in a language that the model was not trained for"
        ]
    );
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let desk = Desk::new().with("in.jsonl", notes(2000).concat());
    let mut command = desk.command(&["annotate", "in.jsonl", "--stages", "segment"]);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();

    drop(child.stdout.take());

    assert_eq!(String::from_utf8(child.wait_with_output().unwrap().stderr).unwrap(), "");
}

#[test]
fn an_output_file_inside_the_input_folder_is_not_read_back() {
    let desk = Desk::new().with("pages/a.txt", NOTES[0]);
    let run = || desk.run(&["annotate", "pages", "-o", "pages/out.jsonl", "--stages", "segment"]).succeeded();

    run();
    let first = desk.read("pages/out.jsonl");
    run();

    assert_eq!((first.lines().count(), desk.read("pages/out.jsonl")), (1, first.clone()));
}
