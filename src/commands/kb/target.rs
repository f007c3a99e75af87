//! What `kb build` and `kb harvest` share: where the result goes, what it takes in, and the line that shows progress.

use std::{
    path::{Path, PathBuf},
    process::ExitCode,
    sync::Arc,
    time::Duration,
};

use anyhow::Result;
use dateline_kb::{BuildOptions, Class, KnowledgeBase, Selection};
use indicatif::{HumanCount, ProgressBar};

use crate::commands::options::language;

#[derive(clap::Args)]
pub struct Target {
    /// The folder to write; a knowledge base in it is replaced once the new one is whole
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// The languages of the names to take from Wikidata and DBpedia; English and `mul` are always taken
    #[arg(long, value_name = "A,B", value_delimiter = ',', value_parser = language)]
    #[arg(default_values = Selection::LANGUAGES)]
    languages: Vec<String>,
    /// Also take the instances of these classes, such as Q3305213 or dbo:Painting
    #[arg(long, value_name = "CLASS,…", value_delimiter = ',')]
    keep: Vec<Class>,
}

impl Target {
    /// Calls `make` with the folder and the options, and reports what it made.
    pub fn make(self, make: impl FnOnce(&Path, BuildOptions) -> Result<KnowledgeBase>) -> Result<ExitCode> {
        let line = ProgressBar::new_spinner();
        line.enable_steady_tick(Duration::from_millis(200));
        let shown = line.clone();
        let options = BuildOptions {
            selection: Selection { languages: self.languages, keep: self.keep },
            progress: Arc::new(move |what, count| shown.set_message(format!("{what}: {}", HumanCount(count)))),
            ..BuildOptions::beside(&self.output)
        };
        let made = make(&self.output, options);
        line.finish_and_clear();

        let kb = made?;
        let info = kb.info();
        eprintln!("{}: {} entities under {} names", self.output.display(), info.entities, info.names);
        if info.articles_without_qid > 0 {
            let count = info.articles_without_qid;
            eprintln!("{count} of them have no QID, and an id like dewiki:Genf; --wikidata or page_props gives QIDs");
        }
        Ok(ExitCode::SUCCESS)
    }
}
