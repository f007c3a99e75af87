//! The file that a build writes, until it is whole and replaces the old one in a single step.

use std::{
    fs::{self, File, TryLockError},
    io,
    path::Path,
};

use tempfile::{NamedTempFile, TempPath};

use crate::KnowledgeBase;

/// It has one name, so that the next build reuses what a killed one left. It is removed if it is dropped.
pub(super) fn create(folder: &Path) -> io::Result<NamedTempFile> {
    fs::create_dir_all(folder)?;
    let path = folder.join(KnowledgeBase::FILE).with_added_extension("partial");
    let file = File::options().write(true).create(true).truncate(false).open(&path)?;
    file.try_lock().map_err(|error| match error {
        TryLockError::WouldBlock => io::Error::other("another build is writing to it"),
        TryLockError::Error(error) => error,
    })?;
    file.set_len(0)?;
    Ok(NamedTempFile::from_parts(file, TempPath::try_from_path(path)?))
}

pub(super) fn commit(partial: NamedTempFile, folder: &Path) -> io::Result<()> {
    partial.as_file().sync_all()?;
    partial.persist(folder.join(KnowledgeBase::FILE))?;
    Ok(())
}
