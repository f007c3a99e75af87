//! Counts what a run has done: a live line on a terminal, and a summary at the end.

use std::{
    io::{self, IsTerminal},
    process::ExitCode,
    time::{Duration, Instant},
};

use dateline_document::Document;
use indicatif::{HumanCount, ProgressBar};

pub struct Progress {
    line: ProgressBar,
    started: Instant,
    counts: Counts,
}

#[derive(Default)]
struct Counts {
    documents: u64,
    words: u64,
    mentions: u64,
    linked: u64,
    undated: u64,
    unsupported: u64,
    failures: u64,
}

impl Progress {
    /// There is no live line while records go to the same terminal.
    pub fn new(records_on_stdout: bool) -> Self {
        let hidden = !io::stderr().is_terminal() || (records_on_stdout && io::stdout().is_terminal());
        let line = if hidden { ProgressBar::hidden() } else { ProgressBar::new_spinner() };
        line.enable_steady_tick(Duration::from_millis(200));
        Self { line, started: Instant::now(), counts: Counts::default() }
    }

    pub fn done(&mut self, document: &Document) {
        let counts = &mut self.counts;
        counts.documents += 1;
        counts.words += document.text.split_whitespace().count() as u64;
        counts.mentions += document.mentions.len() as u64;
        counts.linked += document.mentions.iter().filter_map(|mention| mention.link.link()).count() as u64;
        counts.undated += u64::from(document.date.is_none());
        counts.unsupported += u64::from(document.provenance.unsupported_language);
        if !self.line.is_hidden() {
            self.line.set_message(self.totals());
        }
    }

    /// Reports a file or document that was left out.
    pub fn failed(&mut self, error: &anyhow::Error) {
        self.counts.failures += 1;
        self.line.suspend(|| super::report(error));
    }

    pub fn failures(&self) -> u64 {
        self.counts.failures
    }

    /// Prints the summary. The run has failed if anything was left out.
    pub fn finish(self, passed_over: u64) -> ExitCode {
        self.line.finish_and_clear();
        eprintln!("{}", self.totals());
        let Counts { undated, unsupported, failures, .. } = self.counts;
        remark(undated, "document", "without a date, so birth years were not checked; --date gives one");
        remark(unsupported, "document", "in a language that the model was not trained for");
        remark_on_input(passed_over, failures);
        if failures == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
    }

    fn totals(&self) -> String {
        let (counts, seconds) = (&self.counts, self.started.elapsed().as_secs_f64());
        format!(
            "{}, {}, {} ({} linked) in {seconds:.1} s, {} words/s",
            counted(counts.documents, "document"),
            counted(counts.words, "word"),
            counted(counts.mentions, "mention"),
            HumanCount(counts.linked),
            HumanCount((counts.words as f64 / seconds) as u64),
        )
    }
}

pub fn remark_on_input(passed_over: u64, failures: u64) {
    remark(passed_over, "file", "passed over: images and other files without text to read");
    remark(failures, "input", "left out because of the errors above");
}

/// Adds a line to the summary, unless the count is 0.
pub fn remark(count: u64, noun: &str, remark: &str) {
    if count > 0 {
        eprintln!("{} {remark}", counted(count, noun));
    }
}

pub fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", HumanCount(count), if count == 1 { "" } else { "s" })
}
