//! The `dateline` command as a user runs it, with the embedded model and knowledge base.

mod about;
mod accuracy;
mod annotate;
mod cases;
mod failures;
mod hub;
mod kb;
mod link;
mod output;
mod packs;
mod settings;
mod train;

use std::{fs, path::PathBuf, process::Command};

use dateline::Document;
use tempfile::TempDir;

const EXAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/gazette.alto.xml");

/// An empty folder to run the command in.
struct Desk(TempDir);

struct Run {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Desk {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn with(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
        self
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_dateline"));
        // Short trainings must take the same course on every processor.
        command.args(arguments).current_dir(self.0.path()).env_clear().env("ATEN_CPU_CAPABILITY", "avx2");
        command
    }

    fn run(&self, arguments: &[&str]) -> Run {
        Run::of(&mut self.command(arguments))
    }
}

impl Run {
    fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(!stderr.contains("panicked"), "{stderr}");
        Self { status: output.status.code().unwrap(), stdout, stderr }
    }

    #[track_caller]
    fn succeeded(self) -> Self {
        assert_eq!(self.status, 0, "{}", self.stderr);
        self
    }

    #[track_caller]
    fn failed_with(self, message: &str) -> Self {
        assert!(self.status == 1 && self.stderr.contains(message), "status {}: {}", self.status, self.stderr);
        self
    }

    fn documents(&self) -> Vec<Document> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

/// The record of one file.
fn annotate(content: &str) -> Document {
    let [document] =
        Desk::new().with("page", content).run(&["annotate", "page"]).succeeded().documents().try_into().unwrap();
    document
}

/// Each mention's surface and type.
fn names(document: &Document) -> Vec<(&str, &str)> {
    document.mentions.iter().map(|mention| (mention.surface.as_str(), mention.kind.as_str())).collect()
}
