//! An entity with all that is computed from it alone: its vector and its keys in the name index.

use std::{
    collections::{BTreeMap, btree_map},
    sync::Arc,
};

use dateline_document::NameRole;

use super::{Embedder, Sum, draft::Settled, names::indexed_names};
use crate::{Entity, class::Lineage, index::Posting, name};

/// How many of an entity's names go into its vector.
const EMBEDDED_NAMES: usize = 4;

pub(super) struct Entry {
    pub entity: Entity,
    pub vector: Vec<u8>,
    pub classes: Vec<Arc<Lineage>>,
    /// By key. They do not point to the entity yet.
    pub postings: Vec<(String, Posting)>,
}

impl Entry {
    pub fn new(
        Settled { entity, classes, anchors, page_words, contexts }: Settled,
        embedder: Option<&Embedder>,
    ) -> Self {
        let names = entity.names.iter().take(EMBEDDED_NAMES).map(|(_, name)| name);
        let summary = names.chain([&*entity.subkind, &*entity.description]).collect::<Vec<_>>().join(" ");
        let vector = Sum::blend([&Sum::of(embedder, &summary), &page_words, &contexts]);

        let mut named = indexed_names(&entity);
        named.sort_unstable_by(|(a, a_role), (b, b_role)| (a_role, a).cmp(&(b_role, b)));
        named.dedup();
        let named = named.into_iter().map(|(text, role)| (text, role, 0));
        let linked = anchors.into_iter().map(|(text, count)| (text, NameRole::Alias, count));
        // Of the texts that share a key and a spelling, the first has the role that counts.
        let mut postings = BTreeMap::new();
        for (text, role, anchors) in named.chain(linked) {
            let spelling = name::fingerprint(&text);
            match postings.entry((name::key(&text), spelling)) {
                btree_map::Entry::Vacant(slot) => {
                    slot.insert(Posting { entity: None, spelling, count: 0, anchors, kind: None, role });
                }
                btree_map::Entry::Occupied(known) => known.into_mut().anchors += anchors,
            }
        }
        let postings =
            postings.into_iter().map(|((key, _), posting)| (key, posting)).filter(|(key, _)| !key.is_empty());
        Self { entity, vector, classes, postings: postings.collect() }
    }
}
