//! A map that is larger than memory: values are pushed in any order, and come back merged and sorted by key.

use std::{
    borrow::Cow,
    fmt::Display,
    fs::File,
    io,
    marker::PhantomData,
    path::{Path, PathBuf},
};

use grenad::{ChunkCreator, CompressionType, MergeFunction, Sorter};
use serde::{Serialize, de::DeserializeOwned};

use super::BuildOptions;
use crate::KbError;

/// With more sorted runs than this, they are merged into one. Each is an open file.
const RUNS: usize = 128;

/// Values of one key are merged in the order in which they were pushed, but in any grouping.
pub(crate) trait Merge: Serialize + DeserializeOwned {
    fn merge(&mut self, later: Self);
}

pub(crate) struct Spool<T> {
    sorter: Sorter<Merger<T>, Scratch>,
    folder: PathBuf,
    is_empty: bool,
}

impl<T: Merge> Spool<T> {
    pub fn new(options: &BuildOptions) -> Self {
        let mut sorter = Sorter::builder(Merger(PhantomData)).chunk_creator(Scratch(options.scratch.clone()));
        sorter.dump_threshold(options.sort_memory).max_nb_chunks(RUNS).chunk_compression_type(CompressionType::Snappy);
        Self { sorter: sorter.build(), folder: options.scratch.clone(), is_empty: true }
    }

    pub fn is_empty(&self) -> bool {
        self.is_empty
    }

    pub fn push(&mut self, key: &str, value: &T) -> Result<(), KbError> {
        self.is_empty = false;
        let bytes = postcard::to_vec(value).map_err(failed(&self.folder))?;
        self.sorter.insert(key, bytes).map_err(failed(&self.folder))
    }

    pub fn drain(self, mut take: impl FnMut(&str, T) -> Result<(), KbError>) -> Result<(), KbError> {
        let mut merged = self.sorter.into_stream_merger_iter().map_err(failed(&self.folder))?;
        while let Some((key, value)) = merged.next().map_err(failed(&self.folder))? {
            let key = str::from_utf8(key).map_err(failed(&self.folder))?;
            take(key, postcard::from_bytes(value).map_err(failed(&self.folder))?)?;
        }
        Ok(())
    }
}

pub(super) fn failed<E: Display>(folder: &Path) -> impl FnOnce(E) -> KbError {
    |cause| KbError::Scratch { folder: folder.to_owned(), cause: cause.to_string() }
}

struct Merger<T>(PhantomData<T>);

impl<T: Merge> MergeFunction for Merger<T> {
    type Error = io::Error;

    fn merge<'a>(&self, _: &[u8], values: &[Cow<'a, [u8]>]) -> io::Result<Cow<'a, [u8]>> {
        if let [only] = values {
            return Ok(only.clone());
        }
        let mut merged: T = postcard::from_bytes(&values[0]).map_err(io::Error::other)?;
        for later in &values[1..] {
            merged.merge(postcard::from_bytes(later).map_err(io::Error::other)?);
        }
        postcard::to_vec(&merged).map(Cow::Owned).map_err(io::Error::other)
    }
}

/// Makes files without a name, so that a killed build leaves none behind.
struct Scratch(PathBuf);

impl ChunkCreator for Scratch {
    type Chunk = File;
    type Error = io::Error;

    fn create(&self) -> io::Result<File> {
        tempfile::tempfile_in(&self.0)
    }
}
