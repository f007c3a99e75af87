//! What a store holds: a record for each entity, a list of postings for each name key, and an FST over each.
//!
//! A record is the entity, its vector and, if the footer says so, the places of its classes' lists of ancestors.
//! Records are in postcard's encoding, so a change to [`Entity`] or [`Posting`] needs a new format number. The footer
//! is JSON and may gain sections without one.

use std::{io, ops::Range};

use dateline_document::NameRole;
use serde::{Deserialize, Serialize};

use crate::{Class, Entity, KbError, Kind, store::Store, trie::Trie};

/// What a knowledge base says of itself.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Info {
    pub name: String,
    pub entities: usize,
    pub persons: usize,
    pub places: usize,
    pub organizations: usize,
    /// The distinct keys of the name index.
    pub names: usize,
    /// The mentions, NIL among them, that p(e|m) was counted from.
    pub mentions: usize,
    /// The links of Wikipedia that p(e|m) was counted from.
    pub anchors: u64,
    /// The articles that no source gave a QID. Their ids are like `dewiki:Genf`.
    pub articles_without_qid: usize,
    /// The table of word vectors that the entities' vectors come from.
    pub vectors: Option<String>,
    /// Whether every id, those of such articles apart, is a Wikidata QID.
    pub wikidata: bool,
    /// Whether it was built with the word that its ids are not Wikidata's, whatever they look like.
    #[serde(default)]
    pub own_ids: bool,
    /// Whether any entity has sitelinks or a population.
    pub popularity: bool,
    /// The names of the files that it was built from.
    pub sources: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Footer {
    pub info: Info,
    /// The FST from id to entity record.
    pub ids: Range<usize>,
    /// The FST from the id of a merged entity to the survivor's record.
    pub former_ids: Range<usize>,
    /// The FST from name key to list of postings.
    pub names: Range<usize>,
    #[serde(default)]
    pub has_classes: bool,
}

/// A record's place in the store, small enough to be the value of an FST: 40 bits of position and 24 of length.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Extent(pub u64);

impl Extent {
    const LENGTH_BITS: u32 = 24;

    pub fn new(range: Range<usize>) -> io::Result<Self> {
        if range.len() >> Self::LENGTH_BITS != 0 {
            return Err(io::Error::other("an entity's names and description take more than the limit of 16 MiB"));
        }
        Ok(Self((range.start as u64) << Self::LENGTH_BITS | range.len() as u64))
    }

    fn range(self) -> Range<usize> {
        let start = (self.0 >> Self::LENGTH_BITS) as usize;
        start..start + (self.0 % (1 << Self::LENGTH_BITS)) as usize
    }
}

/// One use of a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Posting {
    /// `None` counts the mentions that a corpus left without a link.
    pub entity: Option<Extent>,
    /// Tells apart the spellings that share a key.
    pub spelling: u16,
    /// How often a corpus has it; 0 for a name from a table.
    pub count: u32,
    /// How often Wikipedia has it as the text of a link.
    pub anchors: u32,
    /// The type that the corpus gave those mentions.
    pub kind: Option<Kind>,
    pub role: NameRole,
}

pub(crate) struct Index {
    pub store: Store,
    pub footer: Footer,
}

/// An entity and its vector.
type Record<'a> = (Entity<&'a str>, &'a [u8]);

impl Index {
    pub fn new(store: Store) -> Result<Self, KbError> {
        let footer = serde_json::from_slice(store.footer()).map_err(|error| store.damaged(error))?;
        Ok(Self { store, footer })
    }

    /// `NAME@HASH`.
    pub fn id(&self) -> String {
        format!("{}@{}", self.footer.info.name, &self.store.hash().to_hex()[..16])
    }

    pub fn names(&self) -> Result<Trie<'_>, KbError> {
        Trie::new(&self.store, self.footer.names.clone())
    }

    /// The entity that has `id`, or that it was merged into, and its vector.
    pub fn entity(&self, id: &str) -> Result<Option<Record<'_>>, KbError> {
        self.extent(id)?.map(|extent| self.record(extent)).transpose()
    }

    /// That entity's classes with all their ancestors.
    pub fn classes(&self, id: &str) -> Result<Vec<Class>, KbError> {
        let Some(extent) = self.extent(id)?.filter(|_| self.footer.has_classes) else { return Ok(Vec::new()) };
        let (_, _, lineages): (Entity<&str>, &[u8], Vec<Extent>) = self.record(extent)?;
        let lineages = lineages.into_iter().map(|lineage| self.record::<Vec<Class>>(lineage));
        Ok(lineages.collect::<Result<Vec<_>, _>>()?.concat())
    }

    fn extent(&self, id: &str) -> Result<Option<Extent>, KbError> {
        for ids in [&self.footer.ids, &self.footer.former_ids] {
            if let Some(extent) = Trie::new(&self.store, ids.clone())?.get(id)? {
                return Ok(Some(Extent(extent)));
            }
        }
        Ok(None)
    }

    /// Reads a record, or its first fields.
    pub fn record<'a, T: Deserialize<'a>>(&'a self, extent: Extent) -> Result<T, KbError> {
        postcard::from_bytes(self.store.read(extent.range())?).map_err(|error| self.store.damaged(error))
    }
}
