//! MediaWiki's export format, a page at a time.

use std::{
    fmt::Display,
    io::{BufRead, Read, Take},
    path::Path,
};

use quick_xml::{Reader, escape::unescape, events::Event, name::QName};

use crate::{KbError, dump::LONGEST_RECORD, error::innermost, input};

const FORM: &str = "give a whole dump of pages, such as dewiki-latest-pages-articles.xml.bz2; download a cut one again";

/// Its title and text are as the XML has them until [`RawPage::unescaped`], which another core can do.
#[derive(Default)]
pub(super) struct RawPage {
    pub id: Option<u32>,
    pub title: String,
    /// Whether it is in the main namespace. Old exports do not say, and leave it to the title.
    pub is_article: bool,
    pub is_redirect: bool,
    pub text: String,
}

impl RawPage {
    pub fn sized(self) -> (Self, usize) {
        let size = self.text.len();
        (self, size)
    }

    pub fn unescaped(self, path: &Path) -> Result<Self, KbError> {
        let bad = |error| KbError::content(path, format_args!("page `{}`: {error}", self.title), FORM);
        let text = unescape(&self.text).map_err(bad)?.into_owned();
        let is_redirect =
            self.is_redirect || text.trim_start().get(..9).is_some_and(|it| it.eq_ignore_ascii_case("#REDIRECT"));
        Ok(Self { title: unescape(&self.title).map_err(bad)?.into_owned(), text, is_redirect, ..self })
    }
}

pub(super) struct Export<'a> {
    pub language: String,
    path: &'a Path,
    reader: Reader<Take<Box<dyn BufRead + Send>>>,
    buffer: Vec<u8>,
    is_closed: bool,
}

impl<'a> Export<'a> {
    pub fn open(path: &'a Path) -> Result<Self, KbError> {
        let input: Box<dyn BufRead + Send> = Box::new(input::open(path)?);
        let reader = Reader::from_reader(input.take(LONGEST_RECORD));
        let mut export = Self { language: String::new(), path, reader, buffer: Vec::new(), is_closed: false };
        let language = loop {
            match export.reader.read_event_into(&mut export.buffer) {
                Ok(Event::Start(root)) if root.name().0 == "mediawiki" => {
                    break root
                        .try_get_attribute("xml:lang")
                        .ok()
                        .flatten()
                        .map(|language| language.value.to_lowercase());
                }
                Ok(Event::Decl(_) | Event::Comment(_) | Event::Text(_)) => {}
                Err(quick_xml::Error::Io(error)) => return Err(KbError::content(path, error, FORM)),
                _ => return Err(KbError::content(path, "it is not a MediaWiki export", FORM)),
            }
        };
        let language = language.or_else(|| super::language_of_file(path).map(str::to_owned));
        export.language = language.ok_or_else(|| KbError::content(path, "<mediawiki> has no xml:lang", FORM))?;
        Ok(export)
    }

    /// Of several revisions, the last counts. Exports that were joined into one file are read as one.
    pub fn next_page(&mut self) -> Result<Option<RawPage>, KbError> {
        self.reader.get_mut().set_limit(LONGEST_RECORD);
        let mut page = RawPage { is_article: true, ..RawPage::default() };
        loop {
            self.buffer.clear();
            match self.reader.read_event_into(&mut self.buffer) {
                Ok(Event::Start(element)) => {
                    self.is_closed = false;
                    match element.name().0 {
                        "title" => page.title = self.text("title")?,
                        "ns" => page.is_article = self.text("ns")?.trim() == "0",
                        "id" if page.id.is_none() => page.id = self.text("id")?.trim().parse().ok(),
                        "redirect" => page.is_redirect = true,
                        "text" if page.is_article => page.text = self.text("text")?,
                        _ => {}
                    }
                }
                Ok(Event::Empty(element)) => page.is_redirect |= element.name().0 == "redirect",
                Ok(Event::End(element)) if element.name().0 == "page" => return Ok(Some(page)),
                Ok(Event::End(element)) => self.is_closed = element.name().0 == "mediawiki",
                Ok(Event::Eof) if self.is_closed => return Ok(None),
                Ok(Event::Eof) => return Err(self.error("the dump is cut short")),
                Ok(_) => {}
                Err(error) => return Err(self.error(innermost(&error))),
            }
        }
    }

    fn text(&mut self, element: &str) -> Result<String, KbError> {
        self.buffer.clear();
        let text = self.reader.read_text_into(QName(element), &mut self.buffer).map(|text| text.to_string());
        text.map_err(|error| self.error(innermost(&error)))
    }

    fn error(&self, cause: impl Display) -> KbError {
        let position = self.reader.buffer_position();
        if self.reader.get_ref().limit() == 0 {
            let help = "give the current pages, not their history";
            return KbError::content(
                self.path,
                format_args!("byte {position}: a page is over the limit of 64 MiB"),
                help,
            );
        }
        KbError::content(self.path, format_args!("byte {position}: {cause}"), FORM)
    }
}
