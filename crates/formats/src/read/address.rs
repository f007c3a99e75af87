//! Where a file that another names may lie. No address leads out of the folder of the file that holds it.

use std::{
    io::{self, Read},
    path::PathBuf,
};

use percent_encoding::percent_decode_str;

use crate::{ReadError, limits};

/// Opens a file by its path from the folder of the file that is being read.
pub(super) type Neighbours<'a> = &'a dyn Fn(&std::path::Path) -> io::Result<Box<dyn Read>>;

/// The suffixes of the images that every browser shows.
pub(super) const SCANS: [&str; 4] = ["jpg", "jpeg", "png", "webp"];

/// The parts of a relative address. Returns `None` for a URL, an absolute path, or one that climbs out.
fn inside(address: &str) -> Option<Vec<&str>> {
    let address = ["file://", "file:"].into_iter().find_map(|scheme| address.strip_prefix(scheme)).unwrap_or(address);
    if address.starts_with(['/', '\\']) || address.split(['/', '\\']).next()?.ends_with(':') {
        return None;
    }
    let mut parts = Vec::new();
    for part in address.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop()?,
            _ => parts.push(part),
        }
    }
    Some(parts)
}

/// The paths to try, in order. Of an address that leads elsewhere only the file name counts, as after a download.
pub(super) fn paths(address: &str) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    for address in [address, &percent_decode_str(address).decode_utf8_lossy()] {
        let name =
            || address.rsplit(['/', '\\']).next().filter(|name| !matches!(*name, "." | "..")).into_iter().collect();
        let path: PathBuf = inside(address).unwrap_or_else(name).into_iter().collect();
        if path.file_name().is_some() && !paths.contains(&path) {
            paths.extend([path.clone(), path.with_added_extension("gz")]);
        }
    }
    paths
}

pub(super) fn open(address: &str, neighbours: Neighbours) -> Result<(PathBuf, Box<dyn Read>), ReadError> {
    for path in paths(address) {
        match neighbours(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            found => return Ok((path, found?)),
        }
    }
    Err(match inside(address) {
        Some(_) => ReadError::new(
            "the file is missing",
            "keep the METS file and its pages together, as delivered; send an issue to Kafka with `dateline ingest`",
        ),
        None => outside(),
    })
}

pub(super) fn outside() -> ReadError {
    ReadError::new("it lies outside the folder, where dateline never looks", "copy the file into the folder")
}

/// The first image of one of these names, in a format that browsers show.
pub(super) fn scan<'a>(addresses: impl Iterator<Item = &'a str>, neighbours: Neighbours) -> Option<Vec<u8>> {
    let names = addresses.flat_map(paths).flat_map(|path| {
        SCANS
            .into_iter()
            .flat_map(|suffix| [suffix.to_owned(), suffix.to_uppercase()])
            .map(move |it| path.with_extension(it))
    });
    names.filter_map(|path| neighbours(&path).ok()).find_map(|image| limits::read_whole(image, limits::FILE_BYTES).ok())
}
