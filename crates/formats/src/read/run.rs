//! One run over the inputs: completes each document by the user's options, and keeps ids distinct.

use std::io;

use dateline_document::{Document, LanguageOrigin, language_code};

use super::{Counter, IdSet, Origin, Outcome, dates};
use crate::{ReadError, ReadOptions, coarse_type};

/// Nobody wants more documents.
#[derive(Debug)]
pub(super) struct Closed;

/// Why an input was not read to its end.
pub(super) enum Halt {
    Closed,
    Failed(ReadError),
}

impl From<Closed> for Halt {
    fn from(_: Closed) -> Self {
        Self::Closed
    }
}

impl From<ReadError> for Halt {
    fn from(error: ReadError) -> Self {
        Self::Failed(error)
    }
}

impl From<io::Error> for Halt {
    fn from(error: io::Error) -> Self {
        Self::Failed(error.into())
    }
}

pub(super) struct Run<'a> {
    pub options: &'a ReadOptions,
    pub emit: &'a mut dyn FnMut(Outcome) -> Result<(), Closed>,
    /// Each id so far, with its source.
    pub seen: IdSet,
    /// What an earlier run has finished.
    pub done: IdSet,
    pub passed_over: Counter,
    /// How many inputs gave a document or an error, or were done before.
    pub found: u64,
}

impl<'a> Run<'a> {
    pub fn new(options: &'a ReadOptions, emit: &'a mut dyn FnMut(Outcome) -> Result<(), Closed>) -> Self {
        Self {
            options,
            emit,
            seen: IdSet::default(),
            done: IdSet::default(),
            passed_over: Counter::default(),
            found: 0,
        }
    }

    /// Reports a failure of `read` under the name of `origin`, so that the run can go on.
    pub fn attempt(&mut self, origin: &Origin, read: impl FnOnce(&mut Self) -> Result<(), Halt>) -> Result<(), Closed> {
        match read(self) {
            Ok(()) => Ok(()),
            Err(Halt::Closed) => Err(Closed),
            Err(Halt::Failed(error)) => self.report(error, origin),
        }
    }

    pub fn report(&mut self, error: ReadError, origin: &Origin) -> Result<(), Closed> {
        self.found += 1;
        (self.emit)(Err(error.of(&origin.shown)))
    }

    pub fn id(&self, origin: &Origin) -> String {
        origin.id(self.options.collection.as_deref())
    }

    /// Takes `id` for `source`, and returns whether there is still work to do for it.
    pub fn claim(&mut self, id: &str, source: &str) -> Result<bool, ReadError> {
        if let Some(first) = self.seen.get(id)? {
            let help =
                "results replace each other by id: give each record its own, or give a folder that holds both files";
            return Err(ReadError::new(format!("its id `{id}` is also that of {first}"), help));
        }
        self.found += 1;
        self.seen.insert(id, source)?;
        Ok(self.done.get(id)?.is_none())
    }

    /// Hands on a document whose id has been claimed.
    pub fn deliver(&mut self, mut document: Document, origin: &Origin) -> Result<(), Closed> {
        let options = self.options;
        document.collection = options.collection.clone().or(document.collection);
        document.place = options.place.clone().or(document.place);
        // A record of dateline's own was dated when it was first read, and lies wherever results are kept.
        if document.provenance.source.is_none() {
            let image = document.source.as_ref().and_then(|source| source.pages.first()?.image.as_deref());
            document.date = document.date.or_else(|| dates::in_path(&origin.path())).or_else(|| dates::in_path(image?));
            document.provenance.source = Some(origin.shown.clone());
        }
        document.date = options.date.or(document.date);
        let language = options.language.as_deref().or(document.language.as_deref());
        document.language = language.and_then(language_code).map(str::to_owned);
        if options.language.is_some() {
            document.provenance.language = Some(LanguageOrigin::Given);
        }
        if options.mentions && !options.own_types {
            for mention in &mut document.mentions {
                let inner = mention.nested.iter_mut().map(|part| &mut part.kind);
                for kind in inner.chain(mention.metonymic.as_mut().map(|it| &mut it.kind)).chain([&mut mention.kind]) {
                    *kind = coarse_type(kind).to_owned();
                }
            }
        }
        (self.emit)(Ok(document))
    }
}
