//! Bad files, models and knowledge bases: each is named with its cause, and nothing else is lost.

use std::fs;

use crate::{Desk, EXAMPLE, Run};

const GOOD: &str = "The mail from Paris has arrived.";

fn bundled(name: &str) -> Vec<u8> {
    fs::read(format!("{}/models/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

#[test]
fn bad_files_are_reported_and_the_others_are_done() {
    let page = fs::read(EXAMPLE).unwrap();
    let desk = Desk::new()
        .with("cut.xml", &page[..page.len() / 2])
        .with("empty.txt", "")
        .with("binary.dat", Vec::from_iter((0..=255).cycle().take(4096)))
        .with("good.txt", GOOD);

    let run = desk.run(&["annotate", "cut.xml", "empty.txt", "binary.dat", "missing.xml", "good.txt"]);

    let errors: Vec<_> = run.stderr.lines().filter_map(|line| line.strip_prefix("error: ")).collect();
    let files: Vec<_> = errors.iter().map(|error| error.split([':', ',']).next().unwrap()).collect();
    assert_eq!(files, ["cut.xml", "empty.txt", "binary.dat", "missing.xml"]);
    assert!(errors[1].contains("is empty") && errors[3].contains("No such file"), "{errors:?}");
    assert_eq!(Vec::from_iter(run.failed_with("4 inputs left out").documents().into_iter().map(|it| it.text)), [GOOD]);
}

#[test]
fn a_damaged_model_is_named_and_the_earlier_output_stays() {
    let mut weights = bundled("compact/weights.safetensors");
    weights[1_000_000] ^= 1;
    let desk = Desk::new()
        .with("model/weights.safetensors", weights)
        .with("model/model.json", bundled("compact/model.json"))
        .with("model/tokenizer.json", bundled("compact/tokenizer.json"))
        .with("out.jsonl", "earlier");

    desk.run(&["annotate", EXAMPLE, "--model", "model", "-o", "out.jsonl"])
        .failed_with("model/weights.safetensors: the file is damaged");

    assert_eq!(desk.read("out.jsonl"), "earlier");
}

#[test]
fn a_damaged_or_missing_knowledge_base_is_named() {
    let starter = bundled("starter/kb.bin");
    let desk = Desk::new().with("kb/kb.bin", &starter[..starter.len() / 2]);

    let run = desk.run(&["annotate", EXAMPLE, "--kb", "kb"]).failed_with("kb/kb.bin");

    assert!(run.stderr.contains("damaged") && run.stdout.is_empty(), "{}", run.stderr);
    desk.run(&["annotate", EXAMPLE, "--kb", "nowhere"]).failed_with("nowhere");
}

#[test]
fn cuda_without_a_gpu_is_an_error() {
    let mut command = Desk::new().command(&["annotate", EXAMPLE, "--device", "cuda"]);

    let run = Run::of(command.current_dir("/").env("CUDA_VISIBLE_DEVICES", "")).failed_with("CUDA was asked for, but");

    assert_eq!(run.stdout, "");
}

#[test]
fn a_run_that_reads_nothing_leaves_the_earlier_output() {
    let desk = Desk::new().with("out.jsonl", "earlier");

    desk.run(&["annotate", "mistyped.xml", "-o", "out.jsonl"]).failed_with("mistyped.xml");

    assert_eq!(desk.read("out.jsonl"), "earlier");
}

#[test]
fn records_are_not_written_under_a_workbook_s_name() {
    let desk = Desk::new().with("page.txt", GOOD);

    desk.run(&["annotate", "page.txt", "-o", "names.XLSX"]).failed_with("an -o that ends in .csv");

    assert!(!desk.path("names.XLSX").exists());
}

#[test]
fn an_input_is_never_overwritten() {
    let desk = Desk::new().with("page.txt", GOOD);

    desk.run(&["annotate", "page.txt", "-o", "./page.txt"]).failed_with("both an input and the output");

    assert_eq!(desk.read("page.txt"), GOOD);
}

#[test]
fn a_full_disk_is_an_error() {
    Desk::new().run(&["annotate", EXAMPLE, "-o", "/dev/full"]).failed_with("cannot write /dev/full");
}

#[test]
fn the_output_replaces_earlier_records_in_a_folder_of_inputs_but_never_a_page() {
    let desk = Desk::new().with("pages/1.txt", GOOD).with("pages/2.txt", GOOD);
    let run = |output| desk.run(&["annotate", "pages", "--stages=segment", "-o", output]);

    run("pages/1.txt").failed_with("is both an input and the output");
    run("pages/out.jsonl").succeeded();
    run("pages/out.jsonl").succeeded();

    assert_eq!((desk.read("pages/1.txt").as_str(), desk.read("pages/out.jsonl").lines().count()), (GOOD, 2));
}

#[test]
fn mentions_that_are_found_again_need_new_candidates() {
    let desk = Desk::new().with("page.txt", GOOD);
    desk.run(&["annotate", "page.txt", "-o", "linked.jsonl"]).succeeded();

    desk.run(&["annotate", "linked.jsonl", "--stages=recognize,rank"]).failed_with("have no candidates yet");
}

#[test]
fn a_mistyped_endpoint_does_not_show_its_password() {
    let run = Desk::new().run(&["annotate", "-", "--sparql", "wikdata=http://me:hunter2@127.0.0.1:1/"]);

    assert!(run.stderr.contains("write dbpedia=URL") && !run.stderr.contains("hunter2"), "{}", run.stderr);
}
