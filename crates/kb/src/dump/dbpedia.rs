//! Reads RDF in N-Triples, Turtle or RDF/XML: DBpedia's data sets and ontology, and Wikidata's merged items.

use std::{collections::BTreeSet, io::Read, mem, path::Path};

use oxrdf::{NamedOrBlankNode, Term, Triple};
use oxrdfxml::RdfXmlParser;
use oxttl::{TurtleParseError, TurtleParser};

use crate::{
    Builder, KbError,
    build::{Note, Page, Selection},
    dbpedia::{self, LABEL, ONTOLOGY, Resource, SAME_AS, SUBCLASS_OF},
    input,
    wikidata::{self, in_order},
};

const FORM: &str = "give N-Triples, Turtle or RDF/XML, such as DBpedia's instance types, literals and ontology";

/// Returns the languages of the Wikipedias whose articles it describes.
pub(crate) fn read(builder: &mut Builder, path: &Path, selection: &Selection) -> Result<BTreeSet<String>, KbError> {
    let mut input = input::open(path)?;
    let mut start = Vec::new();
    input.by_ref().take(256).read_to_end(&mut start).map_err(KbError::io(path))?;
    let is_xml =
        ["<?xml", "<rdf:RDF", "<!"].iter().any(|opening| start.trim_ascii_start().starts_with(opening.as_bytes()));
    let input = start.as_slice().chain(input);
    let mut reader = Reader { selection, subject: None, notes: Vec::new(), wikis: BTreeSet::new() };
    let mut is_empty = true;
    let mut hand_over = |reader: &mut Reader<'_>| {
        is_empty &= reader.notes.is_empty();
        if reader.notes.is_empty() { Ok(()) } else { builder.take(mem::take(&mut reader.notes)) }
    };
    // DBpedia's IRIs often break the rules, hence the lenient parsers.
    let triples: Box<dyn Iterator<Item = Result<Triple, KbError>> + '_> = if is_xml {
        let triples = RdfXmlParser::new().lenient().for_reader(input);
        Box::new(triples.map(|triple| triple.map_err(|error| KbError::content(path, error, FORM))))
    } else {
        let triples = TurtleParser::new().lenient().for_reader(input);
        Box::new(triples.map(|triple| triple.map_err(|error| turtle_error(path, error))))
    };
    for triple in triples {
        reader.add(&triple?);
        hand_over(&mut reader)?;
    }
    reader.end_subject();
    hand_over(&mut reader)?;
    if is_empty {
        Err(KbError::content(path, "it holds no statement that a knowledge base uses", FORM))
    } else {
        Ok(reader.wikis)
    }
}

fn turtle_error(path: &Path, error: TurtleParseError) -> KbError {
    match error {
        TurtleParseError::Io(cause) => KbError::io(path)(cause),
        TurtleParseError::Syntax(error) => {
            let (line, cause) = (error.location().start.line + 1, error.message().escape_debug().to_string());
            KbError::Source { path: path.to_owned(), line, cause, help: FORM }
        }
    }
}

/// Gathers the statements of one subject, which follow each other in a dump.
struct Reader<'a> {
    selection: &'a Selection,
    subject: Option<(String, Page, Resource)>,
    notes: Vec<Note>,
    wikis: BTreeSet<String>,
}

impl Reader<'_> {
    fn add(&mut self, triple: &Triple) {
        let NamedOrBlankNode::NamedNode(subject) = &triple.subject else { return };
        let (object, language) = match &triple.object {
            Term::NamedNode(node) => (node.as_str(), None),
            Term::Literal(literal) => (literal.value(), literal.language()),
            Term::BlankNode(_) => return,
        };
        let (subject, predicate) = (subject.as_str(), triple.predicate.as_str());
        if self.subject.as_ref().is_some_and(|(current, ..)| current != subject) {
            self.end_subject();
        }
        let (_, page, resource) =
            self.subject.get_or_insert_with(|| (subject.to_owned(), Page::default(), Resource::default()));
        match predicate.strip_prefix(ONTOLOGY).unwrap_or(predicate) {
            SUBCLASS_OF => self.notes.extend(dbpedia::lesson(subject, object).map(Note::Lesson)),
            SAME_AS => match (wikidata::number(subject), wikidata::number(object)) {
                (Some(former), Some(survivor)) => {
                    self.notes.push(Note::Merge(format!("Q{former}"), format!("Q{survivor}")))
                }
                (_, item) => page.item = item.or(page.item),
            },
            "wikiPageRedirects" => page.redirect = dbpedia::title(object),
            "wikiPageDisambiguates" => page.is_unwanted = true,
            LABEL if !in_order(&self.selection.languages).any(|known| Some(known) == language) => {}
            _ => resource.add(predicate, object, language),
        }
    }

    fn end_subject(&mut self) {
        let Some((subject, mut page, resource)) = self.subject.take() else { return };
        page.draft.resource = Some(resource).filter(|resource| *resource != Resource::default());
        let says_something =
            page.draft.resource.is_some() || page.item.is_some() || page.redirect.is_some() || page.is_unwanted;
        if let Some(title) = dbpedia::title(&subject).filter(|_| says_something) {
            self.wikis.insert(title.language().to_owned());
            self.notes.push(Note::page(title, page));
        }
    }
}
