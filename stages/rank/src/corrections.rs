//! A curator's fixes: this name, in this document or collection, is this entity or none.

use std::{
    collections::HashMap,
    path::Path,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};

use dateline_document::{Candidate, Document, Mention, qid};
use dateline_kb::{Fault, KbError, KnowledgeBase, normalize, parse_id, read_sheet};

use crate::{link_to_first, reason};

const COLUMNS: [&[&str]; 4] =
    [&["name", "surface", "mention"], &["id", "qid", "link"], &["document", "document_id"], &["collection"]];

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Scope {
    Document(String),
    Collection(String),
    Everywhere,
}

#[derive(Debug)]
struct Correction {
    line: u64,
    name: String,
    /// An entity's id, or NIL.
    id: String,
    has_matched: AtomicBool,
}

/// The corrections of one scope, by normalised name.
#[derive(Debug, Default)]
struct Scoped {
    by_name: HashMap<String, Correction>,
    was_met: AtomicBool,
}

/// Of those that fit a mention, a document's wins over a collection's, and that over one with no scope.
#[derive(Debug, Default)]
pub struct Corrections {
    file: String,
    scopes: HashMap<Scope, Scoped>,
}

impl Corrections {
    /// Reads a TSV or CSV table. Two rows that contradict each other are an error.
    pub fn read(path: &Path, kb: &KnowledgeBase) -> Result<Self, KbError> {
        let mut scopes = HashMap::<Scope, Scoped>::new();
        read_sheet(path, COLUMNS, parse, |line, (scope, name, id)| {
            let fault = |cause, help| Err(KbError::Source { path: path.to_owned(), line, cause, help });
            // A small knowledge base lacks most QIDs, and a curator may still know one.
            let id = match kb.entity(&id)? {
                Some(entity) => entity.id.to_owned(),
                None if id == Candidate::NIL => id,
                None if kb.info().wikidata && qid(&id.to_uppercase()).is_some() => id.to_uppercase(),
                None => {
                    return fault(
                        format!("the knowledge base has no entity `{id}`"),
                        "write an entity's id, or NIL for none",
                    );
                }
            };
            let by_name = &mut scopes.entry(scope).or_default().by_name;
            let new = Correction { line, name: name.clone(), id: id.clone(), has_matched: false.into() };
            let first = by_name.entry(normalize(&name)).or_insert(new);
            if first.id != id {
                let cause = format!("`{name}` is {id} here and {} on line {}", first.id, first.line);
                return fault(cause, "remove one of the rows, or give each its own document or collection");
            }
            Ok(())
        })?;
        Ok(Self { file: path.display().to_string(), scopes })
    }

    pub(crate) fn apply(&self, document: &mut Document, kb: &KnowledgeBase) -> Result<(), KbError> {
        let scopes = [
            Some(Scope::Document(document.id.clone())),
            document.collection.clone().map(Scope::Collection),
            Some(Scope::Everywhere),
        ];
        let scopes: Vec<&Scoped> = scopes.iter().flatten().filter_map(|scope| self.scopes.get(scope)).collect();
        scopes.iter().for_each(|scope| scope.was_met.store(true, Relaxed));
        for mention in document.mentions.iter_mut().filter(|_| !scopes.is_empty()) {
            let name = normalize(&mention.surface);
            let fitting: Vec<&Correction> = scopes.iter().filter_map(|scope| scope.by_name.get(&name)).collect();
            fitting.iter().for_each(|correction| correction.has_matched.store(true, Relaxed));
            if let Some(Correction { id, .. }) = fitting.first() {
                let (entity, language) = (kb.entity(id)?, document.language.as_deref());
                let label = entity.as_ref().map(|entity| entity.names.label_for(language, &mention.surface));
                correct(mention, id, label.unwrap_or_default());
            }
        }
        Ok(())
    }

    /// A line for each correction that has matched nothing, in the order of the file. Those whose document or
    /// collection has not been met are only counted: a run often covers a part of an archive.
    pub fn unmatched(&self) -> Vec<String> {
        let (mut stale, mut unmet) = (Vec::new(), Vec::new());
        for (scope, Scoped { by_name, was_met }) in &self.scopes {
            let list = if was_met.load(Relaxed) { &mut stale } else { &mut unmet };
            list.extend(
                by_name.values().filter(|it| !it.has_matched.load(Relaxed)).map(|it| (it.line, &it.name, scope)),
            );
        }
        stale.sort_by_key(|&(line, ..)| line);
        let lines = stale.into_iter().map(|(line, name, scope)| {
            let place = match scope {
                Scope::Document(id) => format!("the document {id}"),
                Scope::Collection(name) => format!("this run's part of the collection {name}"),
                Scope::Everywhere => "this run".to_owned(),
            };
            format!("{}, line {line}: no mention in {place} is `{name}`", self.file)
        });
        let rest = unmet.iter().map(|&(line, ..)| line).min().map(|first| {
            let count = unmet.len();
            format!(
                "{}: corrections for documents or collections outside this run: {count}, the first on line {first}",
                self.file
            )
        });
        lines.chain(rest).collect()
    }
}

fn parse([name, id, document, collection]: [&str; 4]) -> Result<(Scope, String, String), Fault> {
    if normalize(name).is_empty() {
        return Err(Fault("the row has no name".to_owned(), "write the mention as the record's `surface` has it"));
    }
    let id = match id {
        "" => return Err(Fault(format!("`{name}` has no id"), "write an entity's id, or NIL for none")),
        _ if ["nil", "none", "null", "-"].iter().any(|nil| nil.eq_ignore_ascii_case(id)) => Candidate::NIL.to_owned(),
        _ => parse_id(id)?,
    };
    let scope = match (document, collection) {
        ("", "") => Scope::Everywhere,
        ("", _) => Scope::Collection(collection.to_owned()),
        _ => Scope::Document(document.to_owned()),
    };
    Ok((scope, name.to_owned(), id))
}

/// A metonymic reading that shared the literal link goes on sharing it.
fn correct(mention: &mut Mention, id: &str, label: &str) {
    let take =
        |list: &mut Vec<Candidate>| list.iter().position(|candidate| candidate.id == id).map(|at| list.remove(at));
    if let Some(winner) = mention.candidates.first_mut() {
        winner.reason = reason::OVERRULED.to_owned();
    }
    let (found, reason) = match take(&mut mention.candidates).or_else(|| take(&mut mention.dropped)) {
        Some(found) => (found, reason::CORRECTED),
        None => (Candidate { id: id.to_owned(), label: label.to_owned(), ..Candidate::default() }, reason::ADDED),
    };
    mention.candidates.insert(0, Candidate { score: 1.0, reason: reason.to_owned(), ..found });
    let former = std::mem::replace(&mut mention.link, link_to_first(&mention.candidates));
    if let Some(metonymy) = &mut mention.metonymic
        && metonymy.link.link().map(|link| &link.id) == former.link().map(|link| &link.id)
    {
        metonymy.link = mention.link.clone();
    }
}
