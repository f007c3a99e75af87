//! The output formats, behind one writer.

mod folder;
mod format;

use std::{
    collections::{BTreeMap, HashSet},
    io::{self, BufWriter, Write},
    mem,
    path::PathBuf,
};

use dateline_document::{Document, Entities, qid};
use folder::Folder;
pub use format::Format;

use crate::{
    Canvases, IdSet,
    alto::Tagged,
    conll, csv, hipe, html,
    iiif::{self, Annotator},
    impresso, jsonl, table,
};

/// A document that the format cannot express. It is the payload of an [`io::Error`], after which the writer can go on.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Unwritable(String);

impl Unwritable {
    pub(crate) fn error(document: &Document, cause: &str, help: &str) -> io::Error {
        io::Error::new(io::ErrorKind::InvalidInput, Self(format!("document {}: {cause}\nhelp: {help}", document.id)))
    }

    pub fn is(error: &io::Error) -> bool {
        error.get_ref().is_some_and(|payload| payload.is::<Self>())
    }
}

/// Writes documents one after another. The output is whole only after [`finish`](Self::finish).
pub struct Writer {
    format: Format,
    target: Target,
    /// Whether the output has its header.
    started: bool,
    annotator: Option<Annotator>,
    /// The ALTO files of the issue that is being written, and that issue's id.
    tagged: (BTreeMap<String, Tagged>, Option<String>),
    scans: HashSet<(String, u32)>,
}

enum Target {
    Stream(BufWriter<Box<dyn Write + Send>>),
    Folder(Box<Folder>),
}

impl Writer {
    /// A stream takes the annotations of any number of pages, but only one ALTO file.
    pub fn new(format: Format, out: Box<dyn Write + Send>) -> Self {
        Self::to(format, Target::Stream(BufWriter::with_capacity(64 << 10, out)))
    }

    /// Writes a file for each page under `folder`, and never over a file at or under one of the `inputs`.
    ///
    /// Fails unless the format [has page files](Format::has_page_files).
    pub fn to_folder(format: Format, folder: PathBuf, inputs: &[PathBuf]) -> io::Result<Self> {
        if !format.has_page_files() {
            return Err(io::Error::other(format!("it is a folder, and {format} is written to one file")));
        }
        Ok(Self::to(format, Target::Folder(Box::new(Folder::create(folder, inputs)?))))
    }

    fn to(format: Format, target: Target) -> Self {
        Self { format, target, started: false, annotator: None, tagged: Default::default(), scans: HashSet::new() }
    }

    /// IIIF cannot be written without them.
    pub fn with_canvases(self, canvases: Option<Canvases>) -> Self {
        Self { annotator: canvases.map(|canvases| Annotator { canvases, owners: IdSet::default() }), ..self }
    }

    /// Goes on with an output that is not empty, and was never finished.
    pub fn continuing(self) -> Self {
        Self { started: true, ..self }
    }

    /// When it returns, this document has reached the output; for ALTO, every document of an earlier issue has.
    pub fn write(&mut self, document: &Document) -> io::Result<()> {
        match self.format {
            Format::Jsonl => jsonl::write(document, self.stream()?),
            Format::Table => table::write(document, self.stream()?),
            Format::Hipe => hipe::write(document, self.stream()?),
            Format::Conll => conll::write(document, self.stream()?),
            Format::Csv => csv::write(document, self.stream()?),
            Format::Entities => jsonl::write(&Entities::of(document), self.stream()?),
            Format::Impresso => impresso::write(document, self.stream()?),
            Format::Iiif => self.annotate(document),
            Format::Alto => self.tag(document),
            Format::Html => {
                let mut scans = mem::take(&mut self.scans);
                html::write(document, &mut scans, self.stream()?).map(|()| self.scans = scans)
            }
        }?;
        self.flush()
    }

    pub fn finish(mut self) -> io::Result<()> {
        match (self.format, &self.target) {
            (Format::Alto, _) => self.write_tagged(),
            (_, Target::Folder(_)) => Ok(()),
            (Format::Iiif, _) => self.stream()?.write_all(b"\n]}\n"),
            (Format::Html, _) => self.stream()?.write_all(html::FOOTER.as_bytes()),
            _ => self.stream().map(drop),
        }?;
        self.flush()
    }

    fn flush(&mut self) -> io::Result<()> {
        if let Target::Stream(out) = &mut self.target { out.flush() } else { Ok(()) }
    }

    /// The stream, with its header written.
    fn stream(&mut self) -> io::Result<&mut dyn Write> {
        let Target::Stream(out) = &mut self.target else { return Err(io::ErrorKind::IsADirectory.into()) };
        if !mem::replace(&mut self.started, true) {
            let header = match self.format {
                Format::Hipe => hipe::header(),
                Format::Csv => csv::HEADER.to_owned(),
                Format::Html => html::header(),
                Format::Iiif => iiif::header(&self.annotator.as_ref().ok_or_else(no_canvases)?.canvases.id),
                _ => String::new(),
            };
            out.write_all(header.as_bytes())?;
        }
        Ok(out)
    }

    fn annotate(&mut self, document: &Document) -> io::Result<()> {
        for share in self.annotator.as_mut().ok_or_else(no_canvases)?.annotate(document)? {
            if let Target::Folder(folder) = &mut self.target {
                let name = format!("{}.json", share.name);
                let page = share.merge(folder.written(&name, self.started)?.as_deref())?;
                folder.write(&name, &page)?;
                continue;
            }
            for annotation in &share.annotations {
                let separator = if self.started { ",\n" } else { "\n" };
                write!(self.stream()?, "{separator}{annotation}")?;
            }
        }
        Ok(())
    }

    fn tag(&mut self, document: &Document) -> io::Result<()> {
        if self.tagged.1 != document.issue_id {
            self.write_tagged()?;
            self.tagged.1.clone_from(&document.issue_id);
        }
        Tagged::gather(&mut self.tagged.0, document)?;
        if document.issue_id.is_none() { self.write_tagged() } else { Ok(()) }
    }

    fn write_tagged(&mut self) -> io::Result<()> {
        let files = mem::take(&mut self.tagged.0);
        if matches!(self.target, Target::Stream(_)) && files.len() + usize::from(self.started) > 1 {
            return Err(io::Error::other("there is more than one ALTO file to write\nhelp: give -o a folder"));
        }
        files.iter().try_for_each(|(name, file)| match &mut self.target {
            Target::Folder(folder) => folder.write(name, &file.to_bytes()?),
            Target::Stream(_) => self.stream()?.write_all(&file.to_bytes()?),
        })
    }
}

fn no_canvases() -> io::Error {
    io::Error::other("IIIF annotations need canvases")
}

/// The address of a Wikidata item, or an id that is an address already.
pub(crate) fn entity_url(id: &str) -> Option<String> {
    let is_url =
        ["http://", "https://"].iter().any(|scheme| id.starts_with(scheme)) && !id.contains(char::is_whitespace);
    if qid(id).is_some() { Some(format!("http://www.wikidata.org/entity/{id}")) } else { is_url.then(|| id.to_owned()) }
}
