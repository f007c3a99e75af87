//! Builds a knowledge base from endpoints, a page of item numbers at a time.
//!
//! On a store of Wikidata's size, a query that sorts a class or skips into it runs out of time. One that names its
//! items does not, and gives a place to resume from. So a large store is swept in the order of its numbers, which also
//! brings the best-known entities first. A small one is simply asked which items it has.

use std::{mem, path::Path};

use serde_json::json;

use super::{
    EndpointError, Remote,
    journal::{Journal, Page},
    query,
    session::{Description, Session, by_item},
};
use crate::{
    BuildOptions, Builder, Class, KbError, Kind, KnowledgeBase, Selection,
    build::{Draft, Note},
    dbpedia::Resource,
};

/// A store with this many items is swept.
const LISTED: usize = 200_000;
/// A sweep ends beyond this number, once [`GAP`] numbers in a row have had no item. Wikidata has gaps of millions.
const SWEPT: u32 = 140_000_000;
const GAP: u32 = 1_000_000;

#[derive(Clone, Debug)]
pub struct Harvest {
    pub remote: Remote,
    /// People born, and organisations, works and events begun, in this year or later are left out. Places stay, as
    /// their names are older than their founding.
    pub before: i32,
    /// Items with fewer sitelinks are left out, where the endpoint counts them.
    pub min_sitelinks: u32,
    /// Stop at the end of the page that reaches this many entities.
    pub limit: Option<usize>,
    /// The items on a page.
    pub page: usize,
}

impl Harvest {
    /// Continues the harvest that `folder` holds, if any, and writes the knowledge base there when it is complete.
    pub fn run(&self, folder: &Path, options: BuildOptions) -> Result<KnowledgeBase, KbError> {
        let mut session = Session::new(&self.remote)?;
        let Some(first) = session.clients.first() else {
            return Err(EndpointError::Setting("there is nothing to harvest\nhelp: give --sparql".to_owned()).into());
        };
        let vocabulary = first.endpoint.vocabulary;
        let (selection, progress) = (options.selection.clone(), options.progress.clone());
        // A mirror may take over from an endpoint, so addresses are no part of the settings.
        let vocabularies: Vec<_> =
            session.clients.iter().map(|client| format!("{:?}", client.endpoint.vocabulary)).collect();
        let mut builder = Builder::new(options);
        vocabularies.iter().for_each(|name| builder.add_source(Path::new(&format!("{name} by SPARQL"))));
        let settings = json!([vocabularies, self.before, self.min_sitelinks, selection]);

        let mut state = State { builder, next: 1, entities: 0 };
        let mut journal = Journal::open(folder, settings, |page| state.take(page))?;
        let listing = session.clients[0].select_if_small(&query::listing(vocabulary, LISTED))?;
        let mut numbers: Box<dyn Iterator<Item = u32>> = Box::new(state.next..u32::MAX);
        let is_swept = listing.as_ref().is_none_or(|rows| rows.len() >= LISTED);
        if let Some(rows) = listing.filter(|_| !is_swept) {
            numbers = Box::new(by_item(rows).split_off(&state.next).into_keys());
        }
        let mut last_item = state.next.max(SWEPT);
        while self.limit.is_none_or(|limit| state.entities < limit)
            && !(is_swept && state.next.saturating_sub(last_item) > GAP)
        {
            let page: Vec<u32> = numbers.by_ref().take(self.page).collect();
            let Some(&last) = page.last() else { break };
            progress(&format!("harvesting at Q{}", page[0]), state.entities as u64);
            let (notes, has_items) = self.gather(&mut session, &page, &selection)?;
            last_item = if has_items { last_item.max(last) } else { last_item };
            let page = Page { next: last.saturating_add(1), notes };
            journal.append(&page)?;
            state.take(page)?;
        }
        let kb = state.builder.write(folder);
        if matches!(kb, Ok(_) | Err(KbError::Empty)) {
            journal.remove()?;
        }
        kb
    }

    /// What there is to keep of these items, and whether any of them exists.
    fn gather(
        &self,
        session: &mut Session,
        numbers: &[u32],
        selection: &Selection,
    ) -> Result<(Vec<Note>, bool), EndpointError> {
        let (client, ancestry) = (&mut session.clients[0], &mut session.ancestry);
        let vocabulary = client.endpoint.vocabulary;
        let mut surveyed =
            by_item(client.select(numbers, numbers.len(), |numbers| query::survey(vocabulary, numbers))?);
        let has_items = !surveyed.is_empty();
        surveyed.retain(|_, rows| {
            let sitelinks = rows.iter().find(|row| row.key.value == query::SITELINKS);
            sitelinks.and_then(|row| row.value.value.parse().ok()).is_none_or(|count: u32| count >= self.min_sitelinks)
        });
        let classes = surveyed.iter().map(|(&number, rows)| {
            (number, rows.iter().filter_map(|row| Class::of_iri(&row.value.value)).collect::<Vec<_>>())
        });
        let classes: Vec<_> = classes.filter(|(_, classes)| !classes.is_empty()).collect();
        ancestry.learn_above(client, &surveyed.into_values().flatten().collect::<Vec<_>>())?;
        let chosen =
            classes.into_iter().filter(|(_, classes)| ancestry.taxonomy.wants(classes, &selection.keep) != Some(false));
        let chosen: Vec<u32> = chosen.map(|(number, _)| number).collect();

        let mut notes = Vec::new();
        for (number, Description { item, resource, former }) in session.describe(&chosen, &selection.languages)? {
            let entity = session.ancestry.taxonomy.describe(resource.clone().map(Resource::account), item.clone());
            if entity.kind == Some(Kind::Place) || entity.born.is_none_or(|year| year < self.before) {
                notes.extend(former.iter().map(|former| Note::Merge(format!("Q{former}"), format!("Q{number}"))));
                notes.push(Note::draft(format!("Q{number}"), Draft { item, resource, ..Draft::default() }));
            }
        }
        notes.extend(mem::take(&mut session.ancestry.lessons).into_iter().map(Note::Lesson));
        Ok((notes, has_items))
    }
}

struct State {
    builder: Builder,
    next: u32,
    entities: usize,
}

impl State {
    fn take(&mut self, page: Page) -> Result<(), KbError> {
        self.next = page.next;
        self.entities += page.notes.iter().filter(|note| matches!(note, Note::Draft(..))).count();
        self.builder.take(page.notes)
    }
}
