//! Flags that come from variables and from a file.

use crate::{Desk, Run};

/// The date and language that a run gives its document.
fn settle(file: &str, variables: &[(&str, &str)], flags: &[&str]) -> Run {
    let desk = Desk::new().with("page.txt", "Bern").with("dateline.toml", file);
    let mut command = desk.command(&["annotate", "page.txt", "--config", "dateline.toml"]);
    Run::of(command.args(flags).envs(variables.iter().copied()))
}

fn year(run: Run) -> i32 {
    run.succeeded().documents()[0].date.unwrap().year()
}

#[test]
fn a_flag_beats_a_variable_which_beats_the_file() {
    let file = "stages = ['segment']\ndate = 1801-02-03\n";

    assert_eq!(year(settle(file, &[], &[])), 1801);
    assert_eq!(year(settle(file, &[("DATELINE_DATE", "")], &[])), 1801);
    assert_eq!(year(settle(file, &[("DATELINE_DATE", "1802")], &[])), 1802);
    assert_eq!(year(settle(file, &[("DATELINE_DATE", "1802")], &["--date", "1803"])), 1803);
}

#[test]
fn a_subcommands_table_beats_the_top_of_the_file_and_binds_no_other() {
    let file = "\u{feff}date = 1801\r\n[train]\r\ndevice = 'cuda'\r\n[annotate]\r\ndate = 1804\r\n";

    assert_eq!(year(settle(file, &[], &[])), 1804);
}

#[test]
fn a_switch_is_set_by_a_variable_or_a_key() {
    let runs = [settle("gold_mentions = true", &[], &[]), settle("", &[("DATELINE_GOLD_MENTIONS", "1")], &[])];

    assert_eq!(runs.map(|run| run.succeeded().documents().remove(0).provenance.model), [None, None]);
}

#[test]
fn a_mistyped_key_is_refused() {
    settle("langauge = 'de'", &[], &[]).failed_with("dateline.toml: `langauge` is not a flag of `dateline`");
}

#[test]
fn a_broken_file_is_reported_without_quoting_it() {
    let run = settle("threads = 1\ncollection = 'hunter2\n", &[], &[]).failed_with("dateline.toml: line 2: ");

    assert!(!run.stderr.contains("hunter2"));
}
