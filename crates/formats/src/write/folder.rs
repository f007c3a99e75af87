//! A folder of output files, named after the pages.

use std::{
    fs,
    io::{self, Write},
    path::PathBuf,
};

use crate::IdSet;

/// Where each file is written before it takes its place. The name is fixed, so a killed run leaves nothing that the
/// next does not replace.
const UNFINISHED: &str = ".dateline.page";

pub(super) struct Folder {
    path: PathBuf,
    /// The inputs that the folder does not lie in. One that it lies in is read without it.
    inputs: Vec<PathBuf>,
    written: IdSet,
}

impl Folder {
    pub fn create(path: PathBuf, inputs: &[PathBuf]) -> io::Result<Self> {
        fs::create_dir_all(&path)?;
        let path = path.canonicalize()?;
        let inputs = inputs.iter().filter_map(|input| input.canonicalize().ok());
        let inputs = inputs.filter(|input| *input == path || !path.starts_with(input)).collect();
        Ok(Self { path, inputs, written: IdSet::default() })
    }

    /// What this run has written under `name`. With `continuing`, a file that is there counts as its own.
    pub fn written(&mut self, name: &str, continuing: bool) -> io::Result<Option<Vec<u8>>> {
        let path = self.place(name);
        (self.written.get(name)?.is_some() || continuing && path.exists()).then(|| fs::read(path)).transpose()
    }

    /// Replaces the file once the new one is whole.
    pub fn write(&mut self, name: &str, content: &[u8]) -> io::Result<()> {
        let path = self.place(name);
        if self.inputs.iter().any(|input| path.starts_with(input)) {
            return Err(io::Error::other(format!(
                "{} would lie among the inputs\nhelp: give -o another folder",
                path.display()
            )));
        }
        fs::create_dir_all(path.parent().unwrap_or(&self.path))?;
        let mut file = fs::File::create(self.path.join(UNFINISHED))?;
        file.write_all(content)?;
        file.sync_all()?;
        fs::rename(self.path.join(UNFINISHED), &path)?;
        fs::File::open(path.parent().unwrap_or(&self.path))?.sync_all()?;
        if self.written.get(name)?.is_none() { self.written.insert(name, "") } else { Ok(()) }
    }

    /// Different names have different places, and all lie inside the folder.
    fn place(&self, name: &str) -> PathBuf {
        let encode = |(position, c): (usize, char)| match c {
            _ if c.is_ascii_control() || r#"%\:*?"<>|"#.contains(c) || (position, c) == (0, '.') => {
                format!("%{:02X}", u32::from(c))
            }
            _ => c.to_string(),
        };
        let part =
            |part: &str| if part.is_empty() { "%".to_owned() } else { part.chars().enumerate().map(encode).collect() };
        self.path.join(name.split('/').map(part).collect::<PathBuf>())
    }
}
