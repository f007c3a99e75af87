//! `dateline train` on a tiny encoder and a made-up corpus.

use std::{fs, process::Stdio, thread, time::Duration};

use crate::{Desk, Run, names};

const RECIPE: &str = concat!(
    "name = 'tiny'\nlanguages = ['en']\ntrain = ['train.conll']\ndev = ['train.conll']\nbase = '",
    env!("CARGO_MANIFEST_DIR"),
    "/crates/neural/tests/data/tiny-bert'\n",
    "[network]\ncontext = 4\nstacked_blocks = 1\n",
    "[training]\nepochs = 12\nbatch = 16\nlearning_rate = 2e-3\nhead_learning_rate = 2e-3\n",
);

fn desk() -> Desk {
    let (people, places) = (["Abel", "Ada", "Anna"], ["York", "Yale", "Ypres", "Yarm"]);
    let sentence = |at: usize| {
        format!("-DOCSTART- O\n\nwe O\nmet O\n{} B-PER\nin O\n{} B-LOC\n. O\n\n", people[at % 3], places[at % 4])
    };
    let corpus = String::from_iter((0..24).map(sentence));
    let desk = Desk::new().with("other.conll", corpus.replace("B-PER", "B-NAME")).with("train.conll", corpus);
    desk.with("recipe.toml", RECIPE).with("new.txt", "we met Ada in Ypres .")
}

fn train(desk: &Desk, output: &str, changes: &[&str]) -> Run {
    let changes = changes.iter().flat_map(|change| ["--set", change]);
    Run::of(desk.command(&["train", "recipe.toml", "-o", output, "--threads=1", "--device=cpu"]).args(changes))
}

#[track_caller]
fn assert_finds_the_names(desk: &Desk, model: &str) {
    let documents = desk.run(&["annotate", "new.txt", "--model", model]).succeeded().documents();
    assert_eq!(names(&documents[0]), [("Ada", "pers"), ("Ypres", "loc")]);
}

#[test]
fn a_tuned_model_and_its_pruned_student_find_what_they_were_taught() {
    let desk = desk();
    let student = [
        "base=teacher",
        "teachers=['teacher']",
        "unlabelled=['new.txt']",
        "network.subword_layers=1",
        "prune={layers=2, heads=2, inner=48, rounds=2}",
        "vocabulary={size=182, new_words=5}",
        "training.embedding_learning_rate=1e-3",
        "training.states=1",
        "augment.invent=0.1",
    ];

    let run = train(&desk, "teacher", &["auxiliary=[['other.conll']]"]).succeeded();
    train(&desk, "student", &student).succeeded();

    assert!(run.stderr.contains("dev F1: train.conll 1.000"), "{}", run.stderr);
    assert_finds_the_names(&desk, "teacher");
    assert_finds_the_names(&desk, "student");
}

#[test]
fn a_low_rank_update_is_stored_without_its_base_and_works_with_it() {
    let desk = desk();

    train(&desk, "update", &["network.low_rank=4", "training.frozen_layers=1"]).succeeded();

    let weights = fs::read(desk.path("update/weights.safetensors")).unwrap();
    assert!(!String::from_utf8_lossy(&weights).contains("encoder.subwords"));
    assert_finds_the_names(&desk, "update");
}

#[test]
fn an_update_of_an_update_keeps_what_the_first_has_learned() {
    let desk = desk();
    let barely = ["base=first", "network.low_rank=2", "training.frozen_layers=1", "training.epochs=0.01"];
    let still = ["training.learning_rate=1e-9", "training.head_learning_rate=1e-9", "dev=[]"];
    train(&desk, "first", &["network.low_rank=4", "dev=[]"]).succeeded();

    train(&desk, "second", &[&barely[..], &still].concat()).succeeded();

    let confidences = |model| {
        let documents = desk.run(&["annotate", "new.txt", "--model", model]).succeeded().documents();
        Vec::from_iter(documents[0].mentions.iter().map(|mention| mention.confidence))
    };
    let first = confidences("first");
    fs::remove_dir_all(desk.path("first")).unwrap();
    assert_finds_the_names(&desk, "second");
    assert!(first.iter().zip(confidences("second")).all(|(first, second)| (first - second).abs() < 1e-3));
}

#[test]
fn training_that_is_killed_resumes_to_the_same_weights() {
    let (desk, longer) = (desk(), "training.epochs=40");
    let arguments = ["train", "recipe.toml", "-o", "resumed", "--threads=1", "--device=cpu", "--set", longer];
    let mut child = desk.command(&arguments).stderr(Stdio::null()).spawn().unwrap();
    let runs = || fs::read_dir(desk.path("resumed/work")).into_iter().flatten().flatten();
    while !runs().any(|run| run.path().join("checkpoint.safetensors").exists()) {
        assert_eq!(child.try_wait().unwrap(), None);
        thread::sleep(Duration::from_millis(5));
    }
    child.kill().unwrap();
    child.wait().unwrap();

    let resumed = train(&desk, "resumed", &[longer]).succeeded();
    train(&desk, "whole", &[longer]).succeeded();

    assert!(resumed.stderr.contains("resuming after step"), "{}", resumed.stderr);
    let [resumed, whole] =
        ["resumed", "whole"].map(|folder| fs::read(desk.path(folder).join("weights.safetensors")).unwrap());
    assert!(resumed == whole);
}

#[test]
fn a_mistake_in_a_recipe_is_named_before_training_starts() {
    let run = |change| train(&desk(), "model", &[change]);

    run("training.epoch=3").failed_with("unknown field `epoch`");
    run("train=['gone.conll']").failed_with("gone.conll");
    run("base=./gone").failed_with("there is no such folder");
    run("unlabelled=['new.txt']").failed_with("need `teachers`");
    train(&desk(), "model", &["base=compact", "network.low_rank=4"]).failed_with("one that is itself an update");
    run("prune={layers=3, heads=2, inner=48}").failed_with("cannot keep 3 of the base's 2 layers");
}
