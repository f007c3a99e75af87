//! Knowledge bases, from their sources to look-ups.

mod damage;
mod table;

use std::{fs, path::PathBuf};

use dateline_kb::{Builder, KbError, KnowledgeBase};
use tempfile::TempDir;

/// A folder for a test's sources and the knowledge base that it builds.
struct Site(TempDir);

impl Site {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn file(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.0.path().join(name);
        fs::write(&path, content).unwrap();
        path
    }

    fn folder(&self) -> PathBuf {
        self.0.path().join("kb")
    }

    fn build_table(&self, table: impl AsRef<[u8]>) -> Result<KnowledgeBase, KbError> {
        let mut builder = Builder::default();
        builder.add_table(&self.file("table.tsv", table))?;
        builder.write(&self.folder())
    }

    /// The first line of an error, without this folder's path.
    fn cause<T>(&self, result: Result<T, KbError>) -> String {
        let message = result.err().expect("an error").to_string();
        message.lines().next().unwrap().replace(&format!("{}/", self.0.path().display()), "")
    }
}

/// The ids of the entities that have `name`, in order.
fn ids<'a>(kb: &'a KnowledgeBase, name: &str) -> Vec<&'a str> {
    let mut ids: Vec<_> = kb.lookup(name).unwrap().into_iter().filter_map(|hit| Some(hit.entity?.id)).collect();
    ids.sort_unstable();
    ids.dedup();
    ids
}
