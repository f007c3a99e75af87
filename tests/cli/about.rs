//! What the program says of itself and of its surroundings.

use std::net::TcpListener;

use crate::{Desk, annotate};

#[test]
fn the_version_names_the_model_that_records_name() {
    let run = Desk::new().run(&["--version"]).succeeded();

    assert!(run.stdout.contains(&annotate("Bern").provenance.model.unwrap()), "{}", run.stdout);
    assert!(run.stdout.contains("formats: dateline/1, dateline-model/1, dateline-pack/1"), "{}", run.stdout);
}

#[test]
fn every_subcommand_has_examples_whose_flags_it_takes() {
    let desk = Desk::new();
    let help = |arguments: &[&str]| desk.run(&[arguments, &["--help"]].concat()).succeeded().stdout;
    let overview = help(&[]);
    let lines = overview.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let names = lines.filter(|line| !line.starts_with("   ")).filter_map(|line| line.split_whitespace().next());

    for name in names.filter(|&name| name != "help") {
        let text = help(&[name]);
        let examples = Vec::from_iter(text.lines().filter_map(|line| line.strip_prefix("  dateline ")));

        assert!(!examples.is_empty(), "{text}");
        for example in examples {
            help(&Vec::from_iter(example.split(' ').take_while(|&word| word != ">")));
        }
    }
}

#[test]
fn completions_cover_the_flags_of_subcommands() {
    assert!(Desk::new().run(&["completions", "bash"]).succeeded().stdout.contains("--gold-mentions"));
}

/// The first words of each line of the doctor's report.
fn verdicts(report: &str) -> Vec<String> {
    let lines = report.lines().filter(|line| !line.starts_with(' '));
    lines.map(|line| Vec::from_iter(line.split_whitespace().take(2)).join(" ")).collect()
}

#[test]
fn the_doctor_passes_the_defaults() {
    let run = Desk::new().run(&["doctor"]).succeeded();

    assert_eq!(verdicts(&run.stdout), ["ok device", "ok threads", "ok model", "ok knowledge"]);
}

#[test]
fn the_doctor_names_every_fault_and_not_only_the_first() {
    let closed = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let endpoint = format!("--sparql=wikidata=http://{closed}/sparql");

    let run = Desk::new().run(&["doctor", "--threads=9999", "--model=./gone", "--kb=gone", &endpoint]);

    let expected = ["ok device", "FAULT threads", "FAULT model", "FAULT knowledge", "FAULT endpoint"];
    assert_eq!((run.status, verdicts(&run.stdout)), (1, expected.map(String::from).into()));
    assert!(run.stdout.matches("help: ").count() >= 3, "{}", run.stdout);
}
