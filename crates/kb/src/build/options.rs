//! What a build takes from its sources, and what it may use of the machine.

use std::{
    env,
    path::{Path, PathBuf},
    sync::Arc,
};

use serde::{Deserialize, Serialize};

use super::Embedder;
use crate::Class;

/// Is told now and then what is being done, and how many records of it are done.
pub type Progress = Arc<dyn Fn(&str, u64) + Send + Sync>;

#[derive(Clone)]
pub struct BuildOptions {
    /// The ids are not Wikidata's, even if they look like QIDs, as those of any Wikibase do.
    pub own_ids: bool,
    pub selection: Selection,
    /// The folder for temporary files.
    pub scratch: PathBuf,
    /// The bytes that each sort holds in memory. Three run at once at most.
    pub sort_memory: usize,
    /// Without one, entities have no vectors.
    pub embedder: Option<Embedder>,
    pub progress: Progress,
}

impl Default for BuildOptions {
    fn default() -> Self {
        Self {
            own_ids: false,
            selection: Selection::default(),
            scratch: env::temp_dir(),
            sort_memory: 128 << 20,
            embedder: Some(Embedder::bundled()),
            progress: Arc::new(|_, _| ()),
        }
    }
}

impl BuildOptions {
    /// Keeps temporary files on the disk of `output`: the system's folder for them is often small, or in memory.
    pub fn beside(output: &Path) -> Self {
        let scratch = output.ancestors().find(|folder| folder.is_dir()).unwrap_or(Path::new("."));
        Self { scratch: scratch.to_owned(), ..Self::default() }
    }

    pub(super) fn steps(&self, what: &str) -> Steps {
        Steps { progress: self.progress.clone(), what: what.to_owned(), done: 0 }
    }
}

/// What is taken from Wikidata and DBpedia.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Selection {
    /// The languages of names, besides `mul` and English.
    pub languages: Vec<String>,
    /// Classes whose instances are kept, besides people, places, organisations and what else newspapers name.
    pub keep: Vec<Class>,
}

impl Selection {
    /// Those of the bundled model.
    pub const LANGUAGES: [&str; 6] = ["de", "en", "fi", "fr", "nl", "sv"];
}

impl Default for Selection {
    fn default() -> Self {
        Self { languages: Self::LANGUAGES.map(str::to_owned).into(), keep: Vec::new() }
    }
}

/// Counts the records of one part of a build.
pub(super) struct Steps {
    progress: Progress,
    what: String,
    done: u64,
}

impl Steps {
    pub fn count(&mut self) {
        if self.done.is_multiple_of(1000) {
            (self.progress)(&self.what, self.done);
        }
        self.done += 1;
    }
}
