//! Goes through the members of a zip or tar file.

use std::{
    fs::File,
    io::{self, BufReader, Read, Seek},
    path::{Component, Path, PathBuf},
};

use zip::ZipArchive;

use crate::{
    ReadError, limits,
    read::{
        folder::is_hidden,
        run::Halt,
        unpack::{Budget, too_dense},
    },
};

pub(super) struct Archive {
    pub file: File,
    pub is_zip: bool,
    pub budget: Budget,
    /// Whether reading it adds to the budget, as it does unless it lies in another archive.
    pub is_outermost: bool,
}

type Visitor<'a> = &'a mut dyn FnMut(usize, &Path, Result<&mut dyn Read, ReadError>) -> Result<(), Halt>;

impl Archive {
    /// Calls `visit` with the position, path and content of each regular file that is not hidden.
    pub fn visit(&self, visit: Visitor) -> Result<(), Halt> {
        (&self.file).rewind()?;
        let mut visit = |position, path: &Path, content: Result<&mut dyn Read, ReadError>| {
            let path: PathBuf = path.components().filter(|part| matches!(part, Component::Normal(_))).collect();
            if is_hidden(&path) { Ok(()) } else { visit(position, &path, content) }
        };
        if self.is_zip { self.visit_zip(&mut visit) } else { self.visit_tar(&mut visit) }
    }

    fn visit_tar(&self, visit: Visitor) -> Result<(), Halt> {
        let file: Box<dyn Read> =
            if self.is_outermost { Box::new(self.budget.earning(&self.file)) } else { Box::new(&self.file) };
        let mut archive = tar::Archive::new(self.budget.unpack(file)?.1);
        for (position, entry) in archive.entries()?.enumerate() {
            let mut entry = entry?;
            if entry.header().entry_type().is_file() {
                let (path, left) = (entry.path()?.into_owned(), entry.size());
                visit(position, &path, Ok(&mut Exact { input: &mut entry, left }))?;
            }
        }
        // The checksum of a compressed stream follows the archive's end.
        io::copy(&mut archive.into_inner(), &mut io::sink())?;
        Ok(())
    }

    fn visit_zip(&self, visit: Visitor) -> Result<(), Halt> {
        let damaged =
            |error| ReadError::new(format!("the zip cannot be read: {error}"), "copy it again, or unpack it first");
        let mut archive = ZipArchive::new(BufReader::new(&self.file)).map_err(damaged)?;
        if archive.has_overlapping_entries().map_err(damaged)? {
            return Err(too_dense().into());
        }
        let allowed = |packed: u64| u128::from(packed) * u128::from(limits::EXPANSION);
        let most = allowed(self.file.metadata()?.len()) + u128::from(limits::FREE_EXPANSION);
        let is_dense = archive.decompressed_size().is_some_and(|size| size > most);
        for position in 0..archive.len() {
            let name = archive.name_for_index(position).and_then(Result::ok).unwrap_or_default().replace('\\', "/");
            match archive.by_index(position).map_err(damaged) {
                Ok(member) if !member.is_file() || name.ends_with('/') => {}
                Ok(member) if is_dense && u128::from(member.size()) > allowed(member.compressed_size()) => {
                    visit(position, name.as_ref(), Err(too_dense()))?;
                }
                Ok(member) => {
                    self.budget.earn(if self.is_outermost { member.compressed_size() } else { 0 });
                    visit(position, name.as_ref(), Ok(&mut self.budget.spending(member)))?;
                }
                Err(error) => visit(position, name.as_ref(), Err(error))?,
            }
        }
        Ok(())
    }
}

/// A member of a tar file, which would otherwise end without an error where the archive is cut off.
struct Exact<R> {
    input: R,
    left: u64,
}

impl<R: Read> Read for Exact<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.input.read(buffer)?;
        self.left = self.left.saturating_sub(count as u64);
        if count == 0 && self.left > 0 && !buffer.is_empty() {
            Err(io::ErrorKind::UnexpectedEof.into())
        } else {
            Ok(count)
        }
    }
}
