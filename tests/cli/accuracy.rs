//! The embedded model on the development sets, and checkpoints from the Hub beside their own implementation.

use dateline::{Document, Options, Pipeline, StageName, document::words};
use serde::Deserialize;
use serde_json::Value;

use crate::Desk;

#[test]
#[ignore = "needs ../shared"]
fn the_embedded_model_keeps_its_scores_on_the_development_sets() {
    for (language, floor) in [("de", 0.765), ("fr", 0.825)] {
        let gold = format!("{}/../shared/data/hipe/hipe2020-dev-{language}.tsv", env!("CARGO_MANIFEST_DIR"));
        let desk = Desk::new();

        desk.run(&["annotate", &gold, "--stages=segment,recognize", "--format=hipe", "-o", "found.tsv"]).succeeded();

        let run = desk.run(&["eval", &gold, "found.tsv", "--json"]).succeeded();
        let scores: Value = serde_json::from_str(&run.stdout).unwrap();
        let f1 = scores["recognition"][0]["all"]["strict"]["f1"].as_f64().unwrap();
        assert!(f1 >= floor, "{language}: {f1}");
    }
}

/// `benches/peers/reference.py` wrote these.
#[derive(Deserialize)]
struct Tagged {
    words: Vec<String>,
    /// The best label of each word's first subword, without its `B-` or `I-`.
    types: Vec<String>,
}

#[test]
#[ignore = "needs the Hugging Face Hub"]
fn a_checkpoint_from_the_hub_labels_words_as_its_own_implementation_does() {
    let expected: Vec<Tagged> = serde_json::from_str(include_str!("data/bert-base-ner.json")).unwrap();
    let stages = vec![StageName::Segment, StageName::Recognize];
    let model = Some("dslim/bert-base-NER".into());
    let pipeline = Pipeline::new(&Options { stages, model, ..Options::default() }).unwrap();

    for Tagged { words: text, types } in expected {
        let document = pipeline.annotate(Document::from_text("sentence", text.join(" "))).unwrap();

        let found = words(&document.text).into_iter().map(|word| {
            let mention = document.mentions.iter().find(|it| (it.span.start..it.span.end).contains(&word.span.start));
            mention.map_or("O".to_owned(), |mention| mention.kind.to_uppercase().replace("PERS", "PER"))
        });
        assert_eq!(Vec::from_iter(found), types);
    }
}
