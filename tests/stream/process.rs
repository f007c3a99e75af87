//! Runs the `dateline` command against a pipeline's topics.

#![allow(dead_code, reason = "the tests and the benchmark each use a part of this file")]

use std::{
    fs,
    io::Write,
    process::{Child, Command, ExitStatus, Stdio},
    thread,
};

use tempfile::NamedTempFile;

use crate::broker::{Topics, wait_for};

pub const DATELINE: &str = env!("CARGO_BIN_EXE_dateline");

pub struct Run {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command, input: &[u8]) -> Self {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
        let mut stdin = child.stdin.take().unwrap();
        let output = thread::scope(|scope| {
            scope.spawn(move || stdin.write_all(input));
            child.wait_with_output().unwrap()
        });
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { status: output.status.code(), stdout, stderr }
    }

    #[track_caller]
    pub fn succeeded(self) -> Self {
        assert_eq!(self.status, Some(0), "{}", self.stderr);
        self
    }

    #[track_caller]
    pub fn failed_with(self, message: &str) -> Self {
        assert!(self.status == Some(1) && self.stderr.contains(message), "status {:?}: {}", self.status, self.stderr);
        self
    }
}

/// The output of `dateline annotate`.
#[track_caller]
pub fn annotate(arguments: &[&str], input: &str) -> String {
    Run::of(Command::new(DATELINE).arg("annotate").args(arguments), input.as_bytes()).succeeded().stdout
}

impl Topics {
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(DATELINE);
        command.args(arguments).args(["--brokers", &self.address, "--prefix", &self.prefix]);
        command
    }

    #[track_caller]
    pub fn run(&self, arguments: &[&str]) -> Run {
        self.pipe("", arguments)
    }

    #[track_caller]
    pub fn pipe(&self, input: &str, arguments: &[&str]) -> Run {
        Run::of(&mut self.command(arguments), input.as_bytes()).succeeded()
    }

    pub fn worker(&self, arguments: &[&str]) -> Worker {
        let log = NamedTempFile::new().unwrap();
        let mut command = self.command(&[&["worker"], arguments].concat());
        // A fail point aborts, which may leave a core file.
        command.current_dir(std::env::temp_dir()).stdin(Stdio::null()).stderr(log.reopen().unwrap());
        Worker { child: command.spawn().unwrap(), log }
    }
}

/// Killed when dropped. A failing test shows its log.
pub struct Worker {
    child: Child,
    log: NamedTempFile,
}

impl Worker {
    pub fn log(&self) -> String {
        fs::read_to_string(&self.log).unwrap()
    }

    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    pub fn status(&mut self) -> Option<ExitStatus> {
        self.child.try_wait().unwrap()
    }

    #[track_caller]
    pub fn wait_until_ready(&mut self) {
        wait_for("a worker to be ready", || {
            let has_ended = self.status().is_some();
            let is_ready = self.log().contains(r#""message":"ready""#);
            assert!(is_ready || !has_ended, "{}", self.log());
            is_ready
        });
    }

    pub fn signal(&mut self, signal: i32) {
        assert!(self.status().is_none(), "the worker has ended: {}", self.log());
        // SAFETY: the child has not been reaped, so the id is still its own.
        assert_eq!(unsafe { libc::kill(self.pid() as i32, signal) }, 0);
    }

    #[track_caller]
    pub fn wait(&mut self) -> ExitStatus {
        wait_for("a worker to end", || self.status().is_some());
        self.child.wait().unwrap()
    }

    /// Sends SIGTERM, and returns the log.
    #[track_caller]
    pub fn stop(mut self) -> String {
        self.wait_until_ready();
        self.signal(libc::SIGTERM);
        assert!(self.wait().success(), "{}", self.log());
        self.log()
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        if thread::panicking() {
            eprintln!("a worker with status {:?} logged:\n{}", self.status(), self.log());
        }
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }
}
