//! Reads one file, whatever it holds.

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
    sync::Arc,
};

use dateline_document::{Document, Page};

use super::{
    Origin,
    address::{self, Neighbours},
    detect::{Kind, Layout, Stream},
    run::{Halt, Run},
    unpack::Budget,
};
use crate::{
    ReadError, abbyy, alto, conll, hipe, hocr, jsonl, limits,
    mets::Issue,
    page,
    sheet::Sheet,
    text,
    xml::{self, Tree},
};

/// The suffixes of files that should be readable. In a delivery, such a file is reported if it is empty or binary.
const SUFFIXES: [&str; 15] =
    ["xml", "alto", "hocr", "txt", "text", "jsonl", "ndjson", "tsv", "conll", "bio", "gz", "bz2", "tgz", "zip", "tar"];
/// The names, up to the first dot, of the text files that describe a delivery. A manifest's ends in its checksum's.
const PAPERWORK: [&str; 7] = ["readme", "license", "licence", "bagit", "bag-info", "checksum", "checksums"];
/// The roots that a page has once it has lost its start.
const PAGE_PARTS: [&str; 7] = ["Layout", "Page", "PrintSpace", "TextBlock", "TextRegion", "TextLine", "String"];
/// After this many bad records in a row, the file is taken to be something else.
const MOST_FAILURES: usize = 1000;

/// Where a file lies.
#[derive(Clone)]
pub(super) struct Input<'a> {
    pub origin: &'a Origin,
    /// The file itself, if it is one on disk that can be read twice.
    pub path: Option<&'a Path>,
    pub neighbours: Neighbours<'a>,
    /// Whether it was found in a folder or archive, and not named by the user.
    pub in_delivery: bool,
    /// The budget of the archive around it, and how many archives there are.
    pub packed: Option<(Budget, usize)>,
}

impl<'a> Input<'a> {
    pub fn new(origin: &'a Origin) -> Self {
        let neighbours = &|_: &Path| Err(io::ErrorKind::NotFound.into());
        Self { origin, path: None, neighbours, in_delivery: false, packed: None }
    }

    pub fn unpack<'b>(&self, content: impl Read + 'b) -> Result<(Kind, Stream<'b>, Budget), ReadError> {
        let budget = self.packed.as_ref().map_or_else(Budget::default, |(budget, _)| budget.clone());
        let (kind, content) = match self.packed {
            Some(_) => budget.unpack(content)?,
            None => budget.unpack(budget.earning(content))?,
        };
        Ok((kind, content, budget))
    }
}

pub(super) fn has_suffix(name: &str, suffixes: &[&str]) -> bool {
    name.rsplit_once('.').is_some_and(|(_, own)| suffixes.iter().any(|suffix| suffix.eq_ignore_ascii_case(own)))
}

/// Whether a file of this name would be an input, going by its suffix.
pub fn should_be_readable(name: &str) -> bool {
    has_suffix(name, &SUFFIXES)
}

fn is_paperwork(name: &str) -> bool {
    let stem = name.split(['.', '_']).next().unwrap_or_default();
    let checksum = stem.trim_start_matches("tag").strip_prefix("manifest-");
    PAPERWORK.contains(&stem)
        || checksum.is_some_and(|it| it == "md5" || it.trim_end_matches(char::is_numeric) == "sha")
}

/// Whether a file of a delivery is something other than its text.
fn is_bystander(kind: &Kind, name: &str) -> bool {
    match kind {
        Kind::OtherXml(root) => !has_suffix(name, &["hocr", "alto"]) && !PAGE_PARTS.contains(&root.as_str()),
        Kind::Binary | Kind::Empty => !should_be_readable(name),
        Kind::Text if is_paperwork(&name.to_ascii_lowercase()) => true,
        Kind::Text => name.contains('.') && !should_be_readable(name) || has_suffix(name, &["tsv"]),
        Kind::Json { has_text } | Kind::Jsonl { has_text } => !has_text && !has_suffix(name, &["jsonl", "ndjson"]),
        // Office documents are zip files.
        Kind::Zip => has_suffix(name, &["docx", "xlsx", "pptx", "odt", "ods", "epub"]),
        _ => false,
    }
}

impl Run<'_> {
    pub fn file(&mut self, content: &mut dyn Read, input: &Input) -> Result<(), Halt> {
        let (kind, content, budget) = input.unpack(content)?;
        let (origin, options) = (input.origin, self.options);
        if input.in_delivery && is_bystander(&kind, origin.file_name()) {
            self.passed_over.raise();
            return Ok(());
        }
        match kind {
            Kind::Zip | Kind::Tar => self.archive(kind, content, input, budget),
            Kind::Mets => self.issue(&read_issue(content)?, input),
            Kind::Layout(layout) => {
                self.whole(origin, |run| Ok(run.sheet(layout, content, input, &[])?.into_document()))
            }
            Kind::Text if has_suffix(origin.file_name(), &["csv"]) => {
                Err(ReadError::new("dateline reads no CSV", "write each row as a line of JSON with a `text`").into())
            }
            // Records or markup that have lost their start are not prose.
            Kind::Text if !has_suffix(origin.file_name(), &["jsonl", "ndjson", "xml", "hocr"]) => {
                self.whole(origin, |_| text::read(content))
            }
            Kind::Jsonl { .. } => self.records(origin, jsonl::read(content).map(|(line, it)| (Some(line), it))),
            Kind::Json { .. } => self.records(origin, jsonl::read_whole(content)?.into_iter().map(|it| (None, it))),
            Kind::Hipe => self.records(origin, hipe::read(content, options).map(|document| (None, document))),
            Kind::Conll => self.records(origin, conll::read(content, options).map(|document| (None, document))),
            other => Err(unreadable(&other).into()),
        }
    }

    /// A file that is one document.
    fn whole(&mut self, origin: &Origin, read: impl FnOnce(&Self) -> Result<Document, ReadError>) -> Result<(), Halt> {
        if origin.is_stdin() {
            return self.records(origin, [(None, read(self))].into_iter());
        }
        let id = self.id(origin);
        if self.claim(&id, &origin.shown)? {
            self.deliver(Document { id, ..read(self)? }, origin)?;
        }
        Ok(())
    }

    /// Standard input has no path, and what two runs read from it must not share an id.
    fn id_by_content(&self, origin: &Origin, document: &Document) -> String {
        format!("{}/{:.16}", self.id(origin), blake3::hash(document.text.as_bytes()).to_hex().as_str())
    }

    /// A file of many documents, each with its line if it has one.
    fn records(
        &mut self,
        origin: &Origin,
        records: impl Iterator<Item = (Option<usize>, Result<Document, ReadError>)>,
    ) -> Result<(), Halt> {
        let (path, mut failures) = (self.id(origin), 0);
        for ((line, record), number) in records.zip(1..) {
            let claimed = record.and_then(|mut document| {
                if document.id.trim().is_empty() {
                    let path = if origin.is_stdin() { &self.id_by_content(origin, &document) } else { &path };
                    document.id = format!("{path}#{number}");
                }
                let source = line.map_or(origin.shown.clone(), |line| format!("{}, line {line}", origin.shown));
                // Published HIPE tables repeat ids, and are written back row for row.
                if line.is_none()
                    && document.source.as_ref().is_some_and(|it| it.table.is_some())
                    && self.seen.get(&document.id)?.as_ref() == Some(&source)
                {
                    document.id = format!("{}#{number}", document.id);
                }
                let wanted = self.claim(&document.id, &source).map_err(|error| ReadError { line, ..error })?;
                Ok(wanted.then_some(document))
            });
            failures = if claimed.is_ok() { 0 } else { failures + 1 };
            match claimed {
                Ok(document) => document.map_or(Ok(()), |document| self.deliver(document, origin))?,
                Err(error) => self.report(error, origin)?,
            }
            if failures == MOST_FAILURES {
                let cause = format!("{MOST_FAILURES} records in a row are bad, so the rest was not read");
                return Err(ReadError::new(cause, "correct the errors above").into());
            }
        }
        Ok(())
    }

    /// Reads a page file. `images` are the addresses of its scans, from the folder of `input`.
    pub fn sheet(&self, layout: Layout, content: Stream, input: &Input, images: &[String]) -> Result<Sheet, ReadError> {
        let text = xml::decode(limits::read_whole(content, limits::FILE_BYTES)?)?;
        let tree = Tree::parse(&text, layout == Layout::Hocr)?;
        let root = tree.root();
        let keeps_alto = self.options.keep_alto && root.is("alto");
        let mut sheet = match layout {
            Layout::Alto if root.is("PcGts") => page::read(root),
            Layout::Alto if !root.is("alto") => Err(unreadable(&Kind::OtherXml(root.name().to_owned()))),
            Layout::Alto => alto::read(root, keeps_alto),
            Layout::Page => page::read(root),
            Layout::Hocr => hocr::read(root),
            Layout::Abbyy => abbyy::read(root),
        }?;
        let (alto, file, is_single) =
            (keeps_alto.then(|| Arc::from(&*text)), self.id(input.origin), sheet.pages.len() == 1);
        let own_name = input.origin.file_name();
        let scan = |page: &Page| {
            let alike = [own_name, own_name.split('.').next().unwrap_or(own_name)];
            let of_file = images.iter().map(String::as_str).chain(alike).filter(|_| is_single);
            address::scan(page.image.as_deref().into_iter().chain(of_file), input.neighbours)
        };
        for page in &mut sheet.pages {
            page.scan = self.options.keep_scans.then(|| scan(page)).flatten().map(Arc::from);
            (page.alto, page.file) = (alto.clone(), Some(file.clone()));
        }
        Ok(sheet)
    }
}

pub(super) fn read_issue(content: Stream) -> Result<Issue, ReadError> {
    let text = xml::decode(limits::read_whole(content, limits::FILE_BYTES)?)?;
    Ok(Issue::read(Tree::parse(&text, false)?.root()))
}

/// The issue that a file describes, if it is a METS file that can be read. Its errors are left for [`Run::file`].
pub(super) fn peek_issue(content: impl Read, budget: &Budget) -> Option<Issue> {
    let (_, content) = budget.unpack(content).ok().filter(|(kind, _)| *kind == Kind::Mets)?;
    read_issue(content).ok()
}

pub(super) fn peek_issue_at(path: &Path) -> Option<Issue> {
    let budget = Budget::default();
    peek_issue(budget.earning(path.is_file().then(|| File::open(path).ok())??), &budget)
}

pub(super) fn unreadable(kind: &Kind) -> ReadError {
    let formats = "dateline reads ALTO, METS, PAGE, hOCR, FineReader XML, JSONL, HIPE, CoNLL and plain text";
    match kind {
        Kind::Empty => ReadError::new("the file is empty", "copy or export it again"),
        Kind::Binary => {
            ReadError::new("the file is binary, not text", format!("{formats}; run OCR on an image or PDF first"))
        }
        Kind::SpoiltHipe => ReadError::new(
            "the HIPE table's header is not TOKEN and the other names with tabs between them",
            "save it with tabs, without quotes, and with TOKEN as its first column",
        ),
        Kind::OtherXml(root) => ReadError::new(format!("XML with the root <{root}> is not OCR"), formats),
        _ => ReadError::new("the file does not hold what its name says", formats),
    }
}
