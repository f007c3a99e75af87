//! What the sources say of one entity, until all of them have been read.

use std::{collections::BTreeMap, mem, sync::Arc};

use serde::{Deserialize, Serialize};

use super::{spool::Merge, vector::Sum};
use crate::{
    Entity, Kind, Names,
    class::{Account, Class, Lineage, Taxonomy},
    dbpedia::Resource,
    name,
};

/// The sources stand in the order in which they are believed.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Draft {
    /// From tables. It is kept whatever its classes.
    pub listed: Option<Entity>,
    pub resource: Option<Resource>,
    pub item: Option<Account>,
    /// The titles of its articles.
    pub titles: Names<String>,
    /// From corpora. It is kept whatever its classes.
    pub sighted: Option<Entity>,
    /// Whether all this was said of an id that has been merged into another, whose own facts come first.
    pub is_former: bool,
    /// Names that never serve as the label: the titles of redirects and disambiguation pages.
    pub aliases: Names<String>,
    /// The texts of Wikipedia's links to it, with their counts.
    pub anchors: BTreeMap<String, u32>,
    pub page_words: Sum,
    pub contexts: Sum,
}

/// An entity of which everything is known.
pub(super) struct Settled {
    pub entity: Entity,
    pub classes: Vec<Arc<Lineage>>,
    pub anchors: BTreeMap<String, u32>,
    pub page_words: Sum,
    pub contexts: Sum,
}

impl Draft {
    /// Returns `None` for an entity that does not belong in a knowledge base.
    pub(super) fn settle(self, id: &str, taxonomy: &mut Taxonomy, keep: &[Class]) -> Option<Settled> {
        let Self { listed, resource, item, titles, sighted, aliases, anchors, page_words, contexts, .. } = self;
        let (is_listed, resource) = (listed.is_some() || sighted.is_some(), resource.map(Resource::account));
        if !is_listed && !taxonomy.admits(resource.iter().chain(&item), keep) {
            return None;
        }
        let classes = resource.iter().chain(&item).flat_map(|account| &account.classes);
        let classes = classes.map(|&class| taxonomy.lineage(class)).collect();
        let mut entity = Entity { id: id.to_owned(), ..listed.unwrap_or_default() };
        entity.absorb(taxonomy.describe(resource, item));
        entity.names.append(&titles);
        sighted.into_iter().for_each(|sighted| entity.absorb(sighted));
        // A surname is indexed as one, and must not pass for a full name because a redirect has it.
        let label = entity.names.label(None).to_owned();
        let surname = name::surname(&label).filter(|_| entity.kind == Some(Kind::Person));
        aliases
            .iter()
            .filter(|&(_, alias)| Some(alias) != surname)
            .for_each(|(tag, alias)| entity.names.push(tag, alias));
        entity.names.remove_repeats();
        (is_listed || !label.is_empty()).then_some(Settled { entity, classes, anchors, page_words, contexts })
    }
}

impl Merge for Draft {
    /// Within a source, the first to give a fact wins. Names and counts add up.
    fn merge(&mut self, mut later: Self) {
        if self.is_former && !later.is_former {
            mem::swap(self, &mut later);
        }
        join(&mut self.listed, later.listed, Entity::absorb);
        join(&mut self.resource, later.resource, Resource::absorb);
        join(&mut self.item, later.item, |ours, theirs| ours.entity.absorb(theirs.entity));
        join(&mut self.sighted, later.sighted, Entity::absorb);
        self.titles.append(&later.titles);
        self.aliases.append(&later.aliases);
        later.anchors.into_iter().for_each(|(text, count)| *self.anchors.entry(text).or_default() += count);
        self.page_words.add(&later.page_words);
        self.contexts.add(&later.contexts);
    }
}

fn join<T>(ours: &mut Option<T>, theirs: Option<T>, absorb: impl FnOnce(&mut T, T)) {
    match (ours.as_mut(), theirs) {
        (Some(ours), Some(theirs)) => absorb(ours, theirs),
        (None, theirs) => *ours = theirs,
        (Some(_), None) => {}
    }
}
