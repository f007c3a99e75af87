//! Finds the model that a user names.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use crate::{Model, ModelFiles, checkpoint, hub};

/// A model that has been found but not read.
pub enum Source {
    /// One that `dateline train` wrote.
    Files(ModelFiles),
    /// A checkpoint in Hugging Face's layout.
    Checkpoint { name: String, folder: PathBuf },
}

impl Source {
    /// Takes a folder, or else a name on the Hugging Face Hub, which is fetched unless it has been before.
    pub fn find(name: &Path) -> Result<Self> {
        let text = name.display().to_string();
        if checkpoint::exists_in(name) && !ModelFiles::exist_in(name) {
            let name_alone = name.canonicalize()?.file_name().map_or(text, |name| name.display().to_string());
            return Ok(Self::Checkpoint { name: name_alone, folder: name.into() });
        }
        if name.is_dir() {
            return ModelFiles::open(name).map(Self::Files);
        }
        // A misspelt path must not go out to the network.
        if !hub::is_name(&text) || name.parent().is_some_and(Path::exists) {
            bail!(
                "{text}: there is no such folder\n\
                 help: a model is compact, large, a folder, or a name on the Hugging Face Hub such as dslim/bert-base-NER"
            );
        }
        Ok(Self::Checkpoint { folder: hub::fetch(&text, checkpoint::FILES)?, name: text })
    }

    /// Where it is, for messages.
    pub fn folder(&self) -> &Path {
        match self {
            Self::Files(files) => files.folder(),
            Self::Checkpoint { folder, .. } => folder,
        }
    }

    pub fn content_hash(&self) -> Result<String> {
        match self {
            Self::Files(files) => Ok(files.content_hash()),
            Self::Checkpoint { folder, .. } => checkpoint::content_hash(folder),
        }
    }

    /// An error names the file at fault.
    pub fn load(&self) -> Result<Model> {
        match self {
            Self::Files(files) => files.load(),
            Self::Checkpoint { name, folder } => checkpoint::read(name, folder),
        }
    }
}
