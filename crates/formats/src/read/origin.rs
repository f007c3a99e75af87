//! The names of an input: one for messages, and one for ids.

use std::path::{Component, Path, PathBuf};

/// Folders that every issue of a delivery may have.
const GENERIC: [&str; 9] = ["alto", "ocr", "text", "txt", "xml", "page", "hocr", "fulltext", "mets"];

const STDIN: &str = "standard input";

#[derive(Clone, Debug)]
pub(super) struct Origin {
    /// As the user would write it.
    pub shown: String,
    /// The folders above and including the root that was given.
    above: Vec<String>,
    /// The path under that root.
    below: Vec<String>,
}

impl Origin {
    pub fn stdin() -> Self {
        Self { shown: STDIN.to_owned(), ..Self::named("stdin") }
    }

    pub fn is_stdin(&self) -> bool {
        self.shown == STDIN && self.above.is_empty()
    }

    /// A message, whose name is its id.
    pub fn named(name: &str) -> Self {
        Self { shown: name.to_owned(), above: Vec::new(), below: vec![name.to_owned()] }
    }

    /// A path that the user gave. The root of a file is its folder.
    pub fn root(path: &Path, is_folder: bool) -> Self {
        let mut above: Vec<_> = names(&absolute(path, is_folder)).collect();
        let below = if is_folder { Vec::new() } else { above.pop().into_iter().collect() };
        Self { shown: path.display().to_string(), above, below }
    }

    /// A file of this folder or archive.
    pub fn join(&self, path: &Path) -> Self {
        let shown = Path::new(&self.shown).join(path).display().to_string();
        Self { shown, above: self.above.clone(), below: self.below.iter().cloned().chain(names(path)).collect() }
    }

    pub fn parent(&self) -> Self {
        let shown = Path::new(&self.shown).parent().unwrap_or(Path::new("")).display().to_string();
        Self { shown, above: self.above.clone(), below: self.below[..self.below.len().saturating_sub(1)].to_vec() }
    }

    /// The file's own name, without the suffix of its compression.
    pub fn file_name(&self) -> &str {
        let name = self.below.last().map_or("", String::as_str);
        [".gz", ".bz2"].into_iter().find_map(|suffix| name.strip_suffix(suffix)).unwrap_or(name)
    }

    /// The whole path, through any archives.
    pub fn path(&self) -> String {
        [&self.above[..], &self.below].concat().join("/")
    }

    /// The path from the root's name on. The collection takes the place of that name.
    ///
    /// A root such as `07` or `ocr` tells no issue from another, so the path then starts at the folder above.
    pub fn id(&self, collection: Option<&str>) -> String {
        let is_generic = |name: &String| GENERIC.iter().any(|generic| generic.eq_ignore_ascii_case(name));
        let folders = &self.below[..self.below.len().saturating_sub(1)];
        let root_is_issue = folders.iter().all(is_generic);
        let is_number = |name: &String| {
            if root_is_issue { name.contains(char::is_numeric) } else { !name.contains(char::is_alphabetic) }
        };
        let top = self.above.iter().rposition(|name| !is_generic(name) && !is_number(name)).unwrap_or(0);
        let mut parts: Vec<_> = self.above[top..].iter().chain(folders).collect();
        if let (Some(collection), [first, rest @ ..]) = (collection, &parts[..])
            && (*first == collection || !self.above.is_empty() && !rest.iter().copied().all(is_generic))
        {
            parts.remove(0);
        }
        let parts = collection.into_iter().chain(parts.into_iter().map(String::as_str)).chain([self.file_name()]);
        parts.collect::<Vec<_>>().join("/")
    }
}

/// A link to a file keeps its own name.
pub(super) fn absolute(path: &Path, is_folder: bool) -> PathBuf {
    let resolved = match (path.parent(), path.file_name()) {
        (Some(folder), Some(name)) if !is_folder => Path::new(".").join(folder).canonicalize().map(|it| it.join(name)),
        _ => path.canonicalize(),
    };
    resolved.unwrap_or_else(|_| path.to_owned())
}

fn names(path: &Path) -> impl Iterator<Item = String> {
    path.components().filter_map(|component| match component {
        // Names that are not UTF-8 must stay distinct.
        Component::Normal(name) => {
            Some(name.to_str().map_or_else(|| name.as_encoded_bytes().escape_ascii().to_string(), str::to_owned))
        }
        _ => None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_is_the_path_from_the_first_folder_that_has_a_name() {
        let ids = |root: &str, below: &str| {
            let origin = Origin::root(Path::new(root), true).join(Path::new(below));
            [origin.id(None), origin.id(Some("g"))]
        };

        assert_eq!(ids("/no/batch-2", "1858-12-07/1.xml.gz"), ["batch-2/1858-12-07/1.xml", "g/1858-12-07/1.xml"]);
        assert_eq!(ids("/no/times/1858", "12/07/1.xml"), ["times/1858/12/07/1.xml", "g/1858/12/07/1.xml"]);
        assert_eq!(ids("/no/times/ed-1/ocr", "1.xml"), ["times/ed-1/ocr/1.xml", "g/ed-1/ocr/1.xml"]);
        assert_eq!(ids("/no/monday", "1.xml"), ["monday/1.xml", "g/monday/1.xml"]);
    }
}
