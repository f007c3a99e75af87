//! `-o`, `--resume` and Ctrl-C.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::{BufRead, BufReader, Read, Write},
    os::unix::process::ExitStatusExt,
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    thread,
    time::Duration,
};

use crate::{Desk, EXAMPLE, Run};

/// Twenty pages, and an issue between them.
fn delivery() -> Desk {
    let sample =
        |name| fs::read(format!("{}/crates/formats/tests/formats/samples/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let pages = (10..30).fold(Desk::new(), |desk, number| desk.with(&format!("in/{number}.xml"), sample("page-1.xml")));
    let issue = [("mets.xml", "mets.xml"), ("alto/1.xml", "page-1.xml"), ("alto/2.xml", "page-2.xml")];
    issue.into_iter().fold(pages, |desk, (path, name)| desk.with(&format!("in/10-issue/{path}"), sample(name)))
}

/// Starts a run that cannot end, since its last input never comes, and waits for its first checkpoint.
fn stalled(desk: &Desk, arguments: &[&str], journal: &str) -> Child {
    let mut child = desk.command(arguments).stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    while fs::read_to_string(desk.path(journal)).unwrap_or_default().matches('\n').count() < 2 {
        assert_eq!(child.try_wait().unwrap(), None);
        thread::sleep(Duration::from_millis(5));
    }
    child
}

fn kill(mut child: Child) {
    child.kill().unwrap();
    child.wait().unwrap();
}

fn press_ctrl_c(child: &Child) {
    assert!(Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap().success());
}

#[track_caller]
fn assert_ends_quietly(mut child: Child) {
    // Waiting would close its input, and so let it finish.
    let _input = child.stdin.take();
    let end = child.wait_with_output().unwrap();
    assert_eq!((end.status.signal(), String::from_utf8(end.stderr).unwrap()), (Some(libc::SIGINT), String::new()));
}

fn complete(desk: &Desk, arguments: &[&str]) -> Run {
    Run::of(desk.command(arguments).stdin(File::open(EXAMPLE).unwrap()))
}

/// The content of a file, or of each file under a folder.
fn contents(path: &Path) -> BTreeMap<PathBuf, String> {
    let Ok(entries) = fs::read_dir(path) else { return [(PathBuf::new(), fs::read_to_string(path).unwrap())].into() };
    let names = entries.map(|entry| PathBuf::from(entry.unwrap().file_name()));
    names
        .flat_map(|name| contents(&path.join(&name)).into_iter().map(move |(inner, text)| (name.join(inner), text)))
        .collect()
}

#[test]
fn a_killed_run_goes_on_to_the_output_of_an_unbroken_one() {
    for (format, out) in
        [("jsonl", "out"), ("hipe", "out"), ("html", "out"), ("iiif", "out.json"), ("iiif", "out/"), ("alto", "out/")]
    {
        let desk = delivery();
        let common =
            ["annotate", "in", "-", "--stages=segment", "--canvas=http://x/{file}", "--dpi=300", "--format", format];
        let arguments = |more: &[&'static str]| [&common[..], more].concat();
        let stem = if out == "out/" { "out/.dateline" } else { out };

        kill(stalled(&desk, &arguments(&["-o", out]), &format!("{stem}.resume")));
        for suffix in ["partial", "resume"] {
            File::options()
                .append(true)
                .open(desk.path(&format!("{stem}.{suffix}")))
                .unwrap()
                .write_all(b"{\"torn")
                .unwrap();
        }
        let resumed = complete(&desk, &arguments(&["-o", out, "--resume"])).succeeded();

        let whole = out.replace("out", "whole").leak();
        complete(&desk, &arguments(&["-o", whole])).succeeded();
        assert!(resumed.stderr.starts_with("going on with the interrupted run"), "{}", resumed.stderr);
        assert_eq!(contents(&desk.path(out)), contents(&desk.path(whole)), "{format}");
        assert_eq!(fs::read_dir(desk.path("")).unwrap().count(), 3);
    }
}

#[test]
fn what_was_finished_is_not_done_again() {
    let desk = Desk::new().with("in/1.txt", "As it was.");
    let arguments = ["annotate", "in", "-", "--stages=segment", "-o", "out", "--resume"];
    kill(stalled(&desk, &arguments, "out.resume"));

    let desk = desk.with("in/1.txt", "Changed since.");
    let run = complete(&desk, &arguments).succeeded();

    assert!(run.stderr.contains("\n1 document, "), "{}", run.stderr);
    assert_eq!((desk.read("out").lines().count(), desk.read("out").contains("As it was.")), (2, true));
}

#[test]
fn an_unfinished_output_belongs_to_its_own_run() {
    let desk = delivery().with("out", "earlier");
    let arguments = ["annotate", "in", "-", "--stages=segment", "-o", "out"];
    let first = stalled(&desk, &arguments, "out.resume");

    complete(&desk, &arguments).failed_with("another run is writing it");
    kill(first);
    complete(&desk, &[&arguments[..], &["--resume", "--date=1858"]].concat()).failed_with("other inputs or options");

    assert_eq!(desk.read("out"), "earlier");
}

#[test]
fn a_document_that_the_format_cannot_hold_is_reported_and_the_others_are_written() {
    let desk = delivery().with("in/note.txt", "No page.").with("in/1.jpg", [0]);

    let run = desk.run(&["annotate", "in", "--stages=segment", "--format=alto", "-o", "out"]);

    let run = run.failed_with("document in/note.txt: it was not read from ALTO");
    assert!(run.stderr.contains("1 file passed over"), "{}", run.stderr);
    assert_eq!(contents(&desk.path("out")).len(), 22);
}

#[test]
fn several_alto_pages_need_a_folder() {
    let desk = delivery();

    desk.run(&["annotate", "in", "--stages=segment", "--format=alto", "-o", "out.xml"]).failed_with("give -o a folder");

    assert_eq!(fs::read_dir(desk.path("")).unwrap().count(), 1);
}

#[test]
fn ctrl_c_leaves_the_earlier_output_and_keeps_the_work_for_later() {
    let desk = delivery().with("out", "earlier");
    let arguments = ["annotate", "in", "-", "--stages=segment"];
    let child = stalled(&desk, &[&arguments[..], &["-o", "out"]].concat(), "out.resume");

    press_ctrl_c(&child);

    assert_ends_quietly(child);
    assert_eq!(desk.read("out"), "earlier");
    complete(&desk, &[&arguments[..], &["-o", "out", "--resume"]].concat()).succeeded();
    assert_eq!(desk.read("out"), complete(&desk, &arguments).stdout);
}

#[test]
fn ctrl_c_before_the_first_record_leaves_no_file() {
    let desk = Desk::new();
    let mut command = desk.command(&["annotate", "missing", "-", "--stages=segment", "-o", "out"]);
    let mut child = command.stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // The run is under way once it has reported the missing file.
    BufReader::new(child.stderr.take().unwrap()).lines().take(2).for_each(drop);

    press_ctrl_c(&child);

    assert_ends_quietly(child);
    assert_eq!(fs::read_dir(desk.path("")).unwrap().count(), 0);
}

#[test]
fn ctrl_c_in_the_middle_of_a_record_lets_it_end() {
    // The record is larger than a pipe.
    let desk = Desk::new().with("long.txt", "word ".repeat(40_000));
    let mut command = desk.command(&["annotate", "long.txt", "-", "--stages=segment"]);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut output = BufReader::new(child.stdout.take().unwrap());
    output.fill_buf().unwrap();

    press_ctrl_c(&child);

    let mut record = String::new();
    output.read_to_string(&mut record).unwrap();
    assert!(record.ends_with("}\n"));
    assert_ends_quietly(child);
}

#[test]
fn the_outputs_name_may_say_its_format() {
    let desk = Desk::new().with("note.txt", "A note.");
    let start = |out, more: &[&str]| {
        desk.run(&[&["annotate", "note.txt", "--stages=segment", "-o", out], more].concat()).succeeded();
        String::from_iter(desk.read(out).chars().take(9))
    };

    let starts = [start("a.CSV", &[]), start("a.html", &[]), start("a.txt", &[]), start("a.csv", &["--format=jsonl"])];

    assert_eq!(starts, ["\u{feff}document", "<!doctype", r#"{"schema""#, r#"{"schema""#]);
}
