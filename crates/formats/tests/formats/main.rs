//! The readers and writers, through their public interface.

mod deliveries;
mod fuzz;
mod limits;
mod readers;
mod shared;
mod stored;
mod writers;

use std::{
    fs,
    io::{self, Cursor, Write},
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};

use dateline_document::{Document, Link, Linking, Mention, Span, Stage};
use dateline_formats::{Canvases, Format, ReadError, ReadOptions, Writer, read_bytes, read_paths};
use dateline_segment::Segment;
use flate2::{Compression, write::GzEncoder};
use tempfile::TempDir;

type Files = Vec<(String, Vec<u8>)>;

fn sample(name: &str) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/formats/samples").join(name)).unwrap()
}

/// A METS issue in `folder`. Its pages come first, as they do in most archives.
fn issue(folder: &str) -> Files {
    let texts = [("alto/1.xml", "page-1.xml"), ("alto/2.xml", "page-2.xml"), ("mets.xml", "mets.xml")];
    let texts = texts.map(|(path, name)| (path, sample(name).into_bytes()));
    let files = texts.into_iter().chain([("images/1.tif", b"II*\0".to_vec())]);
    files.map(|(path, content)| (format!("{folder}/{path}"), content)).collect()
}

fn file(path: &str, content: impl AsRef<[u8]>) -> Files {
    vec![(path.to_owned(), content.as_ref().to_vec())]
}

fn on_disk(files: &Files) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (path, content) in files {
        fs::create_dir_all(folder.path().join(path).parent().unwrap()).unwrap();
        fs::write(folder.path().join(path), content).unwrap();
    }
    folder
}

fn gzip(content: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(content.as_ref()).unwrap();
    encoder.finish().unwrap()
}

fn tar(files: &Files) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (path, content) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(content.len() as u64);
        archive.append_data(&mut header, path, &content[..]).unwrap();
    }
    archive.into_inner().unwrap()
}

fn zip(files: &Files) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (path, content) in files {
        archive.start_file(path.as_str(), zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(content).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn options() -> ReadOptions {
    ReadOptions { mentions: true, keep_alto: true, ..ReadOptions::default() }
}

fn segmented(mut documents: Vec<Document>) -> Vec<Document> {
    assert!(Segment::new().process(&mut documents).iter().all(Result::is_ok));
    documents
}

#[track_caller]
fn read(content: impl AsRef<[u8]>) -> Vec<Document> {
    segmented(read_bytes("in", content.as_ref(), &options()).into_iter().collect::<Result<_, _>>().unwrap())
}

/// Each document's text, or the first line of the error in its place.
fn outcomes(content: impl AsRef<[u8]>) -> Vec<String> {
    read_bytes("in", content.as_ref(), &options())
        .into_iter()
        .map(|it| it.map_or_else(first_line, |it| it.text))
        .collect()
}

fn first_line(error: ReadError) -> String {
    error.to_string().lines().next().unwrap().to_owned()
}

#[track_caller]
fn read_all(paths: &[PathBuf]) -> Vec<Document> {
    segmented(read_paths(paths, &options()).collect::<Result<_, _>>().unwrap())
}

/// Marks the first `surface` in the text as a place.
fn mark(document: &mut Document, surface: &str, id: &str) {
    let start = document.text[..document.text.find(surface).unwrap()].chars().count();
    document.mentions.push(Mention {
        span: Span::new(start, start + surface.chars().count()),
        kind: "loc".into(),
        confidence: 0.5,
        link: Linking::Linked(Link { id: id.into(), label: surface.into(), confidence: 0.25 }),
        ..Mention::default()
    });
    document.anchor_mentions();
}

#[derive(Clone, Default)]
struct Sink(Arc<Mutex<Vec<u8>>>);

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn template() -> Canvases {
    Canvases::from_template("https://example.org/{folder}/{page}", Some(508.0)).unwrap()
}

fn write_on(canvases: Canvases, format: Format, documents: &[Document]) -> io::Result<Vec<u8>> {
    let sink = Sink::default();
    let mut writer = Writer::new(format, Box::new(sink.clone())).with_canvases(Some(canvases));
    documents.iter().try_for_each(|document| writer.write(document))?;
    writer.finish()?;
    Ok(sink.0.lock().unwrap().clone())
}

fn write(format: Format, documents: &[Document]) -> String {
    String::from_utf8(write_on(template(), format, documents).unwrap()).unwrap()
}

/// The same file as Windows and other editors save it.
fn resaved(text: &str) -> Vec<(&'static str, Vec<u8>)> {
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let utf16 = |order: fn(u16) -> [u8; 2]| format!("\u{feff}{text}").encode_utf16().flat_map(order).collect();
    vec![
        ("a byte order mark", format!("\u{feff}{text}").into()),
        ("CRLF", text.replace('\n', "\r\n").into()),
        ("CR", text.replace('\n', "\r").into()),
        ("UTF-16 LE", utf16(u16::to_le_bytes)),
        ("UTF-16 BE", utf16(u16::to_be_bytes)),
        ("gzip", gzip(&text)),
    ]
}

/// What must not change when a file is saved again.
fn records(documents: &[Document]) -> String {
    write(Format::Jsonl, documents)
}
