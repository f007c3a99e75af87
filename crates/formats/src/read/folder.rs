//! Walks the paths that the user gave. The pages of a METS file are read as its articles, and never again alone.

use std::{
    collections::{HashMap, HashSet},
    fs::{self, File},
    io::{self, Read},
    path::{Path, PathBuf},
};

use super::{
    Origin, address,
    file::{Input, peek_issue_at, should_be_readable},
    issue::{self, Role},
    origin::absolute,
    run::{Closed, Halt, Run},
};
use crate::{ReadError, limits};

/// The files that the METS files of one folder name, and the same for the folders above it.
#[derive(Default)]
struct Taken<'a> {
    files: HashMap<PathBuf, Role>,
    above: Option<&'a Taken<'a>>,
}

impl Taken<'_> {
    fn role(&self, path: &Path) -> Option<Role> {
        self.files.get(path).copied().or_else(|| self.above?.role(path))
    }

    /// Notes the files of `path` if it is a METS file, and marks it as a copy if another has them all.
    fn note(&mut self, path: &Path) {
        let (Some(issue), Some(folder)) = (peek_issue_at(path), path.parent()) else { return };
        if issue::is_taken(&issue, folder, |page| self.role(page) == Some(Role::Page)) {
            self.files.insert(path.to_owned(), Role::Other);
        } else {
            self.files.extend(issue::files(&issue, folder).filter(|(file, _)| file != path));
        }
    }
}

/// The folder that the user gave, and what to leave out of it. All paths are absolute.
struct Root<'a> {
    path: &'a Path,
    excluded: &'a [PathBuf],
}

impl Run<'_> {
    pub fn paths(&mut self, paths: &[PathBuf]) -> Result<(), Closed> {
        let excluded: Vec<_> = self.options.exclude.iter().map(|path| absolute(path, path.is_dir())).collect();
        // A pattern such as `issue/*.xml` gives a METS file along with its pages.
        let mut taken = Taken::default();
        let (files, mut noted) = (paths.iter().filter(|path| paths.len() > 1 && *path != "-"), HashSet::new());
        files
            .map(|path| absolute(path, false))
            .filter(|path| noted.insert(path.clone()))
            .for_each(|it| taken.note(&it));
        for path in paths {
            if path == "-" {
                let origin = Origin::stdin();
                self.attempt(&origin, |run| run.file(&mut io::stdin(), &Input::new(&origin)))?;
                continue;
            }
            let (origin, path) = (Origin::root(path, path.is_dir()), absolute(path, path.is_dir()));
            self.attempt(&origin, |run| {
                if !path.is_dir() {
                    return run.unless_taken(&path, &origin, &taken, false);
                }
                let found = run.found;
                run.folder(&path, &origin, &Root { path: &path, excluded: &excluded }, &taken)?;
                run.require_found(found)
            })?;
        }
        Ok(())
    }

    /// Fails if a folder or archive has given nothing since `self.found` was `before`.
    pub fn require_found(&self, before: u64) -> Result<(), Halt> {
        if self.found != before {
            return Ok(());
        }
        Err(ReadError::new("it holds no file that dateline reads", "give a delivery of OCR files, not of images alone")
            .into())
    }

    fn folder(&mut self, folder: &Path, origin: &Origin, root: &Root, above: &Taken) -> Result<(), Halt> {
        if folder.components().count() > root.path.components().count() + limits::NESTING {
            return Err(
                ReadError::new(format!("it lies more than {} folders deep", limits::NESTING), "move it up").into()
            );
        }
        let mut names = fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name())).collect::<io::Result<Vec<_>>>()?;
        names.retain(|name| !is_hidden(Path::new(name)) && !root.excluded.contains(&folder.join(name)));
        names.sort_unstable();
        let mut taken = Taken { files: HashMap::new(), above: Some(above) };
        names.iter().map(|name| folder.join(name)).filter(|path| !path.is_symlink()).for_each(|path| taken.note(&path));
        for name in names {
            let (path, origin) = (folder.join(&name), origin.join(name.as_ref()));
            self.attempt(&origin, |run| {
                let kind = path.symlink_metadata()?.file_type();
                let is_wanted = || should_be_readable(origin.file_name()) && taken.role(&path).is_none();
                if kind.is_dir() {
                    return run.folder(&path, &origin, root, &taken);
                } else if kind.is_symlink()
                    && (path.is_dir() || is_wanted())
                    && !path.canonicalize()?.starts_with(root.path)
                {
                    let help = "name the link itself on the command line, or copy its target into the folder";
                    return Err(ReadError::new("it is a link that leads out of the folder", help).into());
                } else if kind.is_file() || path.is_file() && is_wanted() {
                    return run.unless_taken(&path, &origin, &taken, true);
                }
                run.passed_over.raise();
                Ok(())
            })?;
        }
        Ok(())
    }

    fn unless_taken(&mut self, path: &Path, origin: &Origin, taken: &Taken, in_delivery: bool) -> Result<(), Halt> {
        match taken.role(path) {
            Some(Role::Page) => self.found += 1,
            Some(Role::Other) => self.passed_over.raise(),
            None => {
                let neighbours = &|relative: &Path| open_inside(path.parent().unwrap_or(path), relative);
                let input =
                    Input { path: path.is_file().then_some(path), neighbours, in_delivery, ..Input::new(origin) };
                self.file(&mut File::open(path)?, &input)?;
            }
        }
        Ok(())
    }
}

/// What operating systems and version control leave in folders and archives.
pub(super) fn is_hidden(path: &Path) -> bool {
    path.iter()
        .any(|name| name == "__MACOSX" || name.as_encoded_bytes().starts_with(b".") && name != "." && name != "..")
}

/// Follows links only as far as they stay under `folder`, and opens no pipe or device.
fn open_inside(folder: &Path, relative: &Path) -> io::Result<Box<dyn Read>> {
    let path = folder.join(relative).canonicalize()?;
    if !path.starts_with(folder) {
        return Err(io::Error::other(address::outside()));
    } else if !path.is_file() {
        return Err(io::ErrorKind::NotFound.into());
    }
    Ok(Box::new(File::open(path)?))
}
